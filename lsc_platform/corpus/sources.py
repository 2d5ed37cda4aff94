"""Which files belong to a source."""

import glob
from dataclasses import dataclass
from pathlib import Path

from lsc_platform.corpus.document import nfc
from lsc_platform.errors import UserError
from lsc_platform.files.finding import is_visible, visible_files
from lsc_platform.files.tables import TABLE_SUFFIXES
from lsc_platform.files.text import plain_name, plain_suffix
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Format, Source

SITTING_TEXT = "text_structure.xml"
SITTING_FILES = (SITTING_TEXT, "header.xml", "ann_morphosyntax.xml", "anno.ccl")
SUFFIXES: dict[Format, tuple[str, ...]] = {
    "conllu": (".conllu", ".conllup"),
    "vertical": (".vrt", ".vert", ".wlp", ".txt"),
    "tei": (".xml", ".tei"),
    "text": (".txt", ".text"),
    "table": TABLE_SUFFIXES,
    "lines": (".txt",),
    "ppc": (".zip", ".tar", ".tgz"),
}


@dataclass(frozen=True)
class SourceFile:
    name: str  # relative to the source's path, so that moving a corpus changes nothing
    path: Path
    companions: tuple[Path, ...] = ()

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.path, *self.companions


def has_format(path: Path, file_format: Format) -> bool:
    is_sitting = file_format == "ppc" and plain_name(path) == SITTING_TEXT
    return is_sitting or plain_suffix(path) in SUFFIXES[file_format]


def list_files(source: Source, folder: DataFolder, remedy: str | None = None) -> list[SourceFile]:
    """The files of a source whose path is a file, a folder or a glob pattern, sorted by name."""
    root = folder.resolve(source.path)
    if root.is_dir():
        paths = [path for path in visible_files(root) if has_format(path, source.format)]
    elif root.is_file():
        root, paths = root.parent, [root]
    else:
        pattern, root = root, next(parent for parent in root.parents if parent.is_dir())
        matches = glob.glob(str(pattern.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
        paths = [root / match for match in matches if (root / match).is_file() and is_visible(Path(match).name)]
    if source.metadata:
        table = folder.resolve(source.metadata)
        paths = [path for path in paths if path != table]
    if source.format == "tei":
        paths = _without_plain_twins(paths)
    if not paths:
        suffixes = ", ".join(SUFFIXES[source.format])
        remedy = remedy or "Mend the source's path or format."
        raise UserError(
            f"{folder.resolve(source.path)}: there are no {source.format} files ({suffixes}) here. {remedy}"
        )
    files = [SourceFile(nfc(path.relative_to(root).as_posix()), path, _companions(path)) for path in paths]
    return sorted(files, key=lambda file: file.name)


def is_absent(source: Source, folder: DataFolder) -> bool:
    """Whether nothing at all is at its path. Unlike `list_files`, this is quick for any corpus."""
    path = folder.resolve(source.path)
    return not path.exists() and next(glob.iglob(str(path), recursive=True), None) is None  # noqa: PTH207


def _without_plain_twins(paths: list[Path]) -> list[Path]:
    """ParlaMint ships each sitting twice. The annotated file holds all that the plain one does."""
    twins = {path.with_name(path.name.replace(".ana.xml", ".xml")) for path in paths if ".ana.xml" in path.name}
    return [path for path in paths if path not in twins]


def _companions(path: Path) -> tuple[Path, ...]:
    if plain_name(path) != SITTING_TEXT:
        return ()
    return tuple(sorted(file for file in path.parent.iterdir() if plain_name(file) in SITTING_FILES[1:]))
