"""Which groups of documents are compared, and within which stretches of time."""

from dataclasses import dataclass

import polars as pl

from lsc_platform.concordance.index import Index
from lsc_platform.controls.relabelling import MIN_UNITS
from lsc_platform.errors import UserError
from lsc_platform.follow_up.documents import units_of, values_of
from lsc_platform.study.schema import MAX_GROUPS, Controls, Groups

THE_REST = "all others"
_MOST_STRETCHES, _LEAST_DOCUMENTS_IN_A_STRETCH = 12, 20


@dataclass(frozen=True)
class Comparison:
    group: str
    other: str
    documents: pl.DataFrame  # `document`, `side`, `unit` and `stratum`, in the strata that both sides have

    @property
    def sides(self) -> list[str]:
        return [self.other, self.group]


def _stretch(periods: int) -> pl.Expr:
    """Groups come and go within a period too, so each is cut between years into parts of about equal size."""
    parts = (pl.len() // _LEAST_DOCUMENTS_IN_A_STRETCH).clip(1, max(1, _MOST_STRETCHES // periods))
    return ((pl.col("year").rank("min") - 1) * parts // pl.len()).over("period")


def _chosen(documents: pl.DataFrame, settings: Groups) -> tuple[list[str], list[str]]:
    """The groups to compare, and those that are left out unasked."""
    sizes = documents.group_by("value").agg(pl.n_unique("unit"), pl.sum("words")).sort(-pl.col("words"), "value")
    if settings.values is None:
        chosen = sizes.filter(pl.col("unit") >= MIN_UNITS)["value"][:MAX_GROUPS].to_list()
        return chosen, [value for value in sizes["value"] if value not in chosen]
    known = {value.lower(): value for value in sizes["value"]}
    for value in settings.values:
        if value.strip().lower() not in known:
            raise UserError(
                f'groups.values: no document has "{value}". The largest are: {", ".join(sizes["value"][:MAX_GROUPS])}.'
            )
    return list(dict.fromkeys(known[value.strip().lower()] for value in settings.values)), []


def comparisons(index: Index, settings: Groups, controls: Controls) -> tuple[list[Comparison], list[str]]:
    """Two groups are compared with each other, and more each with all others. Also gives those that are left out."""
    held = values_of(index, controls.within, "controls.within") if controls.within else pl.lit(0)
    documents = index.documents.with_columns(
        value=values_of(index, settings.by, "groups.by"), unit=units_of(index, controls.shuffle_by), held=held
    ).drop_nulls(["value", "period"])
    groups, left_out = _chosen(documents, settings)
    if len(groups) > 1 and settings.values:
        documents = documents.filter(pl.col("value").is_in(groups))
    documents = documents.with_columns(stretch=_stretch(max(documents["period"].n_unique(), 1)))
    documents = documents.with_columns(stratum=pl.struct("period", "stretch", "held").rank("dense"))
    found = []
    opposed = [(groups[0], groups[1])] if len(groups) == 2 else [(group, THE_REST) for group in groups]
    for group, other in opposed:
        side = (
            pl.when(pl.col("value") == group)
            .then(pl.lit(group))
            .when((pl.col("value") == other) | (other == THE_REST))
            .then(pl.lit(other))
        )
        sided = documents.with_columns(side=side).drop_nulls("side").filter(pl.n_unique("side").over("stratum") == 2)
        sided = sided.select("document", "side", "stratum", unit=pl.struct("unit", "side", "stratum").rank("dense"))
        if len(sided) and sided.group_by("side").agg(pl.n_unique("unit")).select(pl.min("unit")).item() >= MIN_UNITS:
            found.append(Comparison(group, other, sided))
        else:
            left_out.append(group)
    return found, left_out
