"""The stages of a study, and the engine that keeps their artefacts current."""
