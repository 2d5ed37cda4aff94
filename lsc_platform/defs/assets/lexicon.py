"""Count the token table, and list its words."""

from functools import partial

import polars as pl

from lsc_platform.corpus.token_table import shard_paths
from lsc_platform.defs import sources
from lsc_platform.defs.assets.corpus import ANNOTATED_TOKENS, corpus, tokens
from lsc_platform.defs.checks.corpus import annotators_are_mixed_alike
from lsc_platform.defs.recipes import Step, study_asset
from lsc_platform.lexicon.merges import Merge
from lsc_platform.lexicon.names import Wording, find_also_names
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.store.sealing import Output
from lsc_platform.study.languages import base_code


def documents_per_period(inputs: Artefacts) -> dict[str, int]:
    return {period: len(item.table()) for period, item in inputs.by_period("corpus").items()}


def wording_of(step: Step) -> Wording:
    merges = tuple(Merge(*row) for row in step.inputs.table("names", "merges").iter_rows())
    return Wording(step.study.words, base_code(step.language), tuple(step.inputs.table("names")["word"]), merges)


@study_asset(
    by="language",
    group="corpus",
    kinds={"polars"},
    ins=[tokens],
    deps=[sources.phrases_and_variants],
    settings=["words"],
)
def names(step: Step) -> Output:
    """The ordinary words that also occur within names, as "house" does in "White House", and your own words."""
    shards = {period: shard_paths(item.path) for period, item in step.inputs.by_period("tokens").items()}
    merges = tuple(Merge(*row) for row in step.sightings[sources.phrases_and_variants].content)
    words = find_also_names(step, shards, Wording(step.study.words, base_code(step.language), merges=merges))
    return Output(
        tables={"names": words, "merges": pl.DataFrame(merges, dict.fromkeys(Merge._fields, pl.String), orient="row")},
        metadata={"words": len(words), "phrases and variants": len(merges)},
    )


@study_asset(by="period", group="corpus", kinds={"polars"}, ins=[tokens, names], settings=["words"])
def frequencies(step: Step) -> Output:
    """How often each word occurs, in how many documents, and in which forms."""
    from lsc_platform.lexicon.frequencies import count_words

    shards = shard_paths(step.inputs.one("tokens").path)
    ((words, forms, name_uses),) = step.map("counting", [partial(count_words, shards, wording_of(step))])
    return Output(
        results={
            "frequencies": step.labelled(words.select("word", "lemma", "pos", "count", "documents", "per_million")),
            "name_uses": step.labelled(name_uses),
        },
        tables={"words": words, "forms": forms},
        metadata={"words": int(words["count"].sum()), "distinct words": len(words)},
    )


@study_asset(by="period", group="corpus", kinds={"numpy"}, ins=[corpus, tokens, names, frequencies], settings=["words"])
def word_ids(step: Step) -> Output:
    """The token table as integers, with its sentence and document bounds."""
    from lsc_platform.lexicon.word_ids import WordIds

    shards, words = shard_paths(step.inputs.one("tokens").path), step.inputs.table("frequencies")["word"]
    ids, documents = WordIds(step.out), len(step.inputs.table("corpus"))
    step.map("numbering words", [partial(ids.write, shards, words, wording_of(step), documents)])
    return Output(metadata={"sentences": len(ids.starts("sentence")) - 1})


@study_asset(
    by="language",
    group="corpus",
    kinds={"polars"},
    ins=[corpus, tokens, names, frequencies, word_ids],
    checks=[annotators_are_mixed_alike],
)
def corpus_summary(step: Step) -> Output:
    """Documents, sentences and words in each period, and all that is left out."""
    from lsc_platform.lexicon.word_ids import WordIds
    from lsc_platform.report.charts import corpus_chart

    counts = [item.table() for item in step.inputs.all("frequencies")]
    sizes = {
        "period": list(step.inputs.by_period("corpus")),
        "documents": [item.table()["whole"].n_unique() for item in step.inputs.all("corpus")],
        "tokens": [int(words["count"].sum()) for words in counts],
        "sentences": [len(WordIds(item.path).starts("sentence")) - 1 for item in step.inputs.all("word_ids")],
        "distinct_words": [len(words) for words in counts],
    }
    summary = step.labelled(pl.DataFrame(sizes))
    lists = {name: step.labelled(step.inputs.all("corpus")[0].table(name)) for name in ("left_out", "boilerplate")}
    annotated = {
        period: item.facts[ANNOTATED_TOKENS] / max(item.facts["tokens"], 1)
        for period, item in step.inputs.by_period("tokens").items()
    }
    return Output(
        results={"corpus_summary": summary, **lists},
        metadata={"tokens": int(summary["tokens"].sum()), "documents left out": len(lists["left_out"])},
        checks=[annotators_are_mixed_alike(annotated)],
        chart=corpus_chart(summary),
    )


@study_asset(by="language", group="corpus", kinds={"polars"}, ins=[corpus, frequencies], settings=["lists"])
def lemma_lists(step: Step) -> Output:
    """The words that periods share, marked as top content words, top words of all classes, and widespread."""
    from lsc_platform.lexicon.lists import word_lists

    lists = word_lists(step.inputs.table("frequencies"), documents_per_period(step.inputs), step.study.lists)
    sizes = {name: int(lists[name].sum()) for name in ("top_content", "top_all", "widespread")}
    return Output(results={"lemma_lists": step.labelled(lists)}, metadata={"shared words": len(lists), **sizes})
