"""A study's asset jobs: one for each way of partitioning, since no job spans two."""

from collections import defaultdict
from typing import Any

import dagster as dg

from lsc_platform.defs.keys import asset_job_name, asset_key
from lsc_platform.defs.lineage import Lineage
from lsc_platform.defs.recipes import AssetRecipe

_DESCRIPTIONS = {
    "period": "The assets that are built for each language and period.",
    "language": "The assets that are built for each language.",
    "study": "The assets that are built once for the whole study.",
}


def asset_jobs(lineage: Lineage) -> list[Any]:
    members: dict[str, list[AssetRecipe]] = defaultdict(list)
    for recipe in lineage.assets.values():
        members[asset_job_name(lineage.study, recipe)].append(recipe)
    return [
        dg.define_asset_job(
            name,
            selection=[asset_key(lineage.study, recipe.name) for recipe in recipes],
            description=recipes[0].description if recipes[0].group == "on_request" else _DESCRIPTIONS[recipes[0].by],
        )
        for name, recipes in members.items()
    ]
