"""A spaCy pipeline, cut down to what decides lemmas, POS tags and sentences."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import polars as pl
import spacy
from spacy.language import Language
from spacy.lookups import Lookups
from thinc.api import Model, NumpyOps

from lsc_platform.compute.batches import batched_by_weight
from lsc_platform.corpus.annotators.passages import ANNOTATION_SCHEMA
from lsc_platform.corpus.annotators.spacy_rules import Rules, applies_to

# Small batches stay in the processor's cache, which nearly doubles tok2vec's speed.
_BATCH_CHARACTERS = 12_000
_UNUSED = ("ner", "entity_ruler", "entity_linker", "textcat", "textcat_multilabel", "spancat")


def _load(name: str) -> Language:
    nlp = spacy.load(name, exclude=_UNUSED)
    names = nlp.component_names
    read_by_rules = _attributes_read_by_rules(nlp)
    # English rules tell "have" and "that" apart by the parse, so there the parser stays.
    if "parser" in names and "senter" in names and "DEP" not in read_by_rules:
        nlp.remove_pipe("parser")
        nlp.enable_pipe("senter")
    learns_lemmas = "lemmatizer" in names and nlp.get_pipe_meta("lemmatizer").factory == "trainable_lemmatizer"
    if learns_lemmas and "tagger" in names and "morphologizer" in names and "TAG" not in read_by_rules:
        nlp.remove_pipe("tagger")
    if not {"parser", "senter", "sentencizer"} & set(nlp.pipe_names):
        nlp.add_pipe("sentencizer")
    for _, component in nlp.pipeline:
        _speed_up(component)
    return nlp


def _attributes_read_by_rules(nlp: Language) -> set[str]:
    if "attribute_ruler" not in nlp.pipe_names:
        return set()
    ruler: Any = nlp.get_pipe("attribute_ruler")
    tokens = (token for rule in ruler.patterns for pattern in rule["patterns"] for token in pattern)
    return {key.upper() for token in tokens if not token.get("IS_SPACE") for key in token}


def _speed_up(component: Any) -> None:
    """The same results from NumPy's BLAS in place of BLIS, and from word lists held as sets."""
    if isinstance(model := getattr(component, "model", None), Model):
        for layer in model.walk():
            layer.ops = NumpyOps(use_blis=False)
    if isinstance(lookups := getattr(component, "lookups", None), Lookups) and "lemma_index" in lookups:
        index = lookups.get_table("lemma_index")
        for part_of_speech, words in list(index.items()):
            if isinstance(words, list):
                index[part_of_speech] = dict.fromkeys(words)


@cache
def _with_rules_apart(name: str) -> tuple[Language, Rules | None]:
    nlp = _load(name)
    return nlp, Rules(nlp) if applies_to(nlp) else None


def annotate(texts: Sequence[str], name: str) -> pl.DataFrame:
    nlp, rules = _with_rules_apart(name)
    arrays, for_the_rules = [], []
    for batch in batched_by_weight(texts, len, _BATCH_CHARACTERS):
        for doc in nlp.pipe(batch, batch_size=len(batch)):
            arrays.append(doc.to_array(["IDX", "SENT_START", "IS_SPACE", "ORTH", "LEMMA", "POS"]))
            if rules:
                for_the_rules.append(rules.inputs(doc))
    start, sentence_start, is_space, form, lemma, pos = np.concatenate([np.zeros((0, 6), np.uint64), *arrays]).T
    if rules and len(form):
        lemma, pos = rules.lemmas_and_tags(for_the_rules).T

    def strings(hashes: np.ndarray[Any, Any]) -> pl.Series:
        distinct, inverse = np.unique(hashes, return_inverse=True)
        return pl.Series([nlp.vocab.strings[each] or None for each in distinct.tolist()], dtype=pl.String)[inverse]

    tokens = pl.DataFrame(
        {
            "passage": np.repeat(np.arange(len(arrays)), [len(array) for array in arrays]),
            "sentence": np.cumsum(sentence_start == 1),
            "start": start,
            "form": strings(form),
            "lemma": strings(lemma),
            "pos": strings(pos),
        }
    ).filter(is_space == 0)
    tokens = tokens.with_columns(
        opens_sentence=pl.col("sentence").is_first_distinct(), lemma=pl.coalesce("lemma", "form")
    )
    return tokens.select(ANNOTATION_SCHEMA.names()).cast(ANNOTATION_SCHEMA)
