"""The tests that the experiments use. Where the data cannot give a figure, it is None."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import scipy
from numpy.typing import ArrayLike

from lsc_platform.compute.arrays import Array

SIGNIFICANCE = 0.05
Estimate = tuple[float | None, float | None]  # an effect and its two-sided p-value
NO_ESTIMATE: Estimate = (None, None)


def spearman(first: ArrayLike, second: ArrayLike) -> Estimate:
    pairs = np.array([first, second], float)
    if pairs.shape[1] < 3 or not np.ptp(pairs, axis=1).all():
        return NO_ESTIMATE
    result = scipy.stats.spearmanr(*pairs)
    return float(result.statistic), float(result.pvalue)


def mean_gap(first: Array, second: Array) -> Estimate:
    """The first mean less the second, by Welch's t-test."""
    if min(len(first), len(second)) < 2:
        return NO_ESTIMATE
    return float(first.mean() - second.mean()), float(scipy.stats.ttest_ind(first, second, equal_var=False).pvalue)


def cohens_d(first: Array, second: Array) -> float | None:
    if min(len(first), len(second)) < 2:
        return None
    pooled = (len(first) * first.var() + len(second) * second.var()) / (len(first) + len(second) - 2)
    return float((first.mean() - second.mean()) / np.sqrt(pooled)) if pooled else None


def _given(first: Array, second: Array, covariates: Array) -> tuple[float, float, float] | None:
    """Slope, correlation and p of `first` on `second`, once least squares has taken the covariates from both."""
    design = np.column_stack([np.ones(len(first)), covariates])
    if (freedom := len(first) - design.shape[1] - 1) < 1:
        return None
    both = np.column_stack([first, second]).astype(float)
    outcome, predictor = (both - design @ np.linalg.lstsq(design, both)[0]).T
    if min(outcome.std(), predictor.std()) < 1e-9:
        return None
    correlation = float(np.corrcoef(outcome, predictor)[0, 1])
    t = correlation * np.sqrt(freedom / max(1 - correlation**2, 1e-300))
    return (
        float(outcome @ predictor / (predictor @ predictor)),
        correlation,
        float(2 * scipy.stats.t.sf(abs(t), freedom)),
    )


def gap_given(values: Array, in_group: Array, covariates: Array) -> Estimate:
    """The group's coefficient in an ordinary least squares fit beside the covariates."""
    fit = _given(values, in_group, covariates)
    return (fit[0], fit[2]) if fit else NO_ESTIMATE


def spearman_given(first: Array, second: Array, covariates: Array) -> Estimate:
    """Partial Spearman correlation: everything is ranked, and the covariates' ranks are regressed out."""
    fit = _given(scipy.stats.rankdata(first), scipy.stats.rankdata(second), scipy.stats.rankdata(covariates, axis=0))
    return (fit[1], fit[2]) if fit else NO_ESTIMATE


def prediction_interval(draws: Array) -> tuple[float, float]:
    """Where one more draw from the same normal distribution falls 95% of the time."""
    margin = scipy.stats.t.ppf(0.975, len(draws) - 1) * draws.std(ddof=1) * np.sqrt(1 + 1 / len(draws))
    return float(draws.mean() - margin), float(draws.mean() + margin)


def q_values(p_values: ArrayLike) -> Array:
    """Benjamini-Hochberg q-values. A missing p stays missing and is not counted as a test."""
    found = np.array(p_values, float)
    if (tested := ~np.isnan(found)).any():
        found[tested] = scipy.stats.false_discovery_control(found[tested])
    return found


def with_q_values(table: pl.DataFrame, family: Sequence[str], p: str = "p_value", q: str = "q_value") -> pl.DataFrame:
    """Add the q-values of each family of tests. The rows keep their order."""
    found = np.full(len(table), np.nan)
    for rows in table.select(*family, rows=pl.int_range(pl.len())).group_by(family).agg("rows")["rows"]:
        found[rows.to_numpy()] = q_values(table[p].gather(rows))
    return table.with_columns(pl.Series(q, found).fill_nan(None))
