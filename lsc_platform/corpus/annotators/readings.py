"""Every lemma that a form can have, by word class: from LemmInflect's tables for English, and spaCy's for French."""

import gzip
from collections import defaultdict
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

Readings = dict[str, set[str]]


@cache
def _english_table() -> dict[str, Readings]:
    """Read from its files, since importing LemmInflect takes seconds: it imports spaCy, and that PyTorch."""
    folder = Path(str(distribution("lemminflect").locate_file("lemminflect/resources")))
    listed = gzip.decompress((folder / "lemma_lu.csv.gz").read_bytes()) + (folder / "lemma_overrides.csv").read_bytes()
    table: dict[str, Readings] = defaultdict(dict)
    for line in listed.decode().splitlines():
        if line and not line.startswith("#"):
            form, tag, lemmas = line.split(",")
            table[form][tag.lower()] = set(lemmas.lower().split("/"))
    return table


def english_readings(form: str) -> Readings:
    return dict(_english_table().get(form.lower(), {}))


@cache
def _french_tables() -> tuple[dict[str, set[str]], Any, Any]:
    from spacy_lookups_data import fr
    from srsly import read_gzip_json

    index, exceptions, rules = (read_gzip_json(f"{fr[f'lemma_{name}']}.gz") for name in ("index", "exc", "rules"))
    return {tag: set(lemmas) for tag, lemmas in index.items()}, exceptions, rules


def french_readings(form: str) -> Readings:
    index, exceptions, rules = _french_tables()
    readings = {}
    for tag in ("noun", "adj", "verb", "adv"):
        by_rule = {form.removesuffix(old) + new for old, new in rules.get(tag, ()) if form.endswith(old)}
        lemmas = set(exceptions.get(tag, {}).get(form, ())) or ({form} & index[tag]) or by_rule & index[tag]
        if lemmas:
            readings[tag] = lemmas
    return readings
