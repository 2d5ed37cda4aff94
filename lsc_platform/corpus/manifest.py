"""The files of a language's sources as they are at one moment."""

from dataclasses import dataclass
from pathlib import Path

from lsc_platform.corpus.sources import SourceFile, is_absent, list_files
from lsc_platform.files.digests import digest
from lsc_platform.store.watching import FileState, FileStates, file_states
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Source, Study

MANIFEST_COLUMNS = ("source", "file", "bytes", "digest")


@dataclass(frozen=True)
class Manifest:
    rows: list[tuple[int, str, int, str]]  # these hold no path, so that moving a corpus changes nothing
    states: FileStates


def fetching_advice(study: Study, source: Source) -> str | None:
    path = Path(source.path)
    is_offered = any(path.is_relative_to(each.path) or Path(each.path).is_relative_to(path) for each in study.downloads)
    return f"Get them with: lsc fetch {study.name}" if is_offered else None


def absent_data(study: Study, folder: DataFolder) -> str | None:
    """Which source has nothing at its path, and the remedy."""
    for source in (source for language in study.languages.values() for source in language.sources):
        if is_absent(source, folder):
            remedy = fetching_advice(study, source) or "Mend the path."
            return f"There are no files at {folder.resolve(source.path)}. {remedy}"
    return None


def take_manifest(study: Study, language: str, folder: DataFolder) -> Manifest:
    rows, states = [], dict[Path, FileState]()
    for number, source in enumerate(study.languages[language].sources):
        files = list_files(source, folder, fetching_advice(study, source))
        states |= file_states((path for file in files for path in file.paths), folder, source.path)
        if source.metadata:
            table = folder.resolve(source.metadata)
            files.append(SourceFile(table.name, table))
            states |= file_states([table], folder, source.metadata)
        for file in files:
            own = [states[path] for path in file.paths]
            rows.append((number, file.name, sum(state.size for state in own), digest([state.digest for state in own])))
    return Manifest(rows, states)
