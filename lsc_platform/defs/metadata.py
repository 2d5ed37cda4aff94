"""What the UI shows for an artefact: its counts, columns, first rows and plot."""

import base64
import re
from typing import Any

import dagster as dg
import polars as pl

from lsc_platform.corpus.token_table import shard_paths
from lsc_platform.pipeline.store import CHART
from lsc_platform.runtime.artefacts import Artefact

_PREVIEW_ROWS = 10
_CELL_CHARACTERS = 120


def plain_markdown(value: object, limit: int | None = _CELL_CHARACTERS) -> str:
    """Corpus text in Markdown: every ASCII symbol is escaped, so that it stays text."""
    text = "" if value is None else f"{value:.4g}" if isinstance(value, float) else " ".join(str(value).split())
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text[:limit])


def _preview(table: pl.DataFrame) -> str:
    lines = [
        map(plain_markdown, table.columns),
        ["---"] * table.width,
        *(map(plain_markdown, row) for row in table.iter_rows()),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def describe(artefact: Artefact) -> dict[str, Any]:
    metadata: dict[str, Any] = {**artefact.record.metadata, "path": dg.MetadataValue.path(artefact.path)}
    own, words = artefact.table_path(), artefact.table_path("vocabulary")
    paths = [own] if own.exists() else [words] if words.exists() else shard_paths(artefact.path)
    if paths:
        table = pl.scan_parquet(paths, glob=False)
        head = table.head(_PREVIEW_ROWS).collect()
        metadata |= {
            "dagster/row_count": table.select(pl.len()).collect().item(),
            "dagster/column_schema": dg.TableSchema(
                [dg.TableColumn(name, str(kind)) for name, kind in head.schema.items()]
            ),
            "preview": dg.MetadataValue.md(_preview(head)),
        }
    if (chart := artefact.path / CHART).exists():
        metadata["plot"] = dg.MetadataValue.md(
            f"![plot](data:image/png;base64,{base64.b64encode(chart.read_bytes()).decode()})"
        )
    return metadata
