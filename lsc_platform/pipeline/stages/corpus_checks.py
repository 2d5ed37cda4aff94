"""The checks on a period's documents."""

from collections import Counter

import polars as pl

from lsc_platform.pipeline.stage import check
from lsc_platform.runtime.artefacts import Check

_MAX_IMBALANCE = 10
_MAX_DOCUMENT_SHARE = 1 / 3
_MAX_UNDATED_SHARE = 0.1
_MAX_OUTSIDE_SHARE = 0.25
_MIN_LANGUAGE_SHARE = 0.8
_MAX_GARBLED_SHARE = 1e-4


def check_sizes(catalogue: pl.DataFrame, documents: pl.DataFrame, period: str) -> list[Check]:
    size = max(int(documents["characters"].cast(pl.Int64).sum()), 1)
    periods = catalogue.drop_nulls("period").group_by("period").agg(pl.col("characters").cast(pl.Int64).sum())
    ratio = max([size, *periods["characters"]]) / size
    wholes = documents.group_by("whole").agg(pl.col("name").first(), pl.col("characters").sum())
    name, largest = max(
        wholes.select("name", "characters").sort("name").rows(), key=lambda row: row[1], default=("", 0)
    )
    return [
        check(
            "has_documents",
            len(wholes),
            f"Documents in {period}: {len(wholes):,}.",
            "Change the periods, or add sources.",
        ),
        check(
            "periods_are_balanced",
            ratio <= _MAX_IMBALANCE,
            f"The largest period has {ratio:,.1f} times as much text as {period}.",
            "Size alone moves embeddings; widen this period or trim the other.",
        ),
        check(
            "no_document_dominates",
            largest / size <= _MAX_DOCUMENT_SHARE,
            f"The largest document, {name}, is {largest / size:.0%} of {period}.",
            "Its topic may pass for change; add documents.",
        ),
    ]


def check_dates(catalogue: pl.DataFrame) -> list[Check]:
    wanted = catalogue.filter("wanted", part=0)
    undated, outside = len(wanted.filter(reason="undated")), wanted.filter(reason="outside the periods")["year"]
    years = f", from {outside.min()!s} to {outside.max()!s}" if len(outside) else ""
    return [
        check(
            "documents_are_dated",
            undated <= _MAX_UNDATED_SHARE * len(wanted),
            f"{undated:,} of {len(wanted):,} documents have no date and are left out.",
            "left_out.csv names them; date them in a metadata table.",
        ),
        check(
            "documents_are_in_the_periods",
            len(outside) <= _MAX_OUTSIDE_SHARE * len(wanted),
            f"{len(outside):,} of {len(wanted):,} documents are outside the periods{years}.",
            "Check their years in documents.csv. If you mean to leave them out, give the source `years`.",
        ),
    ]


def check_texts(findings: list[tuple[int, Counter[str]]], documents: pl.DataFrame, language: str) -> list[Check]:
    garbled = sum(count for count, _ in findings)
    found = sum((languages for _, languages in findings), Counter[str]())
    share = found[language] / found.total() if found else 1
    others = [code for code, _ in found.most_common(3) if code != language]
    return [
        check(
            "language_is_right",
            share >= _MIN_LANGUAGE_SHARE,
            f"{share:.0%} of the sampled text reads as {language}." if found else f"No text was tested for {language}.",
            f"The rest reads as {', '.join(others)}; mend the language's code or its sources.",
        ),
        check(
            "text_is_not_garbled",
            garbled <= _MAX_GARBLED_SHARE * int(documents["characters"].cast(pl.Int64).sum()),
            f"{garbled:,} characters look wrongly decoded, like Ã© for é.",
            "Export the texts again as UTF-8, or mend the source's encoding.",
        ),
    ]


def check_units(name: str, column: str | None) -> Check:
    wanted = f"documents by {column}" if column else "documents"
    return check(
        "whole_documents_are_shuffled",
        name == wanted,
        f"The null shuffles {name}.",
        f"A period has too few {wanted}, so one author's or document's habits can pass for change.",
    )
