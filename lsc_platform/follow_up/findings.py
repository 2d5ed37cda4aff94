"""What trying a change against a metadata column can show, and the ranking as it is shown with that."""

import polars as pl

from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.periods import PAIR

HOLDS, EXPLAINS, CANNOT_TELL = "holds", "explains", "cannot tell"
_KEY = ["language", "word", *PAIR]


def ranking_with_findings(artefacts: Artefacts) -> pl.DataFrame:
    """`ranked_change`, with the columns that explain a headline word's change, and those that the data cannot tell."""
    ranked, findings = artefacts.table("ranked_change"), {"explained_by": EXPLAINS, "cannot_tell_from": CANNOT_TELL}
    if "confounds" not in artefacts:
        return ranked.with_columns(**dict.fromkeys(findings, pl.lit(None, pl.String)))
    named = {
        name: pl.col("column").filter(finding=finding).str.join(", ").replace("", None)
        for name, finding in findings.items()
    }
    said = artefacts.table("confounds").group_by(_KEY).agg(**named).with_columns(method=pl.lit("consensus"))
    return ranked.join(said, on=[*_KEY, "method"], how="left", maintain_order="left")
