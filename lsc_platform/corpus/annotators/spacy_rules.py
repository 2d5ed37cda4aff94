"""Run an English pipeline's rules once for each kind of token. Token by token, they take a third of its time."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from spacy.language import Language
from spacy.matcher import Matcher
from spacy.tokens import Doc

from lsc_platform.compute.arrays import Array

_COMPONENTS = ["attribute_ruler", "lemmatizer"]
_READ_BY_RULES = ["ORTH", "TAG", "DEP"]
_GAP = "|"  # no rule spans it


def applies_to(nlp: Language) -> bool:
    """Only spaCy's own English pipelines, whose rules are known to read nothing else."""
    return nlp.lang == "en" and nlp.meta["name"].startswith("core_web") and nlp.pipe_names[-2:] == _COMPONENTS


class Rules:
    """Takes the rules out of the pipeline."""

    def __init__(self, nlp: Language) -> None:
        self._vocab = nlp.vocab
        self._ruler, self._lemmatiser = (nlp.remove_pipe(name)[1] for name in _COMPONENTS)
        self._phrases = Matcher(nlp.vocab)
        patterns = (pattern for rule in self._ruler.patterns for pattern in rule["patterns"])  # type: ignore[attr-defined]
        self._phrases.add("phrase", [pattern for pattern in patterns if len(pattern) > 1])

    def inputs(self, doc: Doc) -> Array:
        """For each token: what the rules read, whether one of them reads its neighbour too, and its place."""
        is_in_phrase = np.zeros(len(doc), np.uint64)
        for _, start, end in self._phrases(doc, allow_missing=True):
            is_in_phrase[start:end] = 1
        return np.column_stack([doc.to_array([*_READ_BY_RULES]), is_in_phrase, np.arange(len(doc), dtype=np.uint64)])

    def lemmas_and_tags(self, inputs: Sequence[Array]) -> Array:
        """LEMMA and POS of every token, from the `inputs` of many texts."""
        tokens = pl.DataFrame(np.concatenate(inputs), [*_READ_BY_RULES, "is_in_phrase", "place"], orient="row")
        row = pl.col("row")
        stands_for_it = pl.when(is_in_phrase=1).then(row).otherwise(row.first().over(*_READ_BY_RULES, "is_in_phrase"))
        tokens = tokens.with_row_index("row").with_columns(stand_in=stands_for_it)
        follows_a_gap = (row.diff().fill_null(1) > 1) | (pl.col("place") == 0)
        stand_ins = tokens.filter(row == pl.col("stand_in")).with_columns(
            at=pl.int_range(pl.len()) + follows_a_gap.cum_sum()
        )
        found = self._apply(stand_ins["at"].to_numpy(), stand_ins.select(_READ_BY_RULES).to_numpy())
        return np.asarray(found[np.searchsorted(stand_ins["row"], tokens["stand_in"])])

    def _apply(self, places: Array, attributes: Array) -> Array:
        """On one text that has tokens with these attributes in these places, and gaps in the others."""
        strings = self._vocab.strings
        rows = np.tile(np.array([strings.add(text) for text in (_GAP, "NFP", "punct")], np.uint64), (places[-1] + 1, 1))
        rows[places] = attributes
        doc = Doc(self._vocab, [strings[form] for form in rows[:, 0].tolist()])
        doc.from_array(["TAG", "DEP"], np.ascontiguousarray(rows[:, 1:]))  # type: ignore[arg-type]
        return np.asarray(self._lemmatiser(self._ruler(doc)).to_array(["LEMMA", "POS"])[places])
