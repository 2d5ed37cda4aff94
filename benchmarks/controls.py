"""Do the controls stay quiet when nothing changed, and find what was planted?

python -m benchmarks.controls    (needs `lsc fetch eltec`)
"""

import numpy as np
import polars as pl

from benchmarks.studies import run, settings_of, work_folder
from lsc_platform.corpus.token_table import shard_paths

PLANTED = 50
CONTEXTUAL_SAMPLE = 25
SEED = 0
PLANTINGS = (0, 1)


def share_passing(ranked):
    passing = (ranked["q_value"] < 0.05).sum()
    return f"{passing} of {len(ranked):,} ({passing / len(ranked):.2%})"


def shuffled_dates(preset, contextual):
    """The same files, with their dates dealt out again at random."""
    settings = settings_of(preset, "en")
    _, artefacts = run(preset, settings, "corpus")
    documents = artefacts.table("corpus").select(file="name", date="year")
    table = work_folder("controls") / f"{preset}-dates.csv"
    documents.with_columns(pl.col("date").shuffle(SEED)).write_csv(table)
    (source,) = settings["languages"]["en"]["sources"]
    # Files without a row would keep a date of their own, so only those with one are let in.
    source = {
        "format": source["format"],
        "path": source["path"],
        "metadata": str(table),
        "where": {"file": documents["file"].to_list()},
    }
    settings["languages"]["en"]["sources"] = [source]
    results, _ = run(f"{preset}-shuffled", settings | {"contextual": contextual}, "ranked_change")
    for (method,), ranked in results.table("ranked_change").group_by("method", maintain_order=True):
        print(f"{preset}, dates shuffled, {method}: {share_passing(ranked)} have q < 0.05")
    results, _ = run(f"{preset}-shuffled", settings | {"contextual": contextual}, "senses")
    changes = results.table("sense_change").with_columns(q_value=pl.min_horizontal("q_value", "breadth_q_value"))
    print(f"{preset}, dates shuffled: {share_passing(changes)} get a label for their senses or their breadth")


def choose_nouns(frequencies, generator):
    """Receivers, donors, words to thin out and untouched ones: nouns with 100 to 1,000 uses in each period."""
    nouns = frequencies.filter(
        pl.col("pos") == "NOUN",
        pl.col("count").is_between(100, 1_000),
        pl.col("lemma").str.contains("^[a-z]+$"),
    )
    lemmas = sorted(set(nouns.filter(pl.len().over("word") == 2)["lemma"]))
    return generator.permutation(lemmas)[: 4 * PLANTED].reshape(4, -1).tolist()


def plant(tokens, receivers, donors, thinned, generator):
    """Each donor becomes its receiver, and three quarters of each thinned word's uses become another word."""
    is_noun, lemma = pl.col("pos") == "NOUN", pl.col("lemma").str.to_lowercase()
    merged, cut = (
        is_noun & lemma.is_in(donors),
        is_noun & lemma.is_in(thinned) & pl.Series(generator.random(len(tokens)) < 0.75),
    )
    new = pl.when(merged).then(lemma.replace(donors, receivers)).when(cut).then(lemma + "-other")
    return tokens.with_columns(lemma=pl.coalesce(new, "lemma"), form=pl.when(merged).then(new).otherwise("form"))


def write_vertical(tokens, years, path):
    def opening(condition, tag):
        return pl.when(condition.fill_null(True)).then(tag).otherwise(pl.lit(""))

    year = pl.col("document").replace_strict(dict(enumerate(years)), return_dtype=pl.Int64)
    lines = pl.concat_str(
        opening(pl.col("document").diff() != 0, pl.format('<doc year="{}">\n', year)),
        opening(pl.col("sentence").diff() != 0, pl.lit("<s>\n")),
        opening(pl.col("start") == pl.col("end").shift(), pl.lit("<g/>\n")),
        pl.concat_str("form", "lemma", "pos", separator="\t"),
    )
    path.write_text("\n".join(tokens.select(lines).to_series()) + "\n", encoding="utf-8")


def planted_changes(seed):
    print(f"Planting {seed}")
    generator = np.random.default_rng(seed)
    settings = settings_of("eltec", "en")
    results, artefacts = run("eltec", settings, "frequencies")
    receivers, donors, thinned, untouched = choose_nouns(results.table("frequencies"), generator)
    folder, generator = work_folder(f"controls/planted-{seed}"), np.random.default_rng(seed)
    for period, item in artefacts.by_period("tokens").items():
        years = artefacts.by_period("corpus")[period].table()["year"]
        for shard in shard_paths(item.path):
            tokens = pl.read_parquet(shard)
            changed = (
                plant(tokens, receivers, donors, thinned, generator) if period == settings["periods"][-1] else tokens
            )
            write_vertical(changed, years, folder / f"{period}-{shard.stem}.vrt")
    groups = {
        name: [f"{lemma}_noun" for lemma in lemmas]
        for name, lemmas in {"planted": receivers, "thinned": thinned, "untouched": untouched}.items()
    }
    settings["languages"]["en"] = {
        "sources": [{"format": "vertical", "path": str(folder)}],
        "annotator": "source",
    }
    settings["contextual"] = {
        "model": "light",
        "targets": [word for words in groups.values() for word in words[:CONTEXTUAL_SAMPLE]],
    }
    results, _ = run(f"planted-{seed}", settings, "ranked_change")
    ranked = results.table("ranked_change")
    for method, top in (("sgns", 100), ("contextual", CONTEXTUAL_SAMPLE)):
        own = ranked.filter(method=method).sort("score", descending=True)
        planted = pl.col("word").is_in(groups["planted"])
        print(
            f"{method}: {len(own.filter(planted, pl.col('rank') <= top))} planted words "
            f"in the default top {top} of {len(own):,}, "
            f"{len(own.head(top).filter(planted))} with flagged words left in"
        )
        for name, words in groups.items():
            print(f"{method}: {share_passing(own.filter(pl.col('word').is_in(words)))} {name} words have q < 0.05")
        others = own.filter(~pl.col("word").is_in(groups["planted"] + groups["thinned"]))
        print(f"{method}: {share_passing(others)} of all other words have q < 0.05")
        alike = others.filter(pl.min_horizontal("count_from", "count_to") >= 100, pl.col("word").str.ends_with("_noun"))
        common = own.filter(pl.min_horizontal("count_from", "count_to") >= 100)
        print(f"{method}: {share_passing(alike)} of other nouns with 100 or more uses have q < 0.05")
        print(
            f"{method}: {len(common.filter(~pl.col('set_apart')).head(top).filter(planted))} planted words in the "
            f"default top {top} of the {len(common):,} with 100 or more uses"
        )
    raw = (
        results.table("sgns_change").join(ranked.filter(method="sgns"), on="word", how="semi").sort("cosine_similarity")
    )
    print(f"raw cosine: {raw.head(100)['word'].is_in(groups['planted']).sum()} planted words in the top 100")


if __name__ == "__main__":
    shuffled_dates("eltec", {"model": "light", "skip_most_frequent": 1_000, "max_words": 200})
    shuffled_dates("demo", {"model": "light", "skip_most_frequent": 300, "max_words": 200})
    for planting in PLANTINGS:
        planted_changes(planting)
