import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import ttest_ind

from lsc_platform.controls import statistics
from lsc_platform.evaluation.mcl_wic import best_threshold
from lsc_platform.evaluation.scores import classification, spearman_interval

SEEDS = st.integers(0, 10_000)


def test_the_thesis_counts_give_its_scores():
    truth, said = np.repeat([[1, 1], [0, 0], [0, 1], [1, 0]], [25, 63, 4, 6], axis=0).T
    scores = classification(truth, said)
    assert [round(scores[name], 3) for name in ("precision", "recall", "accuracy", "f1")] == [
        0.862,
        0.806,
        0.898,
        0.833,
    ]
    assert classification([0], [0])["precision"] is None


@given(SEEDS)
def test_gaps_match_statsmodels(seed):
    values, covariate = np.random.default_rng(seed).normal(size=(2, 30))
    inside = np.arange(30) < 11
    first, second = values[inside], values[~inside]
    assert statistics.mean_gap(first, second)[1] == pytest.approx(ttest_ind(first, second, usevar="unequal")[1])
    assert statistics.cohens_d(first, second) == pytest.approx(ttest_ind(first, second)[0] * np.sqrt(1 / 11 + 1 / 19))
    fit = sm.OLS(values, sm.add_constant(np.column_stack([inside, covariate]))).fit()
    assert statistics.gap_given(values, inside, covariate) == pytest.approx((fit.params[1], fit.pvalues[1]))


@given(SEEDS)
def test_partial_spearman_matches_the_precision_matrix_and_statsmodels(seed):
    data = np.random.default_rng(seed).normal(size=(25, 4))
    precision, ranks = np.linalg.inv(stats.spearmanr(data).statistic), stats.rankdata(data, axis=0)
    p_value = sm.OLS(ranks[:, 0], sm.add_constant(ranks[:, 1:])).fit().pvalues[1]
    expected = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1]), p_value
    assert statistics.spearman_given(data[:, 0], data[:, 1], data[:, 2:]) == pytest.approx(expected)


@given(st.lists(st.floats(0, 1), min_size=1))
def test_q_values_match_statsmodels_and_skip_missing_ones(p_values):
    found = statistics.q_values([None, *p_values])
    assert np.isnan(found[0])
    np.testing.assert_allclose(found[1:], multipletests(p_values, method="fdr_bh")[1])


def test_a_draw_at_either_end_of_the_prediction_interval_has_p_of_five_percent():
    null = np.array([0.1, 0.3, 0.2, 0.25])
    for end in statistics.prediction_interval(null):
        assert stats.ttest_ind([end], null).pvalue == pytest.approx(0.05)


def test_too_little_data_gives_no_figure():
    assert statistics.spearman([1, 2], [1, 2]) == statistics.spearman([1, 1, 1], [1, 2, 3]) == (None, None)
    assert statistics.mean_gap(np.ones(1), np.ones(5)) == (None, None)


def test_the_bootstrap_interval_matches_scipy():
    first, noise = np.random.default_rng(0).normal(size=(2, 50))
    expected = stats.bootstrap(
        (first, first + noise),
        lambda x, y: stats.spearmanr(x, y).statistic,
        paired=True,
        n_resamples=1500,
        method="percentile",
        rng=1,
    )
    assert spearman_interval(first, first + noise) == pytest.approx(tuple(expected.confidence_interval), abs=0.03)


def test_the_best_threshold_lies_between_the_classes():
    assert best_threshold(np.array([0.1, 0.2, 0.6, 0.7]), np.array([False, False, True, True])) == pytest.approx(0.4)
