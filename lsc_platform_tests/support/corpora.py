"""Made-up corpora in which we know what changed, and a data folder to run them in."""

import os
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import dagster as dg
import numpy as np
import polars as pl
import tomlkit

from lsc_platform.compute.events import Built
from lsc_platform.compute.workers import Workers
from lsc_platform.contextual.settling import settle_study
from lsc_platform.defs.building import reuse_or_build
from lsc_platform.defs.driver import Driver
from lsc_platform.defs.driver.refreshing import prepare
from lsc_platform.defs.metadata import describe
from lsc_platform.defs.planner import Planner
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.folder import DataFolder

TOPICS = [
    "river water boat fish bridge shore stream flood island harbour",
    "money price market trade profit merchant wage debt coin loan",
    "horse field farm harvest barn plough cattle wheat meadow orchard",
    "king army battle sword castle soldier enemy victory throne banner",
    "song music dance piano violin concert melody choir drum flute",
    "bread butter kitchen dinner soup cheese oven sugar supper salt",
]
TOPIC_WORDS = [topic.split() for topic in TOPICS]
PLANTED = "bank"  # a word of the first topic before 1900, and of the second after
GUESTS = ["habit", "slogan", "newcomer"]  # words of no topic, which a test puts where it likes
LINKS = ["of the", "and the", "with the", "in the", "from the", "was the"]
PERIODS = ["1800-1899", "1900-1999"]
MARKUP = "<img src=x onerror=alert(1)></script><b>bold</b>"
SMALL_SGNS = {"dimensions": 8, "window": 6, "epochs": 20, "sample": 0}


def made_up_text(year, seed, sentences=60):
    generator = np.random.default_rng([year, seed])
    lines = []
    for topic in generator.integers(len(TOPICS), size=sentences):
        words = list(generator.choice(TOPIC_WORDS[topic], 4, replace=False))
        if topic == int(year >= 1900) and generator.random() < 0.6:
            words[generator.integers(4)] = PLANTED
        links = generator.choice(LINKS, 3)
        lines.append(f"The {words[0]} {links[0]} {words[1]} {links[1]} {words[2]} {links[2]} {words[3]}.")
    return " ".join(lines)


def sentence_about(topic, generator, word=None):
    words = list(generator.choice(TOPIC_WORDS[topic], 4, replace=False))
    if word:
        words[generator.integers(4)] = word
    links = generator.choice(LINKS, 3)
    return f"The {words[0]} {links[0]} {words[1]} {links[1]} {words[2]} {links[2]} {words[3]}."


def text_with(topics, seed, filler=36, each=4):
    """Sentences on any topic, and `each` for every word of `topics` on its own."""
    generator = np.random.default_rng(seed)
    lines = [sentence_about(topic, generator) for topic in generator.integers(len(TOPICS), size=filler)]
    lines += [sentence_about(topic, generator, word) for word, topic in topics.items() for _ in range(each)]
    return " ".join(generator.permutation(lines))


@dataclass
class Site:
    """A data folder. `run` records in a Dagster instance in memory, `lsc` in the one on disk, and `build` in none."""

    root: Path
    workers: Workers

    @cached_property
    def instance(self):
        return dg.DagsterInstance.ephemeral()

    @property
    def folder(self):
        return DataFolder.locate(self.root)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def add_texts(self, language="en", years=(*range(1850, 1860), *range(1950, 1960)), sentences=60):
        for year in years:
            self.write(f"raw/{language}/{year}.txt", made_up_text(year, sum(language.encode()), sentences))

    def study(self, name="study", codes=("en",), **settings):
        languages = {code: {"sources": [{"format": "text", "path": f"raw/{code}"}]} for code in codes}
        self.write(f"studies/{name}.toml", tomlkit.dumps({"periods": PERIODS, "languages": languages} | settings))

    def planner(self, name="study"):
        return Planner.load(name, self.folder)

    def run(self, until=None, name="study", listener=None):
        """The artefacts that had to be built, by their node's name."""
        planner, built = self.planner(name), []

        def hear(event):
            if isinstance(event, Built):
                built.append(event.node)
            if listener:
                listener(event)

        Driver(planner, self.instance, self.workers, hear).refresh(planner.lineage.targets(until))
        return {str(node): planner.store.latest(name, node) for node in built}

    def build(self, until, name="study"):
        """As `run`, for a test of what the assets compute. Dagster's records would take most of its time."""
        planner, built = self.planner(name), {}
        store, nodes = planner.store, planner.lineage.with_upstream(planner.lineage.targets(until))
        prepare(planner, nodes, lambda: settle_study(planner.study, self.folder, self.workers, lambda event: None))
        for node in nodes:
            inputs = Artefacts(tuple(store.require_latest(name, each) for each in planner.lineage.upstream(node)))
            artefact, is_new = reuse_or_build(planner, node, inputs, self.workers, lambda progress: None)
            store.make_latest(name, artefact)
            if is_new:
                built[str(node)] = artefact
        planner.publish()
        return built

    def latest(self, name="study"):
        return {str(item.node): item for item in self.planner(name).latest()}

    def result(self, table, name="study"):
        return pl.read_parquet(self.folder.results(name) / f"{table}.parquet")

    def versions(self, name="study"):
        return {item.node: item.record.version for item in self.planner(name).latest()}

    def assert_columns_are_described(self):
        for artefact in self.planner().latest():
            if schema := describe(artefact).get("dagster/column_schema"):
                assert [column.name for column in schema.columns if not column.description] == [], artefact.node

    @property
    def environment(self):
        # A second worker takes longer to start than these corpora take to run.
        return os.environ | {"LSC_DATA": str(self.root), "COLUMNS": "160", "LSC_WORKERS": "1"}

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "lsc_platform", *map(str, arguments)]
        return subprocess.Popen(
            command, env=self.environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
        )

    def lsc(self, *arguments, succeeds=True, **options):
        process = self.start(*arguments, **options)
        output, _ = process.communicate(timeout=300)
        assert (process.returncode == 0) == succeeds, output
        assert "Traceback" not in output
        return output
