"""Add to a word's evidence what is read when it is asked for: its counts and senses through all years."""

import polars as pl

from lsc_platform.corpus.catalogue import OTHER_YEARS
from lsc_platform.follow_up.reading import Reading
from lsc_platform.follow_up.series import Step, default_step, frequency_series, share_series
from lsc_platform.follow_up.timelines import Timelines
from lsc_platform.report.evidence import Evidence, Rows
from lsc_platform.report.quotations import EXAMPLES_PER_PERIOD, cited, most_typical
from lsc_platform.report.readings import change_point_reading


def _rows(table: pl.DataFrame) -> Rows:
    return table.drop("language", "word", strict=False).to_dicts()


def add_counts(evidence: Evidence, reading: Reading, uses: pl.DataFrame, by: Step | None) -> None:
    """From all of its `uses`. A phrase, or a word of the other years, has had no counts or sentences before."""
    documents = reading.index.documents
    evidence.frequency_timeline = _rows(frequency_series(uses, documents, _step(reading, by)))
    if evidence.frequencies:
        return
    placed, period = reading.drawing.in_line(uses), pl.col("period").fill_null(OTHER_YEARS)
    counted = placed.group_by(period).agg(count=pl.len(), documents=pl.n_unique("whole"))
    sizes = documents.group_by(period, maintain_order=True).agg(pl.sum("words"))
    counts = sizes.join(counted, on="period", how="left", maintain_order="left").fill_null(0)
    evidence.frequencies = _rows(counts.with_columns(per_million=1e6 * pl.col("count") / pl.col("words")).drop("words"))
    first = placed.filter(pl.int_range(pl.len()).over("period") < EXAMPLES_PER_PERIOD).with_columns(period).sort("year")
    evidence.examples = _rows(cited(reading.index.usages(first), reading.inputs))


def add_timeline(evidence: Evidence, reading: Reading, followed: Timelines, by: Step | None) -> None:
    evidence.change_points = _rows(followed.change_points.with_columns(reading=change_point_reading()))
    if len(followed.names):
        evidence.sense_timeline = _rows(share_series(followed.usages, followed.names, _step(reading, by)))
    if followed.new_senses:
        evidence.sense_shares = _rows(followed.new_senses.shares.drop("typical_sentence"))
        usages = followed.usages.with_columns(pl.col("period").fill_null(OTHER_YEARS))
        evidence.sense_examples = _rows(cited(most_typical(usages).sort("sense", "year"), reading.inputs, "sense"))


def _step(reading: Reading, by: Step | None) -> Step:
    return by or reading.study.timeline.by or default_step(reading.index.documents)
