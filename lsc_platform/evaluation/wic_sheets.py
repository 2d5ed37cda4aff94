"""The pairs of the Word-in-Context round (Słowińska 2024, section 3.4.2), and its blind sheets."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from lsc_platform.files.digests import derive_seed, digest
from lsc_platform.files.spreadsheets import add_sheet, workbook, write_csv
from lsc_platform.study.schema import Wic

OPENS, CLOSES = "⟦", "⟧"
JUDGEMENTS = ("same", "different", "discard")
_UNMARKED = str.maketrans(OPENS + CLOSES, "[]")
_SCHEMA = dict.fromkeys(("pair", "word", "sentence_from", "sentence_to"), pl.String)


def choose_words(change: pl.DataFrame, top: int) -> list[str]:
    """The top words by PRT and by APD. Where the two lists overlap, PRT's next words fill the gap."""
    by_prt, by_apd = (
        change.sort(metric, "word", descending=[True, False])["word"].to_list() for metric in ("prt", "apd")
    )
    return list(dict.fromkeys([*by_prt[:top], *by_apd[:top], *by_prt]))[: 2 * top]


def _marked(sentence: str, start: int, end: int) -> str:
    text = sentence.translate(_UNMARKED)
    return f"{text[:start]}{OPENS}{text[start:end]}{CLOSES}{text[end:]}"


def choose_pairs(earlier: pl.DataFrame, later: pl.DataFrame, words: list[str], settings: Wic) -> pl.DataFrame:
    """For each word, usages of one period paired with the other's. The samples are in random order already."""
    rows = []
    for word in words:
        sides = [
            side.filter(word=word).select("sentence", "start", "end").head(settings.pairs).rows()
            for side in (earlier, later)
        ]
        for before, after in zip(*sides, strict=False):
            sentences = _marked(*before), _marked(*after)
            # The letter keeps spreadsheets from reading an id like 12e345 as a number.
            rows.append((f"p{digest(word, *sentences)[:10]}", word, *sentences))
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row").unique("pair", maintain_order=True)


def blind_sheet(pairs: pl.DataFrame, seed: int, annotator: int) -> pl.DataFrame:
    """No period and no score shows, and both the rows and the two sentences come in random order."""
    generator = np.random.default_rng(derive_seed(seed, annotator))
    swapped = pl.Series(generator.random(len(pairs)) < 0.5)
    return pairs.select(
        "pair",
        "language",
        "word",
        sentence_1=pl.when(swapped).then("sentence_to").otherwise("sentence_from"),
        sentence_2=pl.when(swapped).then("sentence_from").otherwise("sentence_to"),
        judgement=pl.lit(None, pl.String),
    )[generator.permutation(len(pairs))]


def write_xlsx_sheet(sheet: pl.DataFrame, path: Path) -> None:
    with workbook(path) as book:
        page = add_sheet(book, "pairs", sheet, {"sentence_1": 70, "sentence_2": 70})
        column = sheet.columns.index("judgement")
        question = f"Does the word in {OPENS}brackets{CLOSES} mean the same in both? Discard a pair that is unusable."
        page.data_validation(
            1,
            column,
            len(sheet),
            column,
            {"validate": "list", "source": list(JUDGEMENTS), "input_message": question},
        )


def write_sheets(pairs: pl.DataFrame, annotators: int, seed: int, path_of: Callable[[str], Path]) -> None:
    """Each annotator's sheet in both formats. `path_of` is given its number and suffix, like "1.csv"."""
    for annotator in range(1, annotators + 1):
        sheet = blind_sheet(pairs, seed, annotator)
        write_csv(sheet, path_of(f"{annotator}.csv"))
        write_xlsx_sheet(sheet, path_of(f"{annotator}.xlsx"))
