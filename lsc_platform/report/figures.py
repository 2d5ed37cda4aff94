"""A study's figures and its table of how far the methods agree."""

from itertools import combinations

import polars as pl

from lsc_platform.controls.statistics import spearman
from lsc_platform.report import charts
from lsc_platform.report.experiment_charts import experiment_charts
from lsc_platform.report.style import Chart
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.schema import Study

Figures = dict[str, dict[str, Chart]]  # by name, under the language or asset that they belong to
EXPERIMENTS = ("origin_experiment", "cognate_experiment", "pos_experiment")


def widest(table: pl.DataFrame, study: Study) -> pl.DataFrame:
    """The rows that compare the first period with the last."""
    return table.filter(period_from=study.periods[0], period_to=study.periods[-1])


def scores_by_method(study: Study, own: Artefacts) -> pl.DataFrame:
    """One language's ranked words, with a column for each score that it has."""
    ranked = widest(own.table("ranked_change"), study).filter(pl.col("method") != "consensus")
    scores = ranked.pivot("method", index="word", values="score")
    if "sgns_change" in own:
        raw = widest(own.table("sgns_change"), study).select("word", cosine=1 - pl.col("cosine_similarity"))
        scores = scores.join(raw, on="word", how="left", maintain_order="left")
    if "contextual_change" in own:
        raw = widest(own.table("contextual_change"), study).select("word", "apd", "prt")
        scores = scores.join(raw, on="word", how="left", maintain_order="left")
    return scores


def agreement(study: Study, own: Artefacts) -> pl.DataFrame:
    scores = scores_by_method(study, own)
    names = {
        "sgns": "SGNS, ranked",
        "contextual": "contextual, ranked",
        "cosine": "SGNS, raw",
        "apd": "APD",
        "prt": "PRT",
    }
    rows = []
    for first, second in combinations(scores.columns[1:], 2):
        both = scores.drop_nulls([first, second])
        rows.append((names[first], names[second], len(both), spearman(both[first], both[second])[0]))
    return pl.DataFrame(rows, schema=["score", "against", "words", "spearman"], orient="row")


def _frequency_figure(study: Study, own: Artefacts) -> Chart:
    if "sgns_change" in own:
        cosines = widest(own.table("sgns_replicas" if "sgns_replicas" in own else "sgns_change"), study)
        ranked = own.table("ranked_change").select("word")
        return charts.sgns_frequency_scatter(cosines.join(ranked, on="word", how="semi", maintain_order="left"))
    counts = own.table("lemma_lists").select("word", count="mean_count")
    # The null has only these two metrics.
    metric = "prt" if own.one("contextual_change").facts["default metric"] == "prt" else "apd"
    real, null = (
        None
        if table is None
        else widest(table, study).join(counts, on="word", maintain_order="left").rename({metric: "distance"})
        for table in (own.table("contextual_change"), own.table_or_none("contextual_controls", "null"))
    )
    assert real is not None
    return charts.frequency_scatter(real, null, metric.upper())


def _metric_figure(study: Study, own: Artefacts) -> Chart:
    return charts.metric_scatter(widest(own.table("contextual_change"), study), own.table_or_none("leaders"))


def _language_figures(study: Study, own: Artefacts, language: str) -> dict[str, Chart]:
    if "ranked_change" not in own or widest(own.table("ranked_change"), study).is_empty():
        return {}
    figures = {
        f"top_words_{language}": charts.top_words_chart(own.table("ranked_change")),
        f"change_by_frequency_{language}": _frequency_figure(study, own),
    }
    scores = scores_by_method(study, own)
    if {"sgns", "contextual"} <= set(scores.columns):
        figures[f"methods_{language}"] = charts.agreement_scatter(scores.drop_nulls(["sgns", "contextual"]))
    return figures


def study_figures(study: Study, artefacts: Artefacts) -> Figures:
    sections = {language: _language_figures(study, artefacts.of(language), language) for language in study.languages}
    if "corpus_summary" in artefacts:
        sections["corpus_summary"] = {"corpus": charts.corpus_chart(artefacts.table("corpus_summary"))}
    for name in EXPERIMENTS:
        for item in artefacts.all(name):
            sections[name] = experiment_charts(
                name, {table: widest(item.table(table), study) for table in item.record.results}
            )
    sections["contextual_change"] = {
        f"apd_prt_{language}": _metric_figure(study, artefacts.of(language))
        for language in study.languages
        if "contextual_change" in artefacts.of(language)
    }
    sections["wic_evaluation"] = {
        f"wic_{item.node.language}": charts.confusion_matrix(item.table())
        for item in artefacts.all("wic_evaluation")
        if item.record.results
    }
    return sections
