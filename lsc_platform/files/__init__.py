"""Users' files and tables, digests, and safe writes."""
