"""What the UI shows for an artefact: its counts, columns, first rows, plot and checks."""

import base64
import re
from typing import Any

import dagster as dg
import polars as pl

from lsc_platform.corpus.token_table import shard_paths
from lsc_platform.defs.columns import column_description
from lsc_platform.defs.lineage import Lineage
from lsc_platform.defs.planner import Observation
from lsc_platform.defs.recipes import Place, SourceRecipe
from lsc_platform.errors import UserError
from lsc_platform.store.artefacts import CHART, Artefact
from lsc_platform.study.folder import DataFolder

_PREVIEW_ROWS = 10
_CELL_CHARACTERS = 120
_HARMLESS = re.compile(r"(?:[^\W_]|[ ,.;:%'()-]|(?<=[^\W_])_(?=[^\W_]))*")  # nothing that Markdown acts on


def plain_markdown(value: object) -> str:
    """Corpus text in a Markdown table: every ASCII symbol is escaped, so that it stays text."""
    text = "" if value is None else f"{value:.4g}" if isinstance(value, float) else " ".join(str(value).split())
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text[:_CELL_CHARACTERS])


def quoted(text: str) -> str:
    """A message as a code span. It stays text in Markdown, and reads as well where the UI shows it raw."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


def scan_table(artefact: Artefact, name: str | None = None) -> pl.LazyFrame | None:
    """The named table, or else the asset's own: the one named after it, its vocabulary, or its shards."""
    named = [artefact.table_path(name)] if name else [artefact.table_path(), artefact.table_path("vocabulary")]
    paths = [path for path in named if path.exists()][:1] or ([] if name else shard_paths(artefact.path))
    return pl.scan_parquet(paths, glob=False) if paths else None


def describe(artefact: Artefact) -> dict[str, Any]:
    metadata: dict[str, Any] = dict(artefact.record.metadata)
    if (table := scan_table(artefact)) is not None:
        head = table.head(_PREVIEW_ROWS).collect()
        columns = [
            dg.TableColumn(name, str(kind), column_description(artefact.node.asset, name))
            for name, kind in head.schema.items()
        ]
        metadata |= {
            "dagster/row_count": table.select(pl.len()).collect().item(),
            "dagster/column_schema": dg.TableSchema(columns),
            "preview": dg.MetadataValue.md(_preview(head)),
        }
    if (chart := artefact.path / CHART).exists():
        image = base64.b64encode(chart.read_bytes()).decode()
        metadata["plot"] = dg.MetadataValue.md(f"![plot](data:image/png;base64,{image})")
    return metadata


def _preview(table: pl.DataFrame) -> str:
    lines = [
        map(plain_markdown, table.columns),
        ["---"] * table.width,
        *(map(plain_markdown, row) for row in table.iter_rows()),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def check_results(artefact: Artefact) -> list[dg.AssetCheckResult]:
    return [
        dg.AssetCheckResult(
            check_name=check.name,
            passed=check.passed,
            severity=dg.AssetCheckSeverity.ERROR if check.blocks else dg.AssetCheckSeverity.WARN,
            description=check.finding if _HARMLESS.fullmatch(check.finding) else quoted(check.finding),
            metadata={"finding": check.finding},
        )
        for check in artefact.record.checks
    ]


def source_metadata(lineage: Lineage, source: SourceRecipe, folder: DataFolder) -> dict[str, Any]:
    """Where each of its partitions lies."""
    metadata = {}
    for node in lineage.nodes(source.name):
        try:
            places = source.location(Place(lineage.study, folder, node.language or ""))
        except UserError as error:
            places = [str(error)]
        for number, place in enumerate(dict.fromkeys(places), 1):
            label = " ".join(["location", *node.partition, *([str(number)] if number > 1 else [])])
            metadata[label] = dg.MetadataValue.path(place)
    return metadata


def observation_metadata(seen: Observation) -> dict[str, Any]:
    return {"problem": seen.obstacle} if seen.obstacle else {"files": seen.files}
