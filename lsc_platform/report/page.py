"""The one page that both the report and the explorer are. The report holds its packs, and needs no server."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import polars as pl
import vl_convert

from lsc_platform.controls.statistics import SIGNIFICANCE
from lsc_platform.files.digests import digest
from lsc_platform.follow_up.findings import ranking_with_findings
from lsc_platform.report import lists, payload
from lsc_platform.report.figures import Figures, agreement, widest
from lsc_platform.report.methods import Methods, language_name, library_versions
from lsc_platform.report.rendering import to_spec
from lsc_platform.report.style import METHOD_NAMES, PALETTE
from lsc_platform.report.templating import templates
from lsc_platform.report.word_charts import WORD_CHARTS
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.study.schema import Study

_VEGA_ENTRY = "window.vegaEmbed = vegaEmbed;"


@cache  # bundling takes two seconds
def _vega_script() -> str:
    return vl_convert.javascript_bundle(_VEGA_ENTRY).replace("</script", "<\\/script")


def shared_packs(study: Study, artefacts: Artefacts, figures: Figures, ranked: pl.DataFrame | None) -> dict[str, Any]:
    """Those that no verdict changes."""
    return {
        "charts": {name: to_spec(chart) for section in figures.values() for name, chart in section.items()},
        "word-charts": {name: to_spec(draw(study.periods)) for name, draw in WORD_CHARTS.items()},
        "vocabulary": payload.vocabulary_pack(study, artefacts, ranked),
        "new": payload.as_columns(lists.new_and_lost(artefacts)),
        "groups": payload.as_columns(lists.between_groups(artefacts)),
    }


def render_page(study: Study, artefacts: Artefacts, figures: Figures, packs: Mapping[str, Any] | None) -> str:
    """Without `packs`, it is the explorer's, and asks its server for them."""
    settings = {
        "study": study.name,
        "periods": study.periods,
        "languages": {code: language_name(code) for code in study.languages},
        "methodNames": METHOD_NAMES,
        "palette": PALETTE,
        "significance": SIGNIFICANCE,
        "isLive": packs is None,
    }

    def result(name: str) -> pl.DataFrame:
        table = artefacts.table(artefacts.results()[name], name)
        return widest(table, study) if "period_from" in table.columns else table

    ranked_rows = len(artefacts.table("ranked_change")) if "ranked_change" in artefacts else 0
    return (
        templates()
        .get_template("report.html")
        .render(
            study=study,
            settings=settings,
            artefacts=artefacts,
            results=artefacts.results(),
            result=result,
            figures=figures,
            method_names=METHOD_NAMES,
            failed=artefacts.failed_checks(),
            check_count=sum(len(item.record.checks) for item in artefacts),
            agreement={code: agreement(study, artefacts.of(code)) for code in study.languages if figures[code]},
            fingerprints={item.node: digest(sorted(item.table()["content"])) for item in artefacts.all("corpus")},
            methods=Methods.of(study, artefacts),
            versions=library_versions(study),
            ranking_is_cut=ranked_rows > lists.MAX_RANKING_ROWS,
            packs={name: payload.packed(pack) for name, pack in (packs or {}).items()},
            vega=_vega_script(),
        )
    )


def render_report(study: Study, artefacts: Artefacts, figures: Figures) -> str:
    ranked = ranking_with_findings(artefacts) if "ranked_change" in artefacts else None
    ranking = lists.ranking_rows(artefacts, ranked)
    packs = shared_packs(study, artefacts, figures, ranked) | payload.word_packs(study, artefacts, ranked, ranking)
    return render_page(study, artefacts, figures, {"ranking": payload.as_columns(ranking), **packs})
