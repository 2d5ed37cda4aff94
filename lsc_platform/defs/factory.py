"""Make a study's Dagster assets from the recipes in `assets/` and `sources`."""

import warnings
from collections.abc import Iterator
from typing import cast

import dagster as dg

from lsc_platform.compute.events import Built, Reused, Working
from lsc_platform.defs.building import reuse_or_build
from lsc_platform.defs.io_manager import IO_MANAGER
from lsc_platform.defs.keys import FINGERPRINT_TAG, asset_key, identifier, node_of, partitions
from lsc_platform.defs.lineage import Lineage
from lsc_platform.defs.metadata import check_results, describe, observation_metadata, source_metadata
from lsc_platform.defs.planner import Planner
from lsc_platform.defs.recipes import AssetRecipe, SourceRecipe
from lsc_platform.defs.session import SESSION, Session
from lsc_platform.store.artefacts import Artefact, Artefacts, Node
from lsc_platform.study.folder import DataFolder

# What Dagster says at every load of the features that we use. Its release is pinned, and they are tested.
warnings.filterwarnings("ignore", ".*partitions_def.*", dg.PreviewWarning)
warnings.filterwarnings("ignore", ".*(MultiToSingleDimension|multi_observable_source_asset|`owners`).*", dg.BetaWarning)


def study_assets(lineage: Lineage, folder: DataFolder) -> list[dg.AssetsDefinition]:
    sources = [_source_asset(lineage, recipe, folder) for recipe in lineage.sources.values()]
    return sources + [_asset(lineage, recipe) for recipe in lineage.assets.values()]


def _asset(lineage: Lineage, recipe: AssetRecipe) -> dg.AssetsDefinition:
    study = lineage.study
    key, partitioned = asset_key(study, recipe.name), partitions(study, recipe.by)
    checks = [
        dg.AssetCheckSpec(
            check.name, asset=key, description=check.description, blocking=check.blocking, partitions_def=partitioned
        )
        for check in recipe.checks_in(study)
    ]

    @dg.asset(
        key=key,
        description=recipe.description,
        group_name="/".join(filter(None, (identifier(study.name), recipe.group))),
        kinds=set(recipe.kinds),
        ins={
            name: dg.AssetIn(asset_key(study, name), dagster_type=Artefacts)
            for name in lineage.drawn_inputs(recipe.name)
        },
        deps=[asset_key(study, name) for name in lineage.deps(recipe.name)],
        partitions_def=partitioned,
        code_version=lineage.version(recipe.name),
        check_specs=checks,
        io_manager_key=IO_MANAGER,
        required_resource_keys={SESSION},
        pool=lineage.pool(recipe.name),
    )
    def materialise(context: dg.AssetExecutionContext, **loaded: Artefacts) -> Iterator[dg.MaterializeResult[Artefact]]:
        session: Session = getattr(context.resources, SESSION)
        node = node_of(recipe.name, context.partition_key if partitioned else None)
        with session.step(context, study.name, node) as (planner, tell):
            inputs = _with_undrawn_inputs(planner, node, loaded)
            artefact, is_new = reuse_or_build(
                planner, node, inputs, session.workers, lambda at: tell(Working(node, at))
            )
            yield dg.MaterializeResult(
                value=artefact,
                data_version=dg.DataVersion(artefact.record.version),
                metadata={"outcome": "built" if is_new else "reused", **describe(artefact)},
                tags={FINGERPRINT_TAG: artefact.record.fingerprint},
                check_results=check_results(artefact),
            )
            noted = artefact.record.metadata
            tell(Built(node, float(noted["seconds"]), str(noted.get("forecast", ""))) if is_new else Reused(node))
            # Writing a table after each of its periods would take quadratic time. A driver publishes at its end.
            if not (session.has_driver and planner.has_outdated_periods(node)):
                planner.publish()

    return materialise


def _with_undrawn_inputs(planner: Planner, node: Node, loaded: dict[str, Artefacts]) -> Artefacts:
    given = {item.node: item for artefacts in loaded.values() for item in artefacts}
    upstream = planner.lineage.upstream(node)
    return Artefacts(
        tuple(given.get(each) or planner.store.require_latest(planner.study.name, each) for each in upstream)
    )


def _source_asset(lineage: Lineage, recipe: SourceRecipe, folder: DataFolder) -> dg.AssetsDefinition:
    study = lineage.study
    spec = dg.AssetSpec(
        asset_key(study, recipe.name),
        description=recipe.description,
        group_name=f"{identifier(study.name)}/sources",
        kinds=set(recipe.kinds),
        metadata=source_metadata(lineage, recipe, folder),
        partitions_def=partitions(study, recipe.by),
    )

    def observe(context: dg.AssetExecutionContext) -> Iterator[dg.ObserveResult]:
        node = node_of(recipe.name, context.partition_key if spec.partitions_def else None)
        seen = Planner.load(study.name, folder).observations[node]
        yield dg.ObserveResult(data_version=dg.DataVersion(seen.version), metadata=observation_metadata(seen))

    decorate = dg.multi_observable_source_asset(specs=[spec], name=spec.key.to_python_identifier())
    return cast(dg.AssetsDefinition, decorate(observe))
