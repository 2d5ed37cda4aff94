"""What users correct by hand, as edits of their tables: verdicts, senses' names, and a sentence's sense."""

import unicodedata
from dataclasses import dataclass

import polars as pl

from lsc_platform.contextual.labels import NONE_OF_THESE, Label, labelled_rows, sense_name
from lsc_platform.errors import UserError
from lsc_platform.explorer.journal import Edit, Entry, key_of
from lsc_platform.explorer.live import Live, distinct_names

_FIRST_LABELS = 5  # for each sense
_QUOTED = 25  # characters on each side, in an edit's description


def _marked(left: str, target: str, right: str) -> str:
    """As a cell is read back."""
    return unicodedata.normalize("NFC", " ".join(f"{left}⟦{target}⟧{right}".split()))


def _sentence_of(label: Label) -> str:
    text = label.sentence
    return _marked(text[: label.start], text[label.start : label.end], text[label.end :])


@dataclass(frozen=True)
class Corrections:
    """Of one word."""

    live: Live
    language: str
    word: str

    def _key(self, **cells: str) -> dict[str, str]:
        return {"word": self.word, **cells} | (
            {"language": self.language} if len(self.live.study.languages) > 1 else {}
        )

    def _require_word(self) -> None:
        if self.language not in self.live.forms or self.word not in self.live.forms[self.language]["word"]:
            raise UserError(
                f'"{self.word}" is no word of the study\'s periods. If it is a phrase, list it in `phrases`.'
            )

    def give_verdict(self, verdict: str) -> Edit | None:
        """An empty one takes it back."""
        self._require_word()
        wanted: list[Entry] = []
        with self.live.journal.lock:
            for _, cells in self.live.journal.rows("words"):
                key = key_of("words", cells)
                if key.get("word", "").lower() == self.word and key.get("language", "").lower() in ("", self.language):
                    wanted += self._in_place_of(key, cells["verdict"], verdict)
            description = f"Verdict: {verdict}" if verdict else "Verdict taken back"
            return self.live.journal.make(
                "words", self.language, self.word, description, wanted or [(self._key(), verdict)]
            )

    def _in_place_of(self, key: dict[str, str], before: str, verdict: str) -> list[Entry]:
        """A row without a language speaks for all that have the word, and the others must keep its verdict."""
        sharing = [
            code for code, forms in self.live.forms.items() if code != self.language and self.word in forms["word"]
        ]
        if "language" in key or not sharing:
            return [(key, verdict)]
        return [(key, ""), (self._key(), verdict), *((key | {"language": code}, before) for code in sharing)]

    def _labels(self) -> dict[str, list[Entry]]:
        """The key and sense of its rows, by their sentences. A word without any gets its senses' most typical ones."""
        path, found = self.live.journal.path_of("senses"), dict[str, list[Entry]]()
        labels = labelled_rows(path, self.language, self.live.forms[self.language])[0] if path.exists() else []
        for label in labels:
            if label.word == self.word:
                found.setdefault(_sentence_of(label), []).append((key_of("senses", label.row.cells), label.name))
        return found or {sentence: [(self._key(sentence=sentence), name)] for sentence, name in self._typical().items()}

    def _typical(self) -> dict[str, str]:
        followed = self.live.timeline(self.language, self.word)
        if followed is None or followed.names.is_empty():
            raise UserError(f"{self.word} has no senses here. They take a run with [contextual] in the study file.")
        names = distinct_names(followed.names)
        usages = followed.usages.sort("typicality", descending=True).unique(
            ["sense", "whole"], keep="first", maintain_order=True
        )
        chosen = usages.filter(pl.int_range(pl.len()).over("sense") < _FIRST_LABELS).sort("sense", maintain_order=True)
        return {
            _marked(text[:start], text[start:end], text[end:]): sense_name(names[sense])
            for text, start, end, sense in chosen.select("sentence", "start", "end", "sense").iter_rows()
        }

    def rename_sense(self, old: str, new: str) -> Edit | None:
        """With another sense's name, the two become one."""
        self._require_word()
        old, new = sense_name(old), sense_name(new)
        with self.live.journal.lock:
            rows = [row for rows in self._labels().values() for row in rows]
            names = {name.casefold(): name for _, name in rows}
            if old.casefold() not in names or old == NONE_OF_THESE:
                raise self._is_gone(old)
            is_merged = new.casefold() in names and new.casefold() != old.casefold()
            new = names[new.casefold()] if is_merged else new
            wanted = [(key, new) for key, name in rows if name.casefold() == old.casefold()]
            return self._save(
                f"Merged “{old}” into “{new}”" if is_merged else f"Renamed “{old}” to “{new}”", wanted, rows
            )

    def move_sentence(self, left: str, target: str, right: str, sense: str, is_new: bool) -> Edit | None:
        self._require_word()
        sentence, name = _marked(left, target, right), sense_name(sense)
        with self.live.journal.lock:
            labels = self._labels()
            rows = [row for own in labels.values() for row in own]
            if not is_new and name.casefold() not in {NONE_OF_THESE, *(each.casefold() for _, each in rows)}:
                raise self._is_gone(name)
            keys = [key for key, _ in labels.get(sentence, [])] or [self._key(sentence=sentence)]
            near = " ".join(f"{left[-_QUOTED:]}{target}{right[:_QUOTED]}".split())
            return self._save(f"Moved “…{near}…” to “{name}”", [(key, name) for key in keys], rows)

    def _is_gone(self, sense: str) -> UserError:
        return UserError(f"Nothing was saved: {self.word} has no sense “{sense}” any more. It was edited elsewhere.")

    def _save(self, description: str, wanted: list[Entry], labels: list[Entry]) -> Edit | None:
        """`labels` are all of the word's, which the file may not have yet."""
        others = [row for row in labels if row[0] not in [key for key, _ in wanted]]
        if all(name == NONE_OF_THESE for _, name in (*wanted, *others)):
            raise UserError(f"{self.word} would be left without a sense. Label a sentence with one first.")
        return self.live.journal.make("senses", self.language, self.word, description, wanted, labels)
