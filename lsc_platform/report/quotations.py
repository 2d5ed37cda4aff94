"""Sentences as they are quoted, each with its document's own title and link."""

from collections.abc import Sequence

import polars as pl

from lsc_platform.contextual.sampling import even_plan
from lsc_platform.contextual.usages import PeriodText
from lsc_platform.store.artefacts import Artefacts

EXAMPLES_PER_PERIOD = 4
_CANDIDATES_PER_EXAMPLE = 3
_CONTEXT_CHARACTERS = 200
_READABILITY = 0.05
# Metadata columns, the best first.
_TITLES = ("title", "headline", "heading")
_AUTHORS = ("author", "speaker", "creator")
_LINKS = ("url", "link", "source_url", "permalink", "uri")
_WEB_ADDRESS = r"(?i)^https?://\S+$"


def _is_awkward() -> pl.Expr:
    return ~pl.col("sentence").str.len_chars().is_between(50, 320)


def most_typical(usages: pl.DataFrame) -> pl.DataFrame:
    """One of each sense in each period. A readable length makes up for a little typicality."""
    merit = pl.col("typicality") - _READABILITY * _is_awkward()
    return usages.filter(merit.rank("ordinal", descending=True).over("word", "sense", "period") == 1)


def quoted(characters: int = _CONTEXT_CHARACTERS) -> dict[str, pl.Expr]:
    """A usage as left context, target and right context, cut between words."""
    text, start, end = pl.col("sentence"), pl.col("start"), pl.col("end")
    left, right = text.str.head(start), text.str.slice(end)
    cut_left = "… " + left.str.tail(characters).str.replace(r"^\S* ", "")
    cut_right = right.str.head(characters).str.replace(r" \S*$", "") + " …"
    return {
        "left": pl.when(start > characters).then(cut_left).otherwise(left),
        "target": text.str.slice(start, end - start),
        "right": pl.when(right.str.len_chars() > characters).then(cut_right).otherwise(right),
    }


def with_citations(usages: pl.DataFrame, own: Artefacts) -> pl.DataFrame:
    """Add the `source` and `link` of each `document`, which is its name."""
    documents = own.result("documents")
    if documents is None:  # stored by an earlier release
        return usages.with_columns(source="document", link=pl.lit(None, pl.String))

    def first_of(columns: Sequence[str]) -> pl.Expr:
        return pl.coalesce(*(name for name in columns if name in documents.columns), pl.lit(None, pl.String))

    candidates = [*(name for name in _LINKS if name in documents.columns), *documents.select(pl.col(pl.String)).columns]
    link = pl.coalesce(pl.when(pl.col(name).str.contains(_WEB_ADDRESS)).then(name) for name in candidates)
    author = first_of(_AUTHORS)
    # A reader must be able to find the document, which an author and a link allow without its file's name.
    title = pl.coalesce(first_of(_TITLES), pl.when(link.is_null() | author.is_null()).then("name"))
    source = pl.concat_str(author, title, separator=", ", ignore_nulls=True)
    quoted_from = documents.filter(pl.col("name").is_in(usages["document"].implode())).unique("name")
    citations = quoted_from.select(document="name", source=source, link=link)
    cited = usages.join(citations, on="document", how="left", maintain_order="left")
    return cited.with_columns(pl.col("source").fill_null(pl.col("document")))


def cited(usages: pl.DataFrame, own: Artefacts, *columns: str) -> pl.DataFrame:
    """Usages as evidence has them. One that is cut also has its `whole_left` and `whole_right`."""
    text, start, end = pl.col("sentence"), pl.col("start"), pl.col("end")
    is_cut = pl.max_horizontal(start, text.str.len_chars() - end) > _CONTEXT_CHARACTERS
    table = usages.select(
        "word",
        "period",
        *columns,
        **quoted(),
        whole_left=pl.when(is_cut).then(text.str.head(start)),
        whole_right=pl.when(is_cut).then(text.str.slice(end)),
        document="document_name",
        date="date",
    )
    return with_citations(table, own)


def random_examples(own: Artefacts, counts: dict[str, int], seed: int) -> pl.DataFrame:
    """So many usages of each word in each period, preferring those of a readable length and of different documents."""
    plan = even_plan(pl.Series(list(counts), dtype=pl.String), _CANDIDATES_PER_EXAMPLE * EXAMPLES_PER_PERIOD)
    found = []
    for period, text in PeriodText.each(own).items():
        ordered = text.fetch(text.draw(plan, seed)).sort(_is_awkward(), maintain_order=True)
        varied = ordered.sort(pl.int_range(pl.len()).over("word", "document"), maintain_order=True)
        chosen = varied.filter(pl.int_range(pl.len()).over("word") < pl.col("word").replace_strict(counts))
        found.append(chosen.with_columns(period=pl.lit(period)))
    return cited(pl.concat(found), own)
