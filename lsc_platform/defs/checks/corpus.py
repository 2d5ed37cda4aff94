"""Checks on documents and tokens."""

from typing import TYPE_CHECKING

import polars as pl

from lsc_platform.corpus.catalogue import no_documents_message
from lsc_platform.corpus.joining import JOINED
from lsc_platform.defs.checks import SLIGHT_SHARE, Finding, blocking_check, warning_check
from lsc_platform.study.languages import base_code

if TYPE_CHECKING:
    from lsc_platform.corpus.collecting import Collection

_MAX_IMBALANCE = 10
_MAX_DOCUMENT_SHARE = 1 / 3
_MAX_UNDATED_SHARE = 0.1
_MAX_OUTSIDE_SHARE = 0.25
_MIN_LANGUAGE_SHARE = 0.8
_MAX_GARBLED_SHARE = 1e-4
_MAX_UNUSABLE_SHARE = 0.1
_MAX_ANNOTATOR_GAP = 0.1


@blocking_check
def has_documents(found: Collection) -> Finding:
    """The period has at least one document."""
    if found.documents.is_empty():
        return Finding(False, no_documents_message(found.language, [found.period], found.left_out))
    return Finding(True, f"Documents in {found.period}: {found.documents['whole'].n_unique():,}.")


@warning_check
def periods_are_balanced(found: Collection) -> Finding:
    """No period has more than ten times as much text as this one."""
    size = max(found.characters, 1)
    periods = found.catalogue.drop_nulls("period").group_by("period").agg(pl.col("characters").cast(pl.Int64).sum())
    ratio = max([size, *periods["characters"]]) / size
    return Finding(
        ratio <= _MAX_IMBALANCE,
        f"The largest period has {ratio:,.1f} times as much text as {found.period}.",
        "Size alone moves embeddings; widen this period or trim the other.",
    )


@warning_check
def no_document_dominates(found: Collection) -> Finding:
    """No document is more than a third of the period."""
    wholes = found.documents.group_by("whole").agg(pl.col("name").first(), pl.col("characters").sum())
    sizes = wholes.select("name", "characters").sort("name").rows()
    name, largest = max(sizes, key=lambda row: row[1], default=("", 0))
    share = largest / max(found.characters, 1)
    return Finding(
        share <= _MAX_DOCUMENT_SHARE,
        f"The largest document, {name}, is {share:.0%} of {found.period}.",
        "Its topic may pass for change; add documents.",
    )


@warning_check
def documents_are_dated(found: Collection) -> Finding:
    """At most a tenth of the language's documents lack a date."""
    wanted = found.catalogue.filter("wanted", part=0)
    undated = len(wanted.filter(reason="undated"))
    return Finding(
        undated <= _MAX_UNDATED_SHARE * len(wanted),
        f"{undated:,} of {len(wanted):,} documents have no date and are left out.",
        "left_out.csv names them; date them in a metadata table.",
    )


@warning_check
def documents_are_in_the_periods(found: Collection) -> Finding:
    """At most a quarter of the language's documents fall outside all periods."""
    wanted = found.catalogue.filter("wanted", part=0)
    outside = wanted.filter(reason="outside the periods")["year"]
    years = f", from {outside.min()!s} to {outside.max()!s}" if len(outside) else ""
    return Finding(
        len(outside) <= _MAX_OUTSIDE_SHARE * len(wanted),
        f"{len(outside):,} of {len(wanted):,} documents are outside the periods{years}.",
        "They are not ranked, so check their years in documents.csv. To leave them out, give the source `years`.",
    )


@warning_check
def documents_have_their_rows(found: Collection) -> Finding:
    """A table that is joined to most of a source's documents has a row for each. One with fewer is a selection."""
    listed = found.catalogue.filter("wanted", part=0)
    has_row = pl.col("metadata").str.contains(f'"{JOINED}"', literal=True)
    lacking = listed.filter(has_row.mean().over("source") > 0.5, ~has_row)["name"]
    return Finding(
        lacking.is_empty(),
        f"{len(lacking):,} documents have no row in the joined table: {', '.join(lacking[:5]) or 'none'}.",
        "They get none of its columns. If they should, mend the table's spelling of what join_on names.",
    )


@warning_check
def language_is_right(found: Collection) -> Finding:
    """Four fifths of a sample of the text read as the stated language."""
    language, read_as = base_code(found.language), found.languages_found
    if not read_as:
        return Finding(True, f"No text was tested for {language}.")
    share = read_as[language] / read_as.total()
    others = [code for code, _ in read_as.most_common(3) if code != language]
    return Finding(
        share >= _MIN_LANGUAGE_SHARE,
        f"{share:.0%} of the sampled text reads as {language}.",
        f"The rest reads as {', '.join(others)}; mend the language's code or its sources.",
    )


@warning_check
def text_is_not_garbled(found: Collection) -> Finding:
    """At most one character in 10,000 looks wrongly decoded."""
    return Finding(
        found.garbled_characters <= _MAX_GARBLED_SHARE * found.characters,
        f"{found.garbled_characters:,} characters look wrongly decoded, like Ã© for é.",
        "Export the texts again as UTF-8, or mend the source's encoding.",
    )


COLLECTION_CHECKS = (
    has_documents,
    periods_are_balanced,
    no_document_dominates,
    documents_are_dated,
    documents_are_in_the_periods,
    documents_have_their_rows,
    language_is_right,
    text_is_not_garbled,
)


@blocking_check
def offsets_match_tokens(missed: int, tokens: int) -> Finding:
    """Each token's offsets point at its form in the text. More than one miss in a hundred stops the study."""
    return Finding(
        missed == 0,
        f"The offsets of {missed:,} of {tokens:,} tokens miss their form.",
        "The pipeline's tokeniser changes the text; use another.",
        is_slight=missed <= SLIGHT_SHARE * tokens,
    )


@warning_check
def source_annotation_is_usable(faulty: pl.DataFrame, documents: int) -> Finding:
    """Where the source's own lemmas and tags are used, nine documents in ten have usable ones."""
    example = f" In {faulty['name'][0]}: {faulty['annotation_fault'][0]}." if len(faulty) else ""
    return Finding(
        len(faulty) <= _MAX_UNUSABLE_SHARE * documents,
        f"The source's lemmas or tags cannot be used in {len(faulty):,} of {documents:,} documents.{example}",
        "documents.csv gives each reason. Mend the files, or name a spaCy pipeline as the annotator.",
    )


@warning_check
def annotators_are_mixed_alike(shares: dict[str, float]) -> Finding:
    """The fallback annotator's share of the tokens differs by at most ten points between periods."""
    least, most = min(shares, key=shares.__getitem__), max(shares, key=shares.__getitem__)
    if shares[most] == shares[least]:
        return Finding(True, "All periods are annotated alike.")
    return Finding(
        shares[most] - shares[least] <= _MAX_ANNOTATOR_GAP,
        f"The fallback annotator gave {shares[most]:.0%} of the tokens in {most} and {shares[least]:.0%} in {least}.",
        "Annotators differ in their lemmas, which passes for change; name one pipeline as the annotator.",
    )


@warning_check
def your_words_occur(merges: pl.DataFrame, types: pl.DataFrame) -> Finding:
    """Each of your phrases and variants occurs."""
    written, counted_as = pl.col("written"), pl.col("lemma").str.replace_all(" ", "_")
    is_a_token = written.is_in(types["form"].implode()) | written.is_in(types["lemma"].implode())
    joined = types.filter(pl.col("extent") > 1)["word"]
    absent = merges.filter(~is_a_token, ~counted_as.is_in(joined.implode()))["written"]
    return Finding(
        absent.is_empty(),
        f"Phrases and variants that do not occur: {', '.join(f'"{each}"' for each in absent[:20]) or 'none'}.",
        "Mend their spelling; lsc search shows how the corpus has them.",
    )
