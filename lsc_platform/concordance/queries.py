"""Find what a query matches, in the documents that its filters leave."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self, get_args

import polars as pl

from lsc_platform.compute.arrays import Array
from lsc_platform.concordance.index import Index
from lsc_platform.corpus.metadata_columns import column_name
from lsc_platform.errors import UserError
from lsc_platform.files.tables import column_key
from lsc_platform.lexicon.phrases import MOST_WORDS, as_counted, step_to_part, tokenisations, word_cuts
from lsc_platform.study.periods import Span, parse_span

Match = Literal["any", "form", "lemma"]
Values = str | int | Sequence[str | int]
_WILDCARDS = {"*": ".*", "?": "."}
_LONGEST_QUERY = 200


@dataclass(frozen=True)
class Filters:
    """A document must pass each filter that is given. Several values for one of them are alternatives."""

    periods: Sequence[str] = ()
    years: str | None = None
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def given(cls, period: Values | None, years: str | int | None, where: Mapping[str, Values] | None) -> Self:
        """From one value or several, as users write them."""
        columns = {column: _listed(values) for column, values in (where or {}).items()}
        return cls(_listed(period or []), None if years is None else str(years), columns)

    def documents(self, index: Index) -> pl.DataFrame:
        passes = pl.lit(True)
        if self.periods:
            passes &= pl.col("period").is_in([_known_period(index, period) for period in self.periods])
        if self.years:
            passes &= pl.col("year").is_between(*_span(self.years))
        for column, values in self.where.items():
            passes &= _has_one_of(metadata_column(index, column), column, values)
        return index.documents.filter(passes)


def _listed(values: Values) -> list[str]:
    return [str(values)] if isinstance(values, str | int) else [str(value) for value in values]


def _span(years: str) -> Span:
    try:
        span = parse_span(re.sub(r"^(\d{3})0s$", r"\g<1>0-\g<1>9", years))
    except ValueError as error:
        raise UserError(f"{error}.") from None
    if span is None:
        raise UserError(f'"{years}" are no years. Write them like 1975, 1970s or 1946-1960.')
    return span


def _known_period(index: Index, period: str) -> str:
    known = {name.casefold(): name for name in index.documents["period"].drop_nulls().unique(maintain_order=True)}
    if period.casefold() not in known:
        raise UserError(f'There is no period "{period}". Use one of {", ".join(known.values())}, or filter by years.')
    return str(known[period.casefold()])


def metadata_column(index: Index, column: str, setting: str = "") -> pl.Series:
    """Each document's value. `setting` names the study file's key that asks for it."""
    known, name = index.metadata.columns[1:], column_name(column_key(column))
    if name not in known:
        advice = f"Use one of: {', '.join(known)}." if known else "Give the source a name_pattern or a metadata table."
        advice = (
            "Dates are not metadata: give years or periods." if name.endswith(("year", "date", "decade")) else advice
        )
        raise UserError(f'{setting}: no document has the metadata "{column}". {advice}'.removeprefix(": "))
    return index.metadata[name]


def _has_one_of(cells: pl.Series, column: str, values: Sequence[str]) -> pl.Series:
    lower = cells.str.to_lowercase()
    for value in values:
        if value.strip().lower() not in lower:
            common = cells.drop_nulls().alias("value").value_counts().sort(-pl.col("count"), "value")["value"][:12]
            raise UserError(f'No document has "{value}" as its {column}. The commonest are: {", ".join(common)}.')
    return lower.is_in([value.strip().lower() for value in values])


def _types_like(index: Index, part: str, match: Match) -> pl.DataFrame:
    """A wildcard is tried on forms alone unless lemmas are asked for, as "ru*" should not find "ran"."""
    if part == "*":
        return index.types.filter(pl.col("form").str.contains(r"[\p{L}\p{N}]"))
    if any(wildcard in part for wildcard in _WILDCARDS):
        pattern = "".join(_WILDCARDS.get(letter) or pl.escape_regex(letter) for letter in re.sub(r"\*+", "*", part))
        return index.types.filter(pl.col("lemma" if match == "lemma" else "form").str.contains(f"^{pattern}$"))
    columns = ["form", "lemma"] if match == "any" else [match]
    is_word = (pl.col("word") == part) & ("_" in part)
    return index.types.filter(pl.any_horizontal(is_word, *(pl.col(column) == part for column in columns)))


def _is_among(index: Index, types: pl.DataFrame) -> Callable[[Array], Array]:
    is_marked = index.marking(types["type"])
    return lambda rows: is_marked[index.tokens[rows]]


def _spans_of_phrase(index: Index, parts: list[pl.DataFrame]) -> tuple[Array, Array]:
    """Each match's first and last row. Its rarest part is sought in the whole corpus, and the others beside that."""
    rarest = min(range(len(parts)), key=lambda place: parts[place]["count"].sum())
    first = last = index.rows_of(parts[rarest]["type"])
    if len(parts) == 1:
        return first, last
    continues_a_form, size = _is_among(index, index.types.filter(form="")), len(index.tokens)
    for types in reversed(parts[:rarest]):
        first, fits = step_to_part(first, -1, _is_among(index, types), continues_a_form, size)
        first, last = first[fits], last[fits]
    for types in parts[rarest + 1 :]:
        last, fits = step_to_part(last, 1, _is_among(index, types), continues_a_form, size)
        first, last = first[fits], last[fits]
    is_in_one_sentence = last < index.sentence_around(first)[1]
    return first[is_in_one_sentence], last[is_in_one_sentence]


def _matches(index: Index, typed: str, match: Match) -> pl.DataFrame:
    ways = tokenisations(typed)
    like = {part: _types_like(index, part, match) for parts in ways for part in parts}
    found = [pl.DataFrame(schema={"row": pl.Int64, "extent": pl.Int32})]
    for parts in ways:
        if parts and all(len(like[part]) for part in parts):
            rows, last = _spans_of_phrase(index, [like[part] for part in parts])
            is_users_phrase = len(parts) == 1 and "_" in typed
            extents = index.uses_at(rows)["extent"] if is_users_phrase else pl.Series(last - rows + 1, dtype=pl.Int32)
            found.append(pl.DataFrame({"row": rows}).with_columns(extent=extents))
    return pl.concat(found).sort("row", maintain_order=True).filter(pl.col("row").diff().fill_null(1) > 0)


def _parted(index: Index, typed: str) -> str:
    """With each word that is no form cut into the fewest that are."""
    pieces = {word[start:end] for word in typed.split() for end in range(len(word) + 1) for start in range(end)}
    counts = dict(index.types.filter(pl.col("form").is_in(pieces)).group_by("form").agg(pl.sum("count")).iter_rows())

    def fewest_and_commonest(parts: tuple[str, ...]) -> tuple[int, int]:
        return len(parts), -min(counts[part] for part in parts)

    best = (min(word_cuts(word, counts), key=fewest_and_commonest, default=(word,)) for word in typed.split())
    return " ".join(part for parts in best for part in parts)


def find(index: Index, query: str, language: str, match: Match = "any") -> pl.DataFrame:
    """The `row`, `extent` and `document` of every match, with the query as its `word`."""
    if len(query) > _LONGEST_QUERY or not 1 <= len(query.split()) <= MOST_WORDS:
        raise UserError(f"A query has 1 to {MOST_WORDS} words, and at most {_LONGEST_QUERY} characters.")
    if match not in get_args(Match):
        raise UserError(f'A query cannot match by "{match}". Use one of: {", ".join(get_args(Match))}.')
    # The spelling rules would take a star at a word's end for Markdown.
    typed = re.sub(r"[^*?\s]+", lambda letters: as_counted(letters[0], language), query)
    hits = _matches(index, typed, match)
    if hits.is_empty() and (parted := _parted(index, typed)) != typed:
        hits = _matches(index, parted, "form")
        quoted = index.quote(hits.with_columns(document=index.document_of(hits["row"].to_numpy())))["match"]
        hits = hits.filter(quoted.str.count_matches(r"\S+") == len(typed.split()))
    return hits.with_columns(
        word=pl.lit(" ".join(typed.split())),
        read_as=pl.lit(None, pl.String),
        document=index.document_of(hits["row"].to_numpy()),
    )


def in_documents(hits: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """Those of the hits that lie in the documents, with their `period`, the oldest first."""
    ordered = documents.sort("year", "document", nulls_last=True).select("document", "period").with_row_index("place")
    return hits.join(ordered, on="document").sort("place", "row").drop("place")


def lines(index: Index, hits: pl.DataFrame) -> pl.DataFrame:
    """The concordance: each hit's date, sentence and document, its sense if it has one, and the document's metadata."""
    documents = index.documents[hits["document"]]
    return pl.concat(
        [
            documents.select("year", "period"),
            index.quote(hits).select(pl.all().str.replace_all(r"\s\s+", " ")),
            *([hits.select("sense", "name")] if "sense" in hits.columns else []),
            documents.select(document="name", date="date"),
            index.metadata[hits["document"]].rename({"document": "row"}),
        ],
        how="horizontal",
    ).drop("row")
