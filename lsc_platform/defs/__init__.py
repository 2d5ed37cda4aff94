"""Dagster's view of the pipeline: assets, checks, resources and automation."""
