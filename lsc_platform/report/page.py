"""Write report.html: one file that needs no server and no network."""

from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import jinja2
import polars as pl
import vl_convert

from lsc_platform.files.digests import digest
from lsc_platform.report import payload
from lsc_platform.report.figures import agreement, widest
from lsc_platform.report.rendering import to_spec
from lsc_platform.report.style import METHOD_NAMES, Chart
from lsc_platform.report.word_charts import WORD_CHARTS, word_chart
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.schema import Study

TEMPLATES = Path(__file__).parent / "templates"
_VEGA_ENTRY = "window.vegaEmbed = vegaEmbed;"


@cache  # bundling takes two seconds
def _vega_script() -> str:
    return vl_convert.javascript_bundle(_VEGA_ENTRY).replace("</script", "<\\/script")


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) >= 0.0005 or not value else f"{value:.0e}"
    return "–" if value is None else str(value)


def library_versions(study: Study) -> dict[str, str]:
    names = ["lsc-platform", "polars", "numpy", "scipy", "scikit-learn"]
    if any(language.annotator not in ("lookup", "source") for language in study.languages.values()):
        names.append("spacy")
    names += [study.sgns.trainer] if study.sgns else []
    names += ["torch", "transformers", "sentence-transformers"] if study.contextual else []
    return {name: metadata.version(name) for name in names}


def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = _cell
    return environment


def render_report(study: Study, artefacts: Artefacts, figures: dict[str, dict[str, Chart]]) -> str:
    has_ranking = "ranked_change" in artefacts
    ranking = payload.ranking_rows(artefacts) if has_ranking else pl.DataFrame()
    columns, parts = payload.word_payload(study, artefacts, ranking) if len(ranking) else ({"word": []}, [])
    data: dict[str, Any] = {
        "study": study.name,
        "periods": study.periods,
        "methodNames": METHOD_NAMES,
        "ranking": columns,
        "charts": {name: to_spec(chart) for section in figures.values() for name, chart in section.items()},
        "wordCharts": {name: to_spec(word_chart(name, [], study.periods)) for name in WORD_CHARTS},
    }
    results = artefacts.results()

    def result(name: str) -> pl.DataFrame:
        table = artefacts.table(results[name], name)
        return widest(table, study) if "period_from" in table.columns else table

    return (
        templates()
        .get_template("report.html")
        .render(
            study=study,
            artefacts=artefacts,
            results=results,
            result=result,
            figures=figures,
            method_names=METHOD_NAMES,
            failed=artefacts.failed_checks(),
            check_count=sum(len(item.record.checks) for item in artefacts),
            agreement={
                language: agreement(study, artefacts.of(language)) for language in study.languages if figures[language]
            },
            fingerprints={item.node: digest(sorted(item.table()["content"])) for item in artefacts.all("corpus")},
            versions=library_versions(study),
            full_evidence_limit=payload.full_evidence_limit(study),
            ranking_is_cut=has_ranking and len(ranking) < len(artefacts.table("ranked_change")),
            data=payload.packed(data),
            parts=parts,
            vega=_vega_script(),
        )
    )
