"""Does the Numba trainer agree with gensim as well as gensim agrees with itself?

python -m benchmarks.trainers STUDY LANGUAGE [SEEDS]    (a study with [gold] words is scored on them too)
"""

import sys
from functools import partial
from itertools import combinations

import numpy as np
import polars as pl
from scipy.stats import spearmanr

from benchmarks.studies import FOLDER
from lsc_platform.api import run_study
from lsc_platform.compute.workers import Workers
from lsc_platform.defs.planner import Planner
from lsc_platform.evaluation.gold_words import evaluate, read_gold, with_study_words
from lsc_platform.lexicon.word_ids import WordIds
from lsc_platform.sgns.alignment import align
from lsc_platform.sgns.change import cosine_change
from lsc_platform.sgns.selection import Selection
from lsc_platform.sgns.training import train

MIN_COUNT = 100


def cosines(sources, settings, seed):
    models = {
        str(number): train([Selection(source)], settings, 10 * seed + number) for number, source in enumerate(sources)
    }
    return cosine_change(align(models)).sort("word")


def main(name, language, seeds="2"):
    for asset in ("word_ids", "lemma_lists"):
        run_study(name, until=asset)
    planner = Planner.load(name, FOLDER)
    own, study = planner.latest().of(language), planner.study
    first, *_, last = (WordIds(item.path) for item in own.all("word_ids"))
    runs = [trainer for trainer in ("gensim", "numba") for _ in range(int(seeds))]
    with Workers() as workers:
        calls = [
            partial(cosines, [first, last], study.sgns.model_copy(update={"trainer": trainer}), seed)
            for seed, trainer in enumerate(runs)
        ]
        tables = workers.map("", calls)
    frequent = [
        table.filter(pl.min_horizontal("count_from", "count_to") >= MIN_COUNT)["cosine_similarity"] for table in tables
    ]
    for trainer, table, values in zip(runs, tables, frequent, strict=True):
        line = f"{trainer}: mean cosine {table['cosine_similarity'].mean():.4f}"
        line += f", and {values.mean():.4f} for the {len(values):,} frequent words"
        if study.gold.words:
            gold = with_study_words(read_gold(FOLDER.resolve(study.gold.words)), own.table("lemma_lists"))
            scores = table.select("word", score=1 - pl.col("cosine_similarity"), q_value=pl.lit(None, pl.Float64))
            line += f", gold Spearman {evaluate(gold, scores)['spearman']:.3f}"
        print(line)
    agreements = {}
    for (one, first_values), (other, second_values) in combinations(zip(runs, frequent, strict=True), 2):
        agreements.setdefault(f"{one} with {other}", []).append(spearmanr(first_values, second_values).statistic)
    for pair, values in agreements.items():
        print(f"{pair}: Spearman {np.mean(values):.3f} on the frequent words")


if __name__ == "__main__":
    main(*sys.argv[1:])
