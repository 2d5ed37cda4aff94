"""Stages that count the token table, and list its words."""

from functools import partial

import polars as pl

from lsc_platform.corpus.token_table import shard_paths
from lsc_platform.lexicon.names import Wording, also_names, are_tagged, count_name_uses
from lsc_platform.pipeline.stage import Job, Output, check, stage
from lsc_platform.pipeline.stages.tokens import ANNOTATED_TOKENS
from lsc_platform.runtime.artefacts import Artefacts, Check
from lsc_platform.runtime.batches import batched_by_weight
from lsc_platform.study.languages import base_code

_MAX_ANNOTATOR_GAP = 0.1
_SHARDS_PER_TASK = 25


@stage("language", needs=["tokens"], reads=["words"])
def names(job: Job) -> Output:
    """The ordinary words that also occur within names, as "house" does in "White House"."""
    wording = Wording(job.study.words, base_code(job.language))
    shards = {period: shard_paths(item.path) for period, item in job.inputs.by_period("tokens").items()}
    if wording.kind == "lemma_pos" and all(are_tagged(each) for each in shards.values()):
        return Output(tables={"names": pl.DataFrame(schema={"word": pl.String})}, metadata={"words": 0})
    batches = [
        (period, batch)
        for period, paths in shards.items()
        for batch in batched_by_weight(paths, lambda _: 1, _SHARDS_PER_TASK)
    ]
    counts = job.map("finding names", [partial(count_name_uses, batch, wording) for _, batch in batches])
    words = also_names(
        pl.concat(table.with_columns(period=pl.lit(period)) for (period, _), table in zip(batches, counts, strict=True))
    )
    return Output(tables={"names": words}, metadata={"words": len(words)})


def _wording(job: Job) -> Wording:
    return Wording(job.study.words, base_code(job.language), tuple(job.inputs.table("names")["word"]))


@stage("period", needs=["tokens", "names"], reads=["words"])
def frequencies(job: Job) -> Output:
    """How often each word occurs, in how many documents, and in which forms."""
    from lsc_platform.lexicon.frequencies import count_words

    shards = shard_paths(job.inputs.one("tokens").path)
    ((words, forms, name_uses),) = job.map("counting", [partial(count_words, shards, _wording(job))])
    return Output(
        results={
            "frequencies": job.labelled(words.select("word", "lemma", "pos", "count", "documents", "per_million")),
            "name_uses": job.labelled(name_uses),
        },
        tables={"words": words, "forms": forms},
        metadata={"words": int(words["count"].sum()), "distinct words": len(words)},
    )


@stage("period", needs=["corpus", "tokens", "names", "frequencies"], reads=["words"])
def word_ids(job: Job) -> Output:
    """The token table as integers, with its sentence and document bounds."""
    from lsc_platform.lexicon.word_ids import WordIds

    shards, words = shard_paths(job.inputs.one("tokens").path), job.inputs.table("frequencies")["word"]
    ids, documents = WordIds(job.out), len(job.inputs.table("corpus"))
    job.map("numbering words", [partial(ids.write, shards, words, _wording(job), documents)])
    return Output(metadata={"sentences": len(ids.starts("sentence")) - 1})


@stage("language", needs=["corpus", "tokens", "frequencies", "word_ids"], checks=["annotators_are_mixed_alike"])
def corpus_summary(job: Job) -> Output:
    """Documents, sentences and words in each period, and all that is left out."""
    from lsc_platform.report.charts import corpus_chart

    counted, numbered = job.inputs.by_period("frequencies"), job.inputs.by_period("word_ids")
    summary = pl.DataFrame(
        {
            "period": period,
            "documents": corpus.record.metadata["documents"],
            "tokens": counted[period].record.metadata["words"],
            "sentences": numbered[period].record.metadata["sentences"],
            "distinct_words": counted[period].record.metadata["distinct words"],
        }
        for period, corpus in job.inputs.by_period("corpus").items()
    )
    summary, corpus = job.labelled(summary), job.inputs.all("corpus")[0]
    lists = {name: job.labelled(corpus.table(name)) for name in ("left_out", "boilerplate")}
    return Output(
        results={"corpus_summary": summary, **lists},
        metadata={"tokens": int(summary["tokens"].sum()), "documents left out": len(lists["left_out"])},
        checks=[_check_annotator_mix(job.inputs)],
        chart=corpus_chart(summary),
    )


def _check_annotator_mix(inputs: Artefacts) -> Check:
    shares = {
        period: int(item.record.metadata[ANNOTATED_TOKENS]) / max(int(item.record.metadata["tokens"]), 1)
        for period, item in inputs.by_period("tokens").items()
    }
    least, most = min(shares, key=shares.__getitem__), max(shares, key=shares.__getitem__)
    return check(
        "annotators_are_mixed_alike",
        shares[most] - shares[least] <= _MAX_ANNOTATOR_GAP,
        f"The fallback annotator gave {shares[most]:.0%} of the tokens in {most} and {shares[least]:.0%} in {least}."
        if shares[most] != shares[least]
        else "All periods are annotated alike.",
        "Annotators differ in their lemmas, which passes for change; name one pipeline as the annotator.",
    )


def documents_per_period(inputs: Artefacts) -> dict[str, int]:
    return {period: len(item.table()) for period, item in inputs.by_period("corpus").items()}


@stage("language", needs=["corpus", "frequencies"], reads=["lists"])
def lemma_lists(job: Job) -> Output:
    """The words that periods share, marked as top content words, top words of all classes, and widespread."""
    from lsc_platform.lexicon.lists import word_lists

    lists = word_lists(job.inputs.table("frequencies"), documents_per_period(job.inputs), job.study.lists)
    sizes = {name: int(lists[name].sum()) for name in ("top_content", "top_all", "widespread")}
    return Output(results={"lemma_lists": job.labelled(lists)}, metadata={"shared words": len(lists), **sizes})
