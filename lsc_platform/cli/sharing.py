"""The commands that open a study's results to others, and to correction, with their arguments and help."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from lsc_platform.cli.options import ClusterOption, DeviceOption, StudyName, WorkersOption
from lsc_platform.study.folder import DataFolder


def explore(
    study: StudyName,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="On 127.0.0.1. Default: 3001, or a free one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open it in your browser, if run from a terminal.")] = True,
) -> None:
    """Serve the report live: every sentence, any word, and corrections by hand."""
    from lsc_platform.explorer import serving

    serving.explore(study, DataFolder.locate(), port, browser and sys.stdout.isatty())


def export(
    study: StudyName,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Default: a new zip file in the data folder's exports/.")
    ] = None,
) -> None:
    """Pack a study for a paper: settings, annotations, versions, checksums, tables, figures and BibTeX."""
    from lsc_platform.archive.exporting import export_study

    path = export_study(study, DataFolder.locate(), out)
    print("It holds no corpus, but its tables and report quote sentences. To check it: lsc verify ARCHIVE")
    print(path)


def verify(
    archive: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A file that lsc export wrote.")],
    corpus: Annotated[
        list[Path] | None,
        typer.Option(resolve_path=True, help="Where the corpus is, if it has moved. Once for each source."),
    ] = None,
    device: DeviceOption = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
) -> None:
    """Recompute an archive's study from the corpus, and say what differs. Exits with 1 if a file or a result does."""
    from lsc_platform.archive.verifying import Verification
    from lsc_platform.cli.printing import print_table, say

    verification = Verification.open(archive, DataFolder.locate(), corpus or [])
    causes = verification.differences_in_inputs()
    print_table("Not as it was", ["what", "how"], causes)
    say(f"\nRecomputing in {verification.folder.root}")
    tables = verification.recompute(device, workers, cluster)
    differing = [(name, how) for name, how in tables.items() if how]
    print_table("Tables that differ", ["table", "how"], differing)
    say(f"\n{len(tables) - len(differing)} of {len(tables)} tables are the same.", "bold")
    if differing or any(what in ("archive", "corpus") for what, _ in causes):
        raise typer.Exit(1)
