"""From dated files to one token table."""
