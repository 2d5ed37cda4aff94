"""Find users' files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from lsc_platform.errors import UserError
from lsc_platform.files.tables import TABLE_SUFFIXES

_NOT_A_TEXT = re.compile(r"(readme|licen[sc]e)(\.\w+)?", re.IGNORECASE)


def is_visible(name: str) -> bool:
    """Not so are hidden files, editors' lock files, READMEs and licences."""
    return not name.startswith((".", "~$")) and not _NOT_A_TEXT.fullmatch(name)


def visible_files(folder: Path) -> Iterator[Path]:
    """At any depth."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        for name in names:
            if is_visible(name):
                yield Path(parent, name)


def annotation_file(annotations: Path, stem: str) -> Path | None:
    """The user's table `<stem>.*` in a study's annotations, in whichever format they saved it."""
    found = [
        path
        for path in sorted(annotations.glob("*"))
        if path.stem.casefold() == stem and path.suffix.lower() in TABLE_SUFFIXES
    ]
    if len(found) > 1:
        raise UserError(f"{found[0]} and {found[1].name} both hold your decisions. Keep one of them there.")
    return found[0] if found else None


def filled_wic_sheets(annotations: Path) -> list[Path]:
    """The tables in a study's annotations with "wic" in their name or their folder's."""
    tables = (path for path in visible_files(annotations) if path.suffix.lower() in TABLE_SUFFIXES)
    return sorted(path for path in tables if "wic" in str(path.relative_to(annotations)).casefold())
