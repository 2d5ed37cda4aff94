"""What every stage stands on: safe writes, caches, users' tables and workers."""
