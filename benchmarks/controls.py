"""Do the controls stay quiet when nothing changed, find what was planted, and say what moved?

python -m benchmarks.controls [planted shuffled shuffled_demo exchanged kinds]    (needs `lsc fetch eltec`)
"""

import os
import sys

import numpy as np
import polars as pl

from benchmarks.planting import LEMMA, at_sea, nouns_of, planted_study, replaced, without
from benchmarks.studies import run, settings_of, work_folder

PLANTED, OF_EACH_KIND = 50, 15
PLANTING = int(os.environ.get("LSC_BENCHMARK_PLANTING", 3))  # settings were chosen on plantings 0 to 2


def share_passing(ranked):
    passing = (ranked["q_value"] < 0.05).sum()
    return f"{passing} of {len(ranked):,} ({passing / len(ranked):.2%})"


def among(ranked, nouns):
    return ranked.filter(pl.col("word").is_in([f"{lemma}_noun" for lemma in nouns]))


def _with_dates_shuffled(name, settings):
    """The same files, with their dates dealt out again at random."""
    documents = run(name, settings, "corpus")[1].table("corpus").select(file="name", date="year")
    table = work_folder("controls") / f"{name}-dates.csv"
    documents.with_columns(pl.col("date").shuffle(0)).write_csv(table)
    (source,) = settings["languages"]["en"]["sources"]
    # Files without a row would keep a date of their own, so only those with one are let in.
    only_listed = {"metadata": str(table), "where": {"file": documents["file"].to_list()}}
    settings["languages"]["en"]["sources"] = [{"format": source["format"], "path": source["path"], **only_listed}]
    settings["languages"]["en"].pop("author_column", None)
    return settings


def _english_planting():
    """In the later period, receivers take over donors' uses, and thinned nouns keep a quarter of their own."""
    generator, nouns = np.random.default_rng(PLANTING), nouns_of("en", 100, 1_000)
    receivers, donors, thinned, *_ = np.split(generator.permutation(nouns), PLANTED * np.arange(1, 4))
    receivers, donors, thinned = receivers.tolist(), donors.tolist(), thinned.tolist()

    def plant(tokens):
        merged = replaced(tokens, dict(zip(donors, receivers, strict=True)), generator)
        return without(merged, thinned, pl.Series(generator.random(len(tokens)) < 0.75))

    groups = {"planted": receivers, "thinned": thinned, "untouched": set(nouns) - {*receivers, *donors, *thinned}}
    return planted_study(f"planted-{PLANTING}", "en", plant), groups


def planted():
    settings, groups = _english_planting()
    results, _ = run(f"planted-{PLANTING}", settings, "ranked_change")
    for (method,), ranked in results.table("ranked_change").group_by("method", maintain_order=True):
        leading = among(ranked, groups["planted"]).filter(pl.col("rank") <= 100)
        print(f"{method}: {len(leading)} planted words in the top 100 of {len(ranked):,}")
        for group, lemmas in groups.items():
            print(f"{method}: {share_passing(among(ranked, lemmas))} {group} nouns have q < 0.05")


def _count_false_alarms(name, settings):
    results, _ = run(f"{name}-shuffled", _with_dates_shuffled(name, settings), "ranked_change")
    for (method,), ranked in results.table("ranked_change").group_by("method", maintain_order=True):
        print(f"{name}, dates shuffled, {method}: {share_passing(ranked)} have q < 0.05")
    changes = results.table("sense_change").with_columns(q_value=pl.min_horizontal("q_value", "breadth_q_value"))
    print(f"{name}, dates shuffled: {share_passing(changes)} get a label for their senses or their breadth")


def shuffled_demo():
    _count_false_alarms("demo-en", settings_of("demo", "en"))


def shuffled():
    """The corpus of `planted`, so most of its sentences are encoded already."""
    _count_false_alarms(f"planted-{PLANTING}", _english_planting()[0])


def exchanged():
    """In 40 French novels with shuffled dates, two nouns swap two thirds of their later uses."""
    generator = np.random.default_rng(PLANTING)
    first, second = generator.choice(nouns_of("fr", 300, 1_000), 2, replace=False).tolist()

    def plant(tokens):
        return replaced(tokens, {first: second, second: first}, generator, share=2 / 3)

    name = f"exchanged-{PLANTING}"
    ranked = run(name, planted_study(name, "fr", plant, novels=40), "ranked_change")[0].table("ranked_change")
    print(among(ranked, [first, second]).select("method", "word", "rank", "q_value", "count_from", "count_to"))
    print(f"In all, {share_passing(ranked.filter(method='consensus'))} words have q < 0.05")


def kinds():
    """In 40 English novels with shuffled dates, nouns gain a sense, keep only their plural, or go to sea."""
    generator, nouns = np.random.default_rng(PLANTING), nouns_of("en", 300, 1_500)
    forms = run("eltec-en", settings_of("eltec", "en"), "frequencies")[1].table("frequencies", "forms")
    shares = (
        forms.group_by("word", "form").agg(pl.sum("count")).with_columns(pl.col("count") / pl.sum("count").over("word"))
    )
    plurals = set(shares.filter(pl.col("count").is_between(0.2, 0.45))["form"])
    countable = generator.permutation([noun for noun in nouns if f"{noun}s" in plurals])[:OF_EACH_KIND].tolist()
    others = generator.permutation([noun for noun in nouns if noun not in countable])
    receivers, donors, seafaring = others[: 3 * OF_EACH_KIND].reshape(3, -1).tolist()

    def plant(tokens):
        changed = at_sea(replaced(tokens, dict(zip(donors, receivers, strict=True)), generator), seafaring, generator)
        return without(changed, countable, pl.col("form").str.to_lowercase() == LEMMA)

    name, groups = f"kinds-{PLANTING}", {"senses": receivers, "grammar": countable, "topics": seafaring}
    settings = planted_study(name, "en", plant, novels=40)
    settings["contextual"]["targets"] = [f"{noun}_noun" for group in groups.values() for noun in group]
    headline = run(name, settings, "ranked_change")[0].table("ranked_change").filter(method="consensus")
    for kind, lemmas in groups.items():
        said = among(headline, lemmas)["moved"].fill_null("nothing").value_counts(sort=True)
        print(f"Planted in {kind}: {dict(said.rows())}")


if __name__ == "__main__":
    trials = {trial.__name__: trial for trial in (planted, shuffled, shuffled_demo, exchanged, kinds)}
    for trial in sys.argv[1:] or trials:
        trials[trial]()
