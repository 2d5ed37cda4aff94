"""The Dagster code: assets, checks, sources, resources, jobs and automation, and the driver that launches runs.

What declares a study's assets (`assets/`, `checks/`, `sources`, `lineage`, `planner`) does not import Dagster,
so that `lsc status` and the API start without it. `factory` turns those declarations into Dagster's.
"""
