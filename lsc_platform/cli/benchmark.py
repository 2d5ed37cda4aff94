"""`lsc benchmark`."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from lsc_platform.cli.printing import print_table, say
from lsc_platform.compute.events import Working
from lsc_platform.compute.progress import shown_progress
from lsc_platform.compute.work import Work
from lsc_platform.compute.workers import Device, Workers
from lsc_platform.defs.planner import Planner
from lsc_platform.errors import UserError
from lsc_platform.files.digests import digest
from lsc_platform.store.artefacts import Node
from lsc_platform.store.runs import in_use
from lsc_platform.store.store import Store
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import SENSE, Contextual, Study

_SEMEVAL_LANGUAGES = {"eng": "en", "ger": "de", "lat": "la", "swe": "sv"}


def _print_frame(title: str, table: pl.DataFrame) -> None:
    print_table(title, [name.replace("_", " ") for name in table.columns], table.rows())


def benchmark_encoder(
    kind: str,
    path: Path,
    model: str,
    limit: int | None,
    as_json: bool,
    machine: tuple[int | None, str | None, Device],
) -> None:
    from lsc_platform.contextual.checkpoints import NAMED_MODELS, find_checkpoint
    from lsc_platform.contextual.settling import settle
    from lsc_platform.evaluation import encoder_benchmarks as benchmarks

    folder = DataFolder.locate()
    is_path = Path(model).exists() and model not in (SENSE, *NAMED_MODELS)
    settings = Contextual(model=str(Path(model).resolve()) if is_path else model)
    with in_use(Store(folder)), Workers(*machine) as workers, shown_progress() as show:
        work = Work(folder, workers, lambda progress: show(Working(Node(kind), progress)))
        checkpoint = settle(find_checkpoint(settings, folder), work)
        scores = (benchmarks.benchmark_dwug if kind == "dwug" else benchmarks.benchmark_wic)(
            path, checkpoint, work, limit
        )
    if as_json:
        print(json.dumps(scores | ({"model": model} if kind == "dwug" else {}), indent=2))
    elif kind == "wic":
        table = benchmarks.wic_table(scores).select("set", "threshold", "accuracy", "precision", "recall", "f1")
        _print_frame(f"{model} on MCL-WiC (different is the positive class)", table)
    else:
        _print_frame(
            f"{model} on {scores['words']} words: Spearman with graded change, 95% interval",
            benchmarks.dwug_table(scores),
        )
        print_table("Senses", ["", ""], [(name.replace("_", " "), value) for name, value in scores["senses"].items()])
        if scores["without_score"]:
            say(f"\nWithout a score: {', '.join(scores['without_score'])}")


def _semeval_study(path: Path, tune: bool) -> Study:
    """The preset's settings, on a folder as SemEval-2020 published it."""
    sources = []
    for period in ("corpus1", "corpus2"):
        if not (path / period).is_dir():
            raise UserError(
                f"{path}: no {period} folder. Name a SemEval-2020 folder with corpus1, corpus2, targets.txt and truth."
            )
        lemmas = path / period / "lemma"
        sources.append({"format": "lines", "path": str(lemmas if lemmas.is_dir() else path / period), "period": period})
    language = _SEMEVAL_LANGUAGES.get(path.name[-3:], "und")
    settings: dict[str, Any] = {
        "name": f"semeval-{language}-{digest(str(path))[:6]}",
        "periods": ["corpus1", "corpus2"],
        "languages": {language: {"sources": sources, "annotator": "source"}},
        "sgns": {},
        "controls": {"shuffles": 0},
        "gold": {"words": str(path)},
        "tuning": {} if tune else None,
    }
    return Study.model_validate(settings)


def benchmark_semeval(path: Path, tune: bool, as_json: bool, workers: int | None, cluster: str | None) -> None:
    from lsc_platform.defs.instance import run_now

    planner = Planner(_semeval_study(path, tune), DataFolder.locate())
    run_now(planner, "gold_evaluation", None, workers, cluster)
    if tune:
        run_now(planner, "sgns_tuning", None, workers, cluster)
    built = planner.latest()
    scores = built.table("gold_evaluation").drop("score")
    tables = {name: built.table("sgns_tuning", name) for name in ("tuning_extremes", "tuning_repeats") if tune}
    missing = scores["without_score"][0].split()
    if as_json:
        print(
            json.dumps(
                scores.row(0, named=True)
                | {"without_score": missing}
                | {name: table.to_dicts() for name, table in tables.items()},
                indent=2,
            )
        )
        return
    for title, table in {"SGNS against the gold scores": scores.drop("without_score"), **tables}.items():
        _print_frame(title.replace("_", " "), table)
    say(f"\nWithout a score: {', '.join(missing) or 'none'}\nResults: {planner.folder.results(planner.study.name)}")
