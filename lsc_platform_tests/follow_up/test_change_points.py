"""The statistics behind timelines, strata and new words, on simulated data and against statsmodels."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from lsc_platform.compute.arrays import unit_rows
from lsc_platform.controls.contrast import Contrast
from lsc_platform.controls.relabelling import Comparison, p_values
from lsc_platform.follow_up.change_points import Course, date_turns, find_turns
from lsc_platform.follow_up.series import frequency_series, share_series
from lsc_platform.ranking.vocabulary import vocabulary_change


def course(seed, shares, per_year=3):
    """`shares` gives the second sense's share from each year on. Documents have habits of their own."""
    generator, years = np.random.default_rng(seed), np.repeat(np.arange(1900, 1980), per_year)
    share = np.array([0, *shares.values()])[np.searchsorted(list(shares), years, side="right")]
    senses = np.eye(32)[(generator.random(len(years)) < share).astype(int)]
    noise = generator.normal(0, 0.12, senses.shape) + generator.normal(0, 0.06, (80, 32))[years - 1900]
    return Course(unit_rows(senses + noise), years, years)


def dates_of(usages):
    return date_turns(usages, [turn.year for turn in find_turns(usages, 0) if turn.p_value < 0.01])


@pytest.mark.slow
def test_turns_are_dated_within_three_years_and_their_intervals_hold():
    planted = np.random.default_rng(0).integers(1915, 1965, 40).tolist()
    found = [
        max(dates_of(course(seed, {year: 0.6})), key=lambda date: date.strength) for seed, year in enumerate(planted)
    ]
    assert np.mean([abs(date.year - year) <= 3 for date, year in zip(found, planted, strict=True)]) >= 0.9
    assert np.mean([date.low <= year <= date.high for date, year in zip(found, planted, strict=True)]) >= 0.85


def test_a_sense_that_comes_and_goes_has_two_turns():
    assert [date.year for date in dates_of(course(0, {1925: 0.9, 1955: 0}))] == pytest.approx([1925, 1955], abs=2)


def test_without_a_turn_p_is_uniform():
    assert (
        stats.kstest([find_turns(course(seed, {1900: 0.3}), seed)[0].p_value for seed in range(100)], "uniform").pvalue
        > 0.01
    )


def test_a_contrast_is_least_squares_with_hc2_errors():
    generator = np.random.default_rng(0)
    strata, is_later = generator.integers(3, size=60), np.arange(60) >= 25
    values = generator.normal(size=(60, 4)) * (1 + is_later[:, None]) + strata[:, None] + is_later[:, None]
    design = np.column_stack([is_later, np.eye(3)[strata]])
    fits = [sm.OLS(column, design).fit(cov_type="HC2") for column in values.T]
    contrast = Contrast.of(values[:25], values[25:], strata)
    assert contrast.shift == pytest.approx(sum(fit.params[0] ** 2 - fit.bse[0] ** 2 for fit in fits) / 2)
    assert Contrast.of(values[:25], values[25:], is_later.astype(int)) is None


def test_dealing_within_strata_keeps_p_uniform_where_only_the_mix_changed():
    generator, strata = np.random.default_rng(0), np.repeat([0, 1, 0, 1], [16, 4, 4, 16])
    samples = [generator.normal(size=(40, 8)) + 2 * np.eye(8)[strata] for _ in range(150)]

    def tested(strata):
        return p_values(
            [Comparison.of_centres(values[:20], values[20:], strata) for values in samples], 0, [0.01] * 150
        )

    assert stats.kstest(tested(strata), "uniform").pvalue > 0.01
    assert np.mean(np.array(tested(0 * strata)) < 0.05) > 0.7


def test_share_intervals_are_wilsons_where_each_document_has_one_usage():
    usages = pl.DataFrame({"whole": range(20), "sense": [1] * 15 + [2] * 5}).with_columns(
        word=pl.lit("w"), year=1903, stands_for=2.5
    )
    names = pl.DataFrame({"word": "w", "sense": [1, 2], "name": ["a", "b"]})
    row = (
        share_series(usages, names, "decade").select("year_from", "year_to", "share", "share_low", "share_high").row(1)
    )
    assert row == pytest.approx((1900, 1909, 0.25, *proportion_confint(5, 20, method="wilson")), abs=1e-4)


def test_frequency_intervals_are_poissons_and_widen_for_a_word_of_one_document():
    documents = pl.DataFrame({"whole": range(10)}).with_columns(year=1900, words=100_000)
    uses = pl.DataFrame({"word": ["even"] * 20 + ["bursty"] * 20, "document": [*range(10)] * 2 + [0] * 20})
    bursty, even = frequency_series(uses, documents, "year").select("per_million_low", "per_million_high").rows()
    assert even == pytest.approx((stats.chi2.ppf(0.025, 40) / 2, stats.chi2.ppf(0.975, 42) / 2))
    assert bursty == pytest.approx(
        (20 * stats.chi2.ppf(0.025, 2) / 2, 20 * stats.chi2.ppf(0.975, 4) / 2)
    )  # as one event


def summed(counts):
    """As `unit_sums` gives it, from a row of counts for each word, in documents of 1,000 words."""
    table = {
        "count": counts.sum(1),
        "documents": (counts > 0).sum(1),
        "squares": (counts**2).sum(1),
        "products": 1000 * counts.sum(1),
    }
    units = counts.shape[1]
    whole = {"units": units, "size": 1000.0 * units, "size_squares": 1e6 * units}
    return pl.DataFrame({"word": np.arange(len(counts)).astype(str), **table}).filter(pl.col("count") > 0), whole


@pytest.mark.parametrize("documents", [(60, 60), (12, 200)])
def test_bursty_words_do_not_pass_for_new_ones(documents):
    generator = np.random.default_rng(0)
    earlier, later = (generator.negative_binomial(0.05, 0.03, (2000, count)) for count in documents)
    later[0] += 20
    table = vocabulary_change({"a": summed(earlier), "b": summed(later)}, 20)
    assert table.filter(pl.col("q_value") < 0.05)["word"].to_list() == ["0"]
