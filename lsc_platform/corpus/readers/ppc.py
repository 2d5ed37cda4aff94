"""The Polish Parliamentary Corpus: one folder a sitting, unpacked or inside a zip or tar."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from pathlib import Path, PurePosixPath

from lsc_platform.corpus.document import PARAGRAPH_BREAK, Document, Tokens, nfc
from lsc_platform.corpus.filters import is_wanted
from lsc_platform.corpus.readers.archives import Files, inner_folders
from lsc_platform.corpus.readers.polish_layers import Sentence, read_ccl, read_nkjp
from lsc_platform.corpus.readers.xml import stream_elements, text_of
from lsc_platform.corpus.sentences import abbreviations, ends_sentence
from lsc_platform.corpus.source_words import source_words
from lsc_platform.corpus.sources import SITTING_FILES, SITTING_TEXT
from lsc_platform.corpus.stated_dates import stated_date
from lsc_platform.corpus.tagsets import TagVotes, universal_tags
from lsc_platform.errors import UserError
from lsc_platform.files.text import MAX_DOCUMENT_CHARACTERS, plain_name, too_long
from lsc_platform.study.schema import Source

_STAGE_NOTE = re.compile(r"(?:\((?:[^()]|\([^()]*\))*\)[\s.,;:*]*)+")
_SHORT_FORMS = abbreviations("pl")
_HOUSES = {"sejm": "sejm", "senat": "senat", "sjm": "sejm", "snt": "senat"}
_LAYERS = {"ann_morphosyntax.xml": read_nkjp, "anno.ccl": read_ccl}
_SEARCH_AHEAD = 80
_MAX_UNMATCHED_SHARE = 0.05


@dataclass
class _Utterance:
    text: str
    speaker: str
    division: int
    is_note: bool
    offset: int | None = None  # where it lies in the document; stage notes lie nowhere
    continues_sentence: bool = False


def read(path: Path, source: Source) -> Iterator[Document]:
    if plain_name(path) == SITTING_TEXT:
        files: Files = {plain_name(file): partial(Path, file) for file in sorted(path.parent.iterdir())}
        yield _read_sitting(files, PurePosixPath(path.parent.as_posix()), "", source)
        return
    for inner, folder, files in inner_folders(path, SITTING_FILES):
        try:
            if SITTING_TEXT in files:
                yield _read_sitting(files, inner, str(inner), source)
        except UserError as error:
            raise UserError(str(error).replace(str(folder), f"{path}/{inner}")) from None


def _read_sitting(files: Files, place: PurePosixPath, label: str, source: Source) -> Document:
    metadata = _house_and_kind(place)
    date = _header_date(files["header.xml"](), source.encoding) if "header.xml" in files else ""
    dating = stated_date({"date": date}, "header")
    if not is_wanted(source, date, metadata, undecided=True):
        return Document("", dating, label, metadata)
    utterances = _read_utterances(files[SITTING_TEXT](), source.encoding)
    document = Document(_join(utterances), dating, label, metadata)
    for name, read_layer in _LAYERS.items():
        if name in files and not document.tokens:
            layer = files[name]()
            try:
                document.tokens = _align(layer, read_layer(layer, source.encoding), utterances)
                document.annotation_fault = ""
            except UserError as error:  # the fallback annotator reads the sitting
                fault = str(error).removeprefix(f"{layer.parent}{os.sep}")
                document.annotation_fault = fault.split(". ")[0].rstrip(".")
    return document


def _house_and_kind(place: PurePosixPath) -> dict[str, str]:
    """From `<term>/sejm/posiedzenia/pp/<id>`, or else from an id like `191922-sjm-ppxxx-00001-01`."""
    parts = place.parts
    if len(parts) >= 4 and parts[-4] in _HOUSES:
        return {"house": parts[-4], "section": parts[-3], "kind": parts[-2]}
    match = re.match(r"\d+-(sjm|snt)-([a-z]+?)x*-", place.name)
    return {"house": _HOUSES[match[1]], "kind": match[2]} if match else {"house": "", "kind": ""}


def _header_date(path: Path, encoding: str) -> str:
    dates = [each.findtext("{*}bibl/{*}date", "").strip() for each in stream_elements(path, "sourceDesc", encoding)]
    return str(dates[0]) if dates else ""


def _read_utterances(path: Path, encoding: str) -> list[_Utterance]:
    utterances, parent, division, length = [], None, 0, 0
    for element in stream_elements(path, "u", encoding):
        division, parent = division + (element.getparent() is not parent), element.getparent()
        text = nfc(text_of(element))
        utterances.append(_Utterance(text, element.get("who", ""), division, is_note=not text))
        length += len(text)
        if length > MAX_DOCUMENT_CHARACTERS:
            raise too_long(path)
    # The brackets decide, since in 1919 who="#komentarz" also marks whole speeches. A note may take two <u>.
    for first in (number for number, each in enumerate(utterances) if each.text.startswith("(")):
        for group in (utterances[first : first + 1], utterances[first : first + 2]):
            if _STAGE_NOTE.fullmatch(" ".join(each.text for each in group)):
                for each in group:
                    each.is_note = True
                break
    return utterances


def _join(utterances: list[_Utterance]) -> str:
    """The speech alone, with interrupted sentences made whole. Each utterance learns its place in it."""
    paragraphs: list[list[_Utterance]] = []
    unfinished: dict[tuple[int, str], list[_Utterance]] = {}
    note_ended_sentence = False
    for utterance in utterances:
        if utterance.is_note:
            note_ended_sentence = utterance.text.endswith(").")
            continue
        turn = utterance.division, utterance.speaker
        paragraph = unfinished.pop(turn, None)
        starts_anew = note_ended_sentence and utterance.text[0].isupper()
        if paragraph and not (starts_anew and paragraph[-1].text[-1].isalnum()):
            utterance.continues_sentence = True
            paragraph.append(utterance)
        else:
            paragraph = [utterance]
            paragraphs.append(paragraph)
        if not ends_sentence(utterance.text, _SHORT_FORMS):
            unfinished[turn] = paragraph
        note_ended_sentence = False
    offset = 0
    for paragraph in paragraphs:
        for utterance in paragraph:
            utterance.offset = offset
            offset += len(utterance.text) + 1
        offset += len(PARAGRAPH_BREAK) - 1
    return PARAGRAPH_BREAK.join(" ".join(each.text for each in group) for group in paragraphs)


def _align(path: Path, sentences: Iterator[Sentence], utterances: list[_Utterance]) -> Tokens:
    """Find the layer's tokens in the utterances, in order, and give them their place in the document."""
    transcript = "\n".join(utterance.text for utterance in utterances)
    found: list[tuple[int, int, str, str, str, bool]] = []  # a plain tuple is quicker to make than a named one
    number, begins, cursor, total, unmatched = -1, 0, 0, 0, 0
    ends, shift = -1, None
    for forms, lemmas, tags in sentences:
        total += len(forms)
        opens = ends_sentence(transcript[max(begins, cursor - 24) : cursor], _SHORT_FORMS)
        for form, lemma, tag in zip(map(nfc, forms), map(nfc, lemmas), tags, strict=True):
            start = transcript.find(form, cursor, cursor + len(form) + _SEARCH_AHEAD)
            if start < 0:  # the layer may leave out an utterance, such as a stage note
                start = transcript.find("\n" + form, cursor, cursor + 100 * _SEARCH_AHEAD) + 1 or -1
            if start < 0 or not form:
                unmatched += 1
                continue
            cursor = start + len(form)
            while start > ends:
                number += 1
                utterance = utterances[number]
                begins, ends = ends + 1, ends + 1 + len(utterance.text)
                shift = None if utterance.offset is None else utterance.offset - begins
                opens = not utterance.continues_sentence
            if shift is not None:
                found.append((start + shift, cursor + shift, form, lemma, tag, opens))
                opens = False
    if unmatched > _MAX_UNMATCHED_SHARE * total:
        raise UserError(f"{path}: {unmatched} of its {total} tokens are not in {SITTING_TEXT}.")
    if not total and transcript.strip():
        raise UserError(f"{path}: it has no tokens.")
    starts, stops, *as_written, openings = list(zip(*sorted(found), strict=True)) or [()] * 6
    words = [each[0] for each in map(source_words, *as_written, strict=True)]
    lemmas_found, tags_found, votes = [lemma for lemma, _ in words], [tag for _, tag in words], TagVotes()
    votes.add(tags_found)
    if not (tagset := votes.tagset):
        raise UserError(f"{path}: its tags ({votes.examples}) are of no known tagset.")
    return Tokens(
        sentence=[max(opened - 1, 0) for opened in accumulate(map(int, openings))],
        start=list(starts),
        end=list(stops),
        lemma=lemmas_found,
        pos=universal_tags(tags_found, lemmas_found, tagset),
    )
