"""Train the sense encoder on sense-tagged text."""
