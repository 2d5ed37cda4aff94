"""Plant changes in a corpus's tokens, and write the result as a corpus of its own."""

import numpy as np
import polars as pl

from benchmarks.studies import run, settings_of, work_folder
from lsc_platform.corpus.token_table import shard_paths

IS_NOUN, LEMMA = pl.col("pos") == "NOUN", pl.col("lemma").str.to_lowercase()
SEA_WORDS = ["ship", "sailor", "harbour", "anchor", "voyage", "mast", "tide", "cargo", "deck", "storm"]


def nouns_of(language, least, most):
    """ELTeC's nouns with so many uses in each period."""
    results, _ = run(f"eltec-{language}", settings_of("eltec", language), "frequencies")
    nouns = results.table("frequencies").filter(
        IS_NOUN, pl.col("count").is_between(least, most), pl.col("lemma").str.contains("^[a-z]+$")
    )
    return sorted(set(nouns.filter(pl.len().over("word") == 2)["lemma"]))


def replaced(tokens, replacements, generator, share=1.0):
    """A share of each noun's uses is taken over by its replacement."""
    chosen = IS_NOUN & LEMMA.is_in(list(replacements)) & pl.Series(generator.random(len(tokens)) < share)
    new = pl.when(chosen).then(LEMMA.replace(replacements))
    return tokens.with_columns(lemma=pl.coalesce(new, "lemma"), form=pl.coalesce(new, "form"))


def without(tokens, nouns, condition):
    """The nouns' uses that meet the condition count as another word. The text stays as it is."""
    gone = IS_NOUN & LEMMA.is_in(nouns) & condition
    return tokens.with_columns(lemma=pl.when(gone).then(LEMMA + "-other").otherwise("lemma"))


def at_sea(tokens, nouns, generator):
    """The nouns keep their phrases, but the other nouns of their sentences become words of seafaring."""
    is_target = IS_NOUN & LEMMA.is_in(nouns)
    is_beside = pl.any_horizontal(is_target.shift(step).fill_null(False) for step in range(-2, 3))
    chosen = IS_NOUN & is_target.any().over("document", "sentence") & ~is_beside
    new = pl.when(chosen).then(pl.Series(generator.choice(SEA_WORDS, len(tokens))))
    return tokens.with_columns(lemma=pl.coalesce(new, "lemma"), form=pl.coalesce(new, "form"))


def _write_vertical(tokens, year, path):
    def opening(condition, tag):
        return pl.when(condition.fill_null(True)).then(pl.lit(tag)).otherwise(pl.lit(""))

    lines = pl.concat_str(
        opening(pl.col("sentence").diff() != 0, "<s>\n"),
        opening(pl.col("start") == pl.col("end").shift(), "<g/>\n"),
        pl.concat_str("form", "lemma", "pos", separator="\t"),
    )
    path.write_text("\n".join([f'<doc year="{year}">', *tokens.select(lines).to_series()]) + "\n", encoding="utf-8")


def planted_study(name, language, plant, novels=None):
    """ELTeC's settings, on a copy of it whose later novels went through `plant`.

    With `novels`, that many are drawn and dealt to the two periods at random, so that nothing else has changed.
    """
    settings = settings_of("eltec", language)
    _, artefacts = run(f"eltec-{language}", settings, "tokens")
    documents, folder = artefacts.table("corpus"), work_folder(f"controls/{name}")
    periods = [period for period, item in artefacts.by_period("corpus").items() for _ in range(len(item.table()))]
    years = documents["year"].to_numpy()
    dated = dict(zip(zip(periods, documents["document"], strict=True), years, strict=True))
    if novels:
        keys, drawn = list(dated), np.random.default_rng(0).permutation(len(dated))[:novels]
        dated = {keys[place]: (years.min(), years.max())[number % 2] for number, place in enumerate(drawn)}
    later = int(settings["periods"][-1][:4])
    for period, item in artefacts.by_period("tokens").items():
        for shard in shard_paths(item.path):
            for (document,), tokens in pl.read_parquet(shard).group_by("document", maintain_order=True):
                if year := dated.get((period, document)):
                    _write_vertical(
                        plant(tokens) if year >= later else tokens, year, folder / f"{period}-{document}.vrt"
                    )
    settings["languages"][language] = {"sources": [{"format": "vertical", "path": str(folder)}], "annotator": "source"}
    return settings
