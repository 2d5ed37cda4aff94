"""Stages that count the token table, and list its words."""

from functools import partial

import polars as pl

from lsc_platform.corpus.token_table import shard_paths
from lsc_platform.pipeline.stage import Job, Output, stage
from lsc_platform.runtime.artefacts import Artefacts


@stage("period", needs=["tokens"], reads=["words"])
def frequencies(job: Job) -> Output:
    """How often each word occurs, in how many documents, and in which forms."""
    from lsc_platform.lexicon.frequencies import count_words

    shards = shard_paths(job.inputs.one("tokens").path)
    ((words, forms),) = job.map("counting", [partial(count_words, shards, job.study.words)])
    return Output(
        results={
            "frequencies": job.labelled(words.select("word", "lemma", "pos", "count", "documents", "per_million"))
        },
        tables={"words": words, "forms": forms},
        metadata={"words": int(words["count"].sum()), "distinct words": len(words)},
    )


@stage("period", needs=["corpus", "tokens", "frequencies"], reads=["words"])
def word_ids(job: Job) -> Output:
    """The token table as integers, with its sentence and document bounds."""
    from lsc_platform.lexicon.word_ids import WordIds

    shards, words = shard_paths(job.inputs.one("tokens").path), job.inputs.table("frequencies")["word"]
    ids, documents = WordIds(job.out), len(job.inputs.table("corpus"))
    job.map("numbering words", [partial(ids.write, shards, words, job.study.words, documents)])
    return Output(metadata={"sentences": len(ids.starts("sentence")) - 1})


@stage("language", needs=["corpus", "frequencies", "word_ids"])
def corpus_summary(job: Job) -> Output:
    """Documents, sentences and words in each period, and every document that is left out."""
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
    summary, left_out = job.labelled(summary), job.labelled(job.inputs.all("corpus")[0].table("left_out"))
    return Output(
        results={"corpus_summary": summary, "left_out": left_out},
        metadata={"tokens": int(summary["tokens"].sum()), "documents left out": len(left_out)},
        chart=corpus_chart(summary),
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
