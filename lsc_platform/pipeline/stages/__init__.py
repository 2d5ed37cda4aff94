"""Every stage, inputs first. Heavy libraries are imported inside the functions, so that this loads fast."""

from lsc_platform.pipeline.stage import Stage
from lsc_platform.pipeline.stages import (
    contextual,
    controls,
    counts,
    documents,
    etymology,
    experiments,
    gold,
    ranking,
    report,
    sgns,
    tokens,
    wic,
)

STAGES: list[Stage] = [
    value
    for module in (documents, tokens, counts, etymology, sgns, contextual, wic, controls, ranking, experiments, gold)
    for value in vars(module).values()
    if isinstance(value, Stage)
]
STAGES.append(report.report_stage(STAGES))
