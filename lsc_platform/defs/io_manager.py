"""The IO manager of every study's assets. It knows where the store keeps them."""

import warnings

import dagster as dg
import polars as pl

from lsc_platform.defs.keys import identifier, node_of
from lsc_platform.defs.lineage import Lineage
from lsc_platform.defs.metadata import scan_table
from lsc_platform.defs.planner import Planner
from lsc_platform.errors import OutdatedWarning, UserError
from lsc_platform.store.artefacts import Artefact, Artefacts
from lsc_platform.store.runs import note_success
from lsc_platform.store.store import Store
from lsc_platform.study.folder import DataFolder

IO_MANAGER = "store"


class StoreIOManager(dg.IOManager):
    """Loads an asset's table as a Polars frame, over the partitions asked for or else all of them.

    An input's metadata `table` names another of the asset's tables. Our own assets ask for `Artefacts`.
    """

    def __init__(self, folder: DataFolder, lineages: list[Lineage]) -> None:
        self._folder = folder
        self._lineages = {identifier(lineage.study.name): lineage for lineage in lineages}

    def handle_output(self, context: dg.OutputContext, obj: Artefact) -> None:
        store, study = Store(self._folder), self._lineages[context.asset_key.path[0]].study.name
        store.make_latest(study, obj)
        note_success(store, study, obj.node)
        context.add_output_metadata({"path": dg.MetadataValue.path(obj.path)})

    def load_input(self, context: dg.InputContext) -> Artefacts | pl.DataFrame | pl.LazyFrame:
        prefix, asset = context.asset_key.path
        lineage, store = self._lineages[prefix], Store(self._folder)
        nodes = lineage.nodes(asset)
        if context.has_asset_partitions and context.asset_partition_keys:
            asked = {node_of(asset, key) for key in context.asset_partition_keys}
            nodes = [node for node in nodes if node in asked]  # in the study's order, which Dagster's is not
        artefacts = Artefacts(tuple(store.require_latest(lineage.study.name, node) for node in nodes))
        if context.dagster_type.typing_type is Artefacts:
            return artefacts
        self._warn_if_outdated(lineage.study.name, artefacts)
        name = (context.definition_metadata or {}).get("table")
        table = pl.concat((_labelled_table(item, name) for item in artefacts), how="diagonal")
        return table if context.dagster_type.typing_type is pl.LazyFrame else table.collect()

    def _warn_if_outdated(self, study: str, artefacts: Artefacts) -> None:
        current = {item.node for item in Planner.load(study, self._folder).current()}
        if outdated := [str(item.node) for item in artefacts if item.node not in current]:
            warnings.warn(f"Outdated: {', '.join(outdated)}. Run: lsc run {study}", OutdatedWarning, stacklevel=2)


def _labelled_table(artefact: Artefact, name: str | None) -> pl.LazyFrame:
    table = scan_table(artefact, name)
    if table is None:
        stored = ", ".join(path.stem for path in sorted(artefact.path.glob("*.parquet"))) or "none"
        raise UserError(f"{artefact.node} has no table {name or 'of its own'}. Its tables: {stored}.")
    present = table.collect_schema().names()
    labels = zip(("language", "period"), artefact.node.partition, strict=False)
    return table.select(*(pl.lit(value).alias(column) for column, value in labels if column not in present), pl.all())
