"""The two annotation layers of the Polish Parliamentary Corpus: NKJP morphosyntax, and CCL."""

from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from lsc_platform.corpus.readers.xml import Element, stream_elements
from lsc_platform.errors import UserError

# A sentence's forms, lemmas and NKJP tags.
Sentence = tuple[list[str], list[str], list[str]]

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_CCL_COLUMNS = [
    etree.XPath(f"tok/{path}/text()", smart_strings=False)
    for path in ("orth", "lex[@disamb='1'][1]/base", "lex[@disamb='1'][1]/ctag")
]


def read_nkjp(path: Path, encoding: str = "utf-8") -> Iterator[Sentence]:
    for sentence in stream_elements(path, "s", encoding):
        yield _columns([_nkjp_token(path, segment) for segment in sentence.iter("{*}seg")])


def read_ccl(path: Path, encoding: str = "utf-8") -> Iterator[Sentence]:
    for sentence in stream_elements(path, "sentence", encoding):
        forms, lemmas, tags = (column(sentence) for column in _CCL_COLUMNS)
        if len(forms) == len(lemmas) == len(tags):
            yield forms, lemmas, tags
        elif sentence.find("tok/lex/base") is None:
            raise UserError(f"{path}, line {sentence.sourceline}: no token of this sentence has a lex/base lemma.")
        else:
            yield _columns([_ccl_token(token) for token in sentence.iter("tok")])


def _columns(tokens: list[tuple[str, str, str]]) -> Sentence:
    return [token[0] for token in tokens], [token[1] for token in tokens], [token[2] for token in tokens]


def _ccl_token(token: Element) -> tuple[str, str, str]:
    form = token.findtext("orth", "")
    chosen = "lex[@disamb='1']/" if token.find("lex[@disamb='1']") is not None else "lex/"
    return form, token.findtext(f"{chosen}base") or form, token.findtext(f"{chosen}ctag") or "ign"


def _nkjp_token(path: Path, segment: Element) -> tuple[str, str, str]:
    """The reading that `disamb/choice` points at, which need not be the first candidate."""
    form = base = tag = choice = ""
    readings: dict[str, tuple[str, str]] = {}
    for feature in segment.iter("{*}f"):
        name = feature.get("name")
        if name in ("orth", "base"):
            text = (feature[0].text if len(feature) else "") or ""
            form, base = (text, base) if name == "orth" else (form, text)
        elif name == "ctag" and len(feature):
            tag = feature[0].get("value", "")
        elif name == "msd":
            readings.update({symbol.get(_XML_ID): (base, tag) for symbol in feature.iter("{*}symbol")})
        elif name == "choice":
            choice = feature.get("fVal", "").rpartition("#")[2]
    if choice not in readings and len(set(readings.values())) != 1:
        raise UserError(f'{path}, line {segment.sourceline}: no reading of "{form}" is chosen.')
    base, tag = readings.get(choice) or next(iter(readings.values()))
    return form, base or form, tag
