"""Are planted dates found, is a genre's habit told from a change, and do a few labels teach a word's senses?

python -m benchmarks.follow_up dates|genres|search UN_GENERAL_DEBATE_FOLDER
python -m benchmarks.follow_up labels DWUG_FOLDER
"""

import os
import re
import sys
from collections import Counter
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
from lemminflect import getAllLemmas

from benchmarks.studies import FOLDER, run, work_folder
from benchmarks.timing import seconds_of
from lsc_platform.compute.arrays import unit_rows
from lsc_platform.compute.work import Work
from lsc_platform.compute.workers import Workers
from lsc_platform.contextual.checkpoints import find_checkpoint
from lsc_platform.contextual.geometry import SENSE
from lsc_platform.contextual.labelled import inventory_from
from lsc_platform.contextual.settling import settle
from lsc_platform.contextual.vectors import encode_usages
from lsc_platform.evaluation.dwug import read_dwug
from lsc_platform.study.schema import Contextual

PLANTING = int(os.environ.get("LSC_BENCHMARK_PLANTING", 2))  # the size of the sample was chosen on planting 1
SPEECHES_A_YEAR, PLANTED = 10, 30
PERIODS = ["1946-1984", "1985-2024"]


def speeches_of(folder, generator):
    years = sorted(path for path in Path(folder).iterdir() if path.name.isdecimal())
    drawn = [(int(year.name), generator.permutation(sorted(year.glob("*.txt")))[:SPEECHES_A_YEAR]) for year in years]
    rows = [(year, path.read_text(encoding="utf-8")) for year, paths in drawn for path in paths]
    return pl.DataFrame(rows, ["year", "text"], orient="row")


def pairs_of_nouns(speeches, generator):
    """Receivers, and the donors whose uses they take over. Each is only a noun, and is used in every decade."""
    decades = speeches.group_by(pl.col("year").clip(1950, 2019) // 10).agg(pl.col("text").str.join(" "))["text"]
    counts = [Counter(re.findall(r"\b[a-z]{4,}\b", text)) for text in decades]
    steady = [word for word in sorted(counts[0]) if all(25 <= each[word] <= 400 for each in counts)]
    nouns = generator.permutation([word for word in steady if getAllLemmas(word) == {"NOUN": (word,)}]).tolist()
    return dict(zip(nouns[:PLANTED], nouns[PLANTED : 2 * PLANTED], strict=True))


def taken_over(speeches, receiver, donor, condition):
    replaced = pl.col("text").str.replace_all(rf"\b{donor}\b", receiver)
    return speeches.with_columns(text=pl.when(condition).then(replaced).otherwise("text"))


def settings_for(name, speeches, targets):
    path = work_folder("follow_up") / f"{name}.parquet"
    speeches.write_parquet(path)
    languages = {"en": {"sources": [{"format": "table", "path": str(path)}]}}
    return {"periods": PERIODS, "languages": languages, "contextual": {"model": "sense", "targets": targets}}


def dates(folder):
    """From a year between 1956 and 2014 on, each receiver takes over its donor's uses."""
    generator = np.random.default_rng(PLANTING)
    speeches = speeches_of(folder, generator)
    pairs = pairs_of_nouns(speeches, generator)
    planted = pl.DataFrame({"word": list(pairs), "planted": generator.integers(1956, 2015, PLANTED)})
    shares = []
    for receiver, year in planted.iter_rows():
        later = speeches.filter(pl.col("year") >= year)["text"]
        own, taken = (later.str.count_matches(rf"\b{word}\b").sum() for word in (f"{receiver}s?", pairs[receiver]))
        shares.append(taken / (own + taken))
        speeches = taken_over(speeches, receiver, pairs[receiver], pl.col("year") >= year)
    planted = planted.with_columns(new_share=pl.Series(shares).round(2))
    points = run("dates", settings_for("dates", speeches, list(pairs)), "change_points")[0].table("change_points")
    strongest = planted.join(points.unique("word", keep="first"), on="word", how="left")
    is_near = (pl.col("year") - pl.col("planted")).abs() <= 3
    is_inside = pl.col("planted").is_between("year_low", "year_high")
    print(
        strongest.filter(~is_near.fill_null(False)).select(
            "word", "new_share", "planted", "year", "year_low", "year_high"
        )
    )
    near, inside, width = strongest.select(
        is_near.sum(), is_inside.sum(), (pl.col("year_high") - pl.col("year_low")).median()
    ).row(0)
    print(f"Of {PLANTED}: {near} within 3 years, and {inside} in their intervals (median width {width})")
    print(f"By any of the word's changes: {planted.join(points, on='word').filter(is_near)['word'].n_unique()}")
    shuffled = settings_for("dates-shuffled", speeches.with_columns(pl.col("year").shuffle(PLANTING)), list(pairs))
    points = run("dates-shuffled", shuffled, "change_points")[0].table("change_points")
    print(f"With the dates shuffled: {len(points)} changes")


def genres(folder):
    """Dates are shuffled, and a genre grows from a fifth to four fifths. Half of the receivers change in it alone."""
    generator = np.random.default_rng(PLANTING)
    speeches = speeches_of(folder, generator)
    pairs, is_late = pairs_of_nouns(speeches, generator), pl.col("year") >= int(PERIODS[1][:4])
    is_new = pl.Series(generator.random(len(speeches))) < pl.when(is_late).then(0.8).otherwise(0.2)
    speeches = speeches.with_columns(pl.col("year").shuffle(PLANTING))
    speeches = speeches.with_columns(genre=pl.when(is_new).then(pl.lit("new")).otherwise(pl.lit("old")))
    kinds = {"habits": list(pairs)[::2], "changes": list(pairs)[1::2]}
    for receiver, donor in pairs.items():
        speeches = taken_over(
            speeches, receiver, donor, is_late if receiver in kinds["changes"] else pl.col("genre") == "new"
        )
    settings = settings_for("genres", speeches, list(pairs)) | {"sgns": {"dimensions": 100}, "groups": {"by": "genre"}}
    run("genres", settings, "group_change")
    free = run("genres", settings, "confounds")[0]
    held = run("genres-held", settings | {"controls": {"within": "genre"}}, "ranked_change")[0]
    tables = {
        "by default": free.table("ranked_change"),
        "within genres": held.table("ranked_change"),
        "between genres": free.table("group_change"),
    }
    for name, table in tables.items():
        for (method,), passing in (
            table.filter(pl.col("q_value") < 0.05).sort("method").group_by("method", maintain_order=True)
        ):
            counts = {kind: passing["word"].is_in(words).sum() for kind, words in kinds.items()}
            print(f"Pass {name}, {method}: {counts} of {PLANTED // 2} each; {len(passing)} words in all")
    for kind, words in kinds.items():
        print(
            f"Said unasked of the {kind}:",
            Counter(free.table("confounds").filter(pl.col("word").is_in(words))["finding"]),
        )


def _taught(vectors, gold, labels, generator):
    """Accuracy on the other usages, that of guessing the commonest sense, and the mean over the senses.

    Senses of under ten usages get no label, and their usages should fit none.
    """
    senses = [sense for sense, count in Counter(gold).most_common() if count >= 10]
    if len(senses) < 2:
        return None
    truth = np.array([senses.index(sense) + 1 if sense in senses else 0 for sense in gold])
    chosen = np.concatenate([generator.permutation(np.flatnonzero(gold == sense))[:labels] for sense in senses])
    found = inventory_from(vectors[chosen], truth[chosen], 0, vectors, SENSE.label_reach).assign(vectors)[0]
    is_right, truth = np.delete(found == truth, chosen), np.delete(truth, chosen)
    balanced = np.mean([is_right[truth == number].mean() for number in range(1, len(senses) + 1)])
    return is_right.mean(), np.mean(truth == 1), balanced


def labels(folder):
    usages, generator = read_dwug(Path(folder), None).usages, np.random.default_rng(0)
    with Workers() as workers:
        work = Work(FOLDER, workers)
        vectors = unit_rows(
            encode_usages(usages, settle(find_checkpoint(Contextual(model="sense"), FOLDER), work), work).matrix()
        )
    words = usages.with_row_index("at").filter(pl.col("cluster") >= 0).partition_by("word")
    for count in (1, 3, 5):
        trials = [
            _taught(vectors[word["at"]], word["cluster"].to_numpy(), count, generator)
            for word in words
            for _ in range(20)
        ]
        scores = np.array([each for each in trials if each])
        print(
            f"{count} a sense, {len(scores) // 20} words: accuracy, commonest, balanced", scores.mean(axis=0).round(3)
        )


def search(folder):
    """Whole commands, with warm caches: the median of five runs."""
    languages = {
        "en": {"sources": [{"format": "text", "path": str(folder), "name_pattern": "{country}_{session}_{year}"}]}
    }
    results, _ = run("search", {"periods": PERIODS, "languages": languages}, "concordance")
    for query, pattern in (
        ("apartheid", "apartheid"),
        ("climate change", "climate change"),
        ("sustainab*", r"sustainab\w*"),
        ("peace", "peace"),
    ):
        commands = {
            "lsc search --json": [sys.executable, "-m", "lsc_platform", "search", "bench-search", query, "--json"],
            "grep -rwi": ["grep", "-rwi", pattern, folder],
            "grep -r": ["grep", "-r", pattern, folder],
        }
        times = {name: median(seconds_of(command) for _ in range(5)) for name, command in commands.items()}
        times["in Python"] = median(seconds_of(lambda query=query: results.search(query)) for _ in range(5))
        print(
            f"{query}, {len(results.search(query)):,} lines:",
            ", ".join(f"{name} {seconds:.2f} s" for name, seconds in times.items()),
        )


if __name__ == "__main__":
    {trial.__name__: trial for trial in (dates, genres, labels, search)}[sys.argv[1]](sys.argv[2])
