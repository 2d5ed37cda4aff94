"""Each heavy stage beside its peer, on the same real input and cores.

python -m benchmarks.speed [sgns annotation encoding every_word metrics study rerun]

Needs `lsc run demo`, `lsc run eltec` and `make peers`. Polish is included if raw/ELTeC-pol/level1 is there.
"""

import json
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import tomlkit

from benchmarks.studies import FOLDER, work_folder
from benchmarks.timing import lsc, measure
from lsc_platform.compute.arrays import unit_rows
from lsc_platform.contextual.sampling import screen_plan
from lsc_platform.contextual.usages import PeriodText
from lsc_platform.corpus.annotators.passages import passages
from lsc_platform.corpus.readers import READERS
from lsc_platform.defs.planner import Planner
from lsc_platform.lexicon.word_ids import WordIds
from lsc_platform.sgns.selection import Selection
from lsc_platform.sgns.text import training_text
from lsc_platform.study.schema import Source

PEERS = Path(__file__).parent / "peers"
PEER_PYTHON = Path(os.environ.get("LSC_PEERS", ".peers")) / "bin" / "python"
PIPELINES = {
    "eng": "en_core_web_sm",
    "fra": "fr_core_news_md",
    "spa": "es_core_news_md",
    "pol": "pl_core_news_md",
}


def contest(name, *arguments):
    measured = measure(sys.executable, "-m", "benchmarks.contestants", name, *arguments)
    return measured._replace(seconds=json.loads(measured.output))


def report(stage, ours, peer, note=""):
    cells = [
        stage,
        f"{ours.seconds:.2f}",
        f"{peer.seconds:.2f}",
        f"{peer.seconds / ours.seconds:.1f}x",
        f"{ours.peak_gb:.1f} / {peer.peak_gb:.1f}",
        note,
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def sgns():
    text = training_text(
        [Selection(WordIds(Planner.load("eltec", FOLDER).latest().of("fr").all("word_ids")[0].path))], 5, 1
    )
    words, path = (
        np.array(text.vocabulary["word"], dtype=object)[text.ids],
        work_folder("speed") / "sentences",
    )
    text.vocabulary.write_parquet(f"{path}.parquet")

    def every(length):
        return np.append(np.arange(0, len(words), length), len(words))

    for label, starts, settings in (
        ("300 dimensions, window 10", text.starts, {}),
        ("100 dimensions, window 2", text.starts, {"dimensions": 100, "window": 2}),
        ("sentences of 3 words", every(3), {}),
        ("sentences of 5,000 words", every(5_000), {}),
    ):
        np.savez(path, ids=text.ids, starts=starts)
        Path(f"{path}.txt").write_text(
            "".join(" ".join(each) + "\n" for each in np.split(words, starts[1:-1])), encoding="utf-8"
        )
        arguments = path, json.dumps(settings | {"epochs": 1})
        report(
            f"SGNS, {label}",
            contest("sgns_ours", *arguments),
            contest("sgns_peer", *arguments),
            f"{len(words):,} words",
        )


def annotation():
    work = work_folder("speed")
    for code, pipeline in PIPELINES.items():
        novels = sorted((FOLDER.root / "raw" / f"ELTeC-{code}" / "level1").glob("*.xml"))[::5]
        if not novels:
            continue
        texts = [document.text for path in novels for document in READERS["tei"](path, Source(format="tei", path=""))]
        sample = [passage.text for text in texts for passage in passages(text[20_000:][: 1_000_000 // len(texts)])]
        (work / "passages.json").write_text(json.dumps(sample))
        ours, peer = (
            contest(f"annotate_{side}", pipeline, work / "passages.json", work / f"{side}.json")
            for side in ("ours", "peer")
        )
        tokens = [json.loads((work / f"{side}.json").read_bytes()) for side in ("ours", "peer")]
        same = np.mean([first == second for first, second in zip(*tokens, strict=True)])
        report(f"Annotation, {pipeline}", ours, peer, f"{same:.2%} of {len(tokens[0]):,} tokens the same")


def encoding():
    """On a GPU if there is one. LSC_BENCHMARK_MODEL=FacebookAI/xlm-roberta-large gives XL-Lexeme's size."""
    base = os.environ.get("LSC_BENCHMARK_MODEL", "FacebookAI/xlm-roberta-base")
    work, peer_script = work_folder("speed"), PEERS / "wordtransformer_peer.py"
    model = work / Path(base).name
    if not model.exists():
        measure(PEER_PYTHON, peer_script, "make", base, model)
    text = next(iter(PeriodText.each(Planner.load("eltec", FOLDER).latest().of("fr")).values()))
    usages = text.background(int(os.environ.get("LSC_BENCHMARK_USAGES", 384)), seed=0).sample(
        fraction=1, shuffle=True, seed=0
    )
    (work / "usages.json").write_text(json.dumps(usages.select("sentence", "start", "end").rows()))
    peer = measure(PEER_PYTHON, peer_script, "encode", model, work / "usages.json", work / "peer.npz")
    theirs = np.load(work / "peer.npz")
    centre = theirs["vectors"].mean(axis=0)
    ours = contest("encode_ours", model, work / "usages.json", work / "ours.npy")
    cosines = (unit_rows(np.load(work / "ours.npy") - centre) * unit_rows(theirs["vectors"] - centre)).sum(axis=1)
    note = f"{len(usages) / ours.seconds:.0f} usages/s; "
    note += f"centred cosine {cosines.mean():.5f}, lowest {cosines.min():.5f}"
    report("Encoding", ours, peer._replace(seconds=float(theirs["seconds"])), note)


def every_word():
    """The screen's sample of one period of `demo`."""
    artefacts, path = Planner.load("demo", FOLDER).latest(), work_folder("speed") / "screen.parquet"
    period, text = next(iter(PeriodText.each(artefacts).items()))
    plan = screen_plan(artefacts.table("target_words")["word"], artefacts.by_period("frequencies")[period].table(), 20)
    usages = text.fetch(text.draw(plan, seed=0, by_sentence=True))
    usages.write_parquet(path)
    ours, peer = contest("every_word_ours", path), contest("every_word_peer", path, 320)
    report("Every word", ours, peer, f"{len(usages):,} usages, {len(usages) / ours.seconds:.0f} a second")


def metrics():
    report("APD and PRT, 13,000 lemmas", contest("metrics_ours"), contest("metrics_peer"))


def study():
    """From files to results in an empty data folder, start-up included. Ours also writes its report."""
    documents = Planner.load("eltec", FOLDER).latest().of("en").by_period("corpus")
    with TemporaryDirectory() as root:
        novels = Path(root, "raw")
        novels.mkdir()
        for item in documents.values():
            for name in item.table().filter(pl.col("characters").is_between(200_000, 900_000))["name"][:8]:
                shutil.copy(FOLDER.root / "raw" / "ELTeC-eng" / "level1" / name, novels)
        language = {"sources": [{"format": "tei", "path": "raw"}], "annotator": "en_core_web_sm"}
        settings = {
            "periods": list(documents),
            "languages": {"en": language},
            "sgns": {},
            "controls": {"shuffles": 0},
        }
        Path(root, "studies").mkdir()
        Path(root, "studies", "subset.toml").write_text(tomlkit.dumps(settings))
        ours = lsc("run", "subset", env=os.environ | {"LSC_DATA": root})
        peer = measure(sys.executable, PEERS / "thesis_script.py", novels, "en_core_web_sm")
        report("Whole study, 16 English novels", ours, peer)


def rerun():
    lsc("run", "eltec")
    again = lsc("run", "eltec")
    print(f"| eltec again, nothing changed | {again.seconds:.2f} | | | {again.peak_gb:.1f} | |")


if __name__ == "__main__":
    stages = {stage.__name__: stage for stage in (sgns, annotation, encoding, every_word, metrics, study, rerun)}
    print("| Stage | Ours (s) | Peer (s) | Ratio | Peak GB, ours / peer | |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or stages:
        stages[name]()
