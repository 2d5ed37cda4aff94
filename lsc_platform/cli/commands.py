"""Every command, with its arguments and help."""

import io
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from lsc_platform.cli import asking, sharing
from lsc_platform.cli.options import ClusterOption, DeviceOption, StudyName, WorkersOption
from lsc_platform.files.faults import as_user_error
from lsc_platform.study.folder import DataFolder

app = typer.Typer(
    help="Which words changed meaning, how, and is it real? Start with: lsc run demo\n\nThe data folder is "
    "./data, or LSC_DATA.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def run(
    study: StudyName,
    until: Annotated[str | None, typer.Option(metavar="ASSET", help="Build only this asset and its inputs.")] = None,
    device: DeviceOption = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
) -> None:
    """Compute what is not current, and print the most changed words."""
    from lsc_platform.compute.processes import collect_garbage_seldom

    collect_garbage_seldom()
    from lsc_platform.cli.summary import print_summary
    from lsc_platform.defs.instance import run_now
    from lsc_platform.defs.planner import Planner

    planner = Planner.load(study, DataFolder.locate())
    try:
        run_now(planner, until, device, workers, cluster)
    except KeyboardInterrupt:
        print("Stopped. Finished work is kept; the same command resumes.", file=sys.stderr)
        raise
    print_summary(planner, until)


@app.command()
def ui(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port on 127.0.0.1.")] = 3000,
    definitions: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, resolve_path=True, help="A Python file whose `defs` adds to ours."),
    ] = None,
) -> None:
    """Open Dagster: lineage, materialising, checks and schedules."""
    from lsc_platform.defs.ui import serve_ui

    serve_ui(DataFolder.locate(), port, definitions)


@app.command()
def new(
    name: str,
    path: Annotated[Path | None, typer.Argument(help="A folder or table of dated texts.")] = None,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="PRESET", help="Copy this study. A corpus's path works here too."),
    ] = None,
    language: Annotated[str | None, typer.Option(help="The corpus's language code. Default: detected.")] = None,
    source_format: Annotated[
        str | None, typer.Option("--format", help="The corpus's format. Default: by its files.")
    ] = None,
    metadata: Annotated[Path | None, typer.Option(help="A table that dates the files.")] = None,
    join_on: Annotated[
        str | None, typer.Option(help="That table's columns to join on. Default: the file's name.")
    ] = None,
    name_pattern: Annotated[
        str | None, typer.Option(help='Metadata in file names: "{country}_{session}_{year}".')
    ] = None,
    date_column: Annotated[str | None, typer.Option(help="Default: date, or year.")] = None,
    date_from: Annotated[
        str | None, typer.Option(help="Date by the document, name or folder alone, where they disagree.")
    ] = None,
    text_column: Annotated[str | None, typer.Option(help="Default: text.")] = None,
    columns: Annotated[
        str | None, typer.Option(help="Of vertical text. Default: its header's, or word,lemma,pos.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Default: utf-8.")] = None,
) -> None:
    """Write a study file for your corpus, and show its documents and words by decade."""
    from lsc_platform.cli.new_study import create_study

    given = {
        "format": source_format,
        "name_pattern": name_pattern,
        "join_on": join_on and join_on.split(","),
        "date_column": date_column,
        "date_from": date_from,
        "text_column": text_column,
        "encoding": encoding,
        "columns": columns and columns.split(","),
    }
    create_study(
        DataFolder.locate(),
        name,
        path,
        start,
        language,
        metadata,
        {key: value for key, value in given.items() if value},
    )


@app.command()
def fetch(study: StudyName) -> None:
    """Download a study's corpora and spaCy pipelines, unless they are there."""
    from lsc_platform.corpus import fetching
    from lsc_platform.study.loading import load_study

    folder = DataFolder.locate()
    for step in fetching.fetch(load_study(study, folder), folder):
        print(step, flush=True)
    print(f"Nothing more to fetch. Next: lsc run {study}")


@app.command()
def status(
    study: Annotated[str | None, typer.Argument(help="Show this study's assets one by one.")] = None,
) -> None:
    """Show what is current, stale, missing or failed."""
    from lsc_platform.cli.status import print_assets, print_studies

    if study:
        print_assets(study, DataFolder.locate())
    else:
        print_studies(DataFolder.locate())


app.command()(asking.word)
app.command()(asking.search)
app.command()(asking.show)
app.command()(sharing.explore)
app.command()(sharing.export)
app.command()(sharing.verify)


@app.command()
def benchmark(
    kind: Annotated[Literal["dwug", "wic", "semeval"], typer.Argument(help="The gold data's format.")],
    path: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Its folder, as published.")],
    model: Annotated[
        str, typer.Option(help="dwug, wic: sense, xl-lexeme, light, a hub name or a folder.")
    ] = "xl-lexeme",
    limit: Annotated[
        int | None,
        typer.Option(min=2, help="dwug: usages for each word and period. wic: pairs for each file."),
    ] = None,
    tune: Annotated[bool, typer.Option("--tune", help="semeval: also try the 48 SGNS settings.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    device: DeviceOption = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
) -> None:
    """Score an encoder (dwug, wic) or SGNS (semeval) against gold data."""
    from lsc_platform.cli.benchmark import benchmark_encoder, benchmark_semeval

    if kind == "semeval":
        benchmark_semeval(path.resolve(), tune, as_json, workers, cluster)
    else:
        benchmark_encoder(kind, path, model, limit, as_json, (workers, cluster, device or "auto"))


@app.command()
def train_encoder(
    path: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The folder of sense-tagged data.")],
    out: Annotated[Path, typer.Argument(help="The .safetensors file to write.")],
    base: Annotated[str, typer.Option(help="The hub name or folder of the model to adapt.")] = (
        "FacebookAI/xlm-roberta-base"
    ),
    layers: Annotated[int, typer.Option(min=1, help="How many of its layers to keep.")] = 10,
    steps: Annotated[int, typer.Option(min=1, help="Each reads about 55 usages.")] = 2_400,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    device: DeviceOption = None,
    workers: WorkersOption = None,
) -> None:
    """Train a sense encoder. The defaults are those of the one that is shipped."""
    from lsc_platform.cli import train_encoder as training
    from lsc_platform.compute.workers import Workers
    from lsc_platform.contextual.sense.weights import Base

    training.train_encoder(path, out, Base(base, layers), steps, seed, Workers(workers, None, device or "auto"))


@app.command()
def clean(
    everything: Annotated[
        bool, typer.Option("--all", help="Also free annotation, vectors and models that no study uses now.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say how much would be freed.")] = False,
) -> None:
    """Free superseded artefacts and caches. Your files and results stay."""
    from lsc_platform.cli.clean import clean_store

    clean_store(DataFolder.locate(), everything, dry_run)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every terminal has every letter of a corpus
    try:
        app()
    except Exception as error:
        if explained := as_user_error(error):
            sys.exit(f"Error: {explained}")
        raise
