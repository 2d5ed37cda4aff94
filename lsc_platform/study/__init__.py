"""The study file, the presets and the data folder."""
