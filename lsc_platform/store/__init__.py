"""Artefacts, caches and fingerprints: all that lies in the data folder's `store/`."""
