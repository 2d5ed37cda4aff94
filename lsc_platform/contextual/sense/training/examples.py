"""Read the training data, whose layout MODEL_CARD.md gives, as sub-words."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from lsc_platform.contextual.tokenising import Tokeniser, Usage, target_tokens
from lsc_platform.errors import UserError
from lsc_platform.files.text import read_lines

# Where each inventory says that two senses belong together: an Oxford entry, or one of WordNet's 45 semantic fields.
_FAMILIES = {
    "noad": pl.col("sense").str.extract(r"^([^.]*)"),
    "semcor": pl.col("sense").str.extract(r"%\d:(\d+)").fill_null(""),
    "oewn": pl.col("lexfile"),
}
_MOST_USAGES_OF_A_SENSE = 50
_USAGE_REMEDY = "Give each line as JSON with lemma, pos, sense, text, and a start and end within the text."
_MARKED = re.compile(r"(.*?)\s*<word>(.+?)</word>(.*)")


class Example(NamedTuple):
    left: list[int]
    target: list[int]
    right: list[int]


class Sense(NamedTuple):
    name: str
    family: str


class Translation(NamedTuple):
    """A usage in some language and one in English."""

    foreign: Example
    english: Example
    means_the_same: bool


Lemma = dict[Sense, list[Example]]


@dataclass(frozen=True)
class TrainingData:
    lemmas: dict[str, list[Lemma]]  # those with several senses, by inventory
    translations: list[Translation]


def read_training_data(folder: Path, tokeniser: Tokeniser, seed: int) -> TrainingData:
    files = {name: folder / name / "usages.jsonl" for name in _FAMILIES}
    pair_files = sorted(folder.glob("am2ico/*/*.tsv"))
    if not pair_files or not all(path.is_file() for path in files.values()):
        raise UserError(
            f"{folder}: the training data is not whole. Name a folder with usages.jsonl in each of "
            f"{', '.join(files)}, and AM2iCo's language folders in am2ico."
        )
    lemmas = {name: _read_lemmas(path, _FAMILIES[name], tokeniser, seed) for name, path in files.items()}
    return TrainingData(lemmas, [pair for path in pair_files for pair in _read_translations(path, tokeniser)])


def _examples(usages: list[Usage], tokeniser: Tokeniser) -> list[Example]:
    found = []
    for usage, encoding in zip(usages, tokeniser.encode([usage[0] for usage in usages]), strict=True):
        (first, end), ids = target_tokens(usage, encoding.offsets), encoding.ids
        found.append(Example(ids[:first], ids[first:end], ids[end:]))
    return found


def _with_glosses(usages: pl.DataFrame) -> pl.DataFrame:
    """Each gloss becomes one more usage of its sense: "bank: the land beside a river"."""
    glosses = usages.unique(["lemma", "sense"], keep="first", maintain_order=True).with_columns(
        text=pl.format("{}: {}", "lemma", "gloss"), start=0, end=pl.col("lemma").str.len_chars()
    )
    return pl.concat([usages, glosses], how="vertical_relaxed")


def _read_lemmas(path: Path, family: pl.Expr, tokeniser: Tokeniser, seed: int) -> list[Lemma]:
    try:
        usages = pl.read_ndjson(path)
        usages = (_with_glosses(usages) if "gloss" in usages.columns else usages).select(
            "lemma", "pos", "sense", "text", "start", "end", family=family
        )
        is_inside = pl.col("start").is_between(0, pl.col("end") - 1) & (pl.col("end") <= pl.col("text").str.len_chars())
        is_whole = usages.select(is_inside & pl.all_horizontal(pl.all().is_not_null())).to_series()
    except pl.exceptions.PolarsError as error:
        raise UserError(f"{path}: {str(error).splitlines()[0]}. {_USAGE_REMEDY}") from None
    if not is_whole.all():
        raise UserError(f"{path}, usage {(~is_whole).arg_true()[0] + 1}: incomplete. {_USAGE_REMEDY}")
    kept = (
        usages.sample(fraction=1, shuffle=True, seed=seed)
        .filter(pl.int_range(pl.len()).over("lemma", "pos", "sense") < _MOST_USAGES_OF_A_SENSE)
        .filter(pl.n_unique("sense").over("lemma", "pos") > 1, pl.len().over("lemma", "pos") > 2)
    )
    lemmas: dict[tuple[str, str], Lemma] = defaultdict(lambda: defaultdict(list))
    examples = _examples(kept.select("text", "start", "end").rows(), tokeniser)
    for row, example in zip(kept.iter_rows(named=True), examples, strict=True):
        lemmas[row["lemma"], row["pos"]][Sense(row["sense"], row["family"])].append(example)
    if not lemmas:
        raise UserError(f"{path}: no word has three usages and two senses. Give the whole file.")
    return list(lemmas.values())


def _read_translations(path: Path, tokeniser: Tokeniser) -> list[Translation]:
    usages, labels = [], []
    for number, line in enumerate(read_lines(path), 1):
        *contexts, label = line.strip().split("\t")
        if label.upper() in ("", "LABEL"):
            continue
        marked = [match for context in contexts if (match := _MARKED.fullmatch(context)) and match[2].strip()]
        if len(marked) != 2 or label.upper() not in ("T", "F"):
            raise UserError(
                f"{path}, line {number}: not a pair as AM2iCo gives it. "
                "Write two sentences, each with a <word>…</word>, and T or F, with tabs between them."
            )
        labels.append(label.upper() == "T")
        for left, target, right in (match.groups() for match in marked):
            usages.append((f"{left} {target}{right}", len(left) + 1, len(left) + 1 + len(target)))
    examples = _examples(usages, tokeniser)
    return [Translation(*pair) for pair in zip(examples[::2], examples[1::2], labels, strict=True)]
