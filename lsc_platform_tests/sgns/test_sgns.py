from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group

from lsc_platform.compute.arrays import unit_rows
from lsc_platform.compute.workers import Workers
from lsc_platform.lexicon.word_ids import WordIds
from lsc_platform.sgns import kernel
from lsc_platform.sgns.alignment import align, orthogonality_error, rotations
from lsc_platform.sgns.change import cosine_change
from lsc_platform.sgns.model import Model
from lsc_platform.sgns.neighbours import nearest_neighbours
from lsc_platform.sgns.selection import Selection
from lsc_platform.sgns.text import training_text
from lsc_platform.sgns.training import TRAINERS, train
from lsc_platform.study.schema import Neighbours, Sgns
from lsc_platform_tests.support.corpora import PLANTED, SMALL_SGNS, TOPIC_WORDS, Site
from lsc_platform_tests.support.needs import require_gensim


@pytest.fixture(scope="module")
def sources(tmp_path_factory, workers):
    site = Site(tmp_path_factory.mktemp("sgns"), workers)
    site.add_texts(sentences=150)
    site.study()
    site.build("word_ids")
    return {period: WordIds(item.path) for period, item in site.planner().latest().by_period("word_ids").items()}


def model_of(vectors, first=0):
    words = [f"w{number}" for number in range(first, first + len(vectors))]
    return Model(pl.DataFrame({"word": words, "count": 50}), vectors.astype(np.float32))


@pytest.mark.parametrize("trainer", TRAINERS)
class TestEveryTrainer:
    @pytest.fixture(autouse=True)
    def with_gensim(self, trainer):
        if trainer == "gensim":
            require_gensim()

    @pytest.mark.parametrize("change", [{}, {"window": 3}, {"negatives": 3}])
    def test_ranks_a_planted_change_first(self, sources, trainer, change):
        settings = Sgns(**SMALL_SGNS | change, trainer=trainer)
        models = {period: train([Selection(source)], settings, 1) for period, source in sources.items()}
        assert cosine_change(align(models))["word"][0] == PLANTED

    @pytest.mark.parametrize("dimensions", [17, 100])
    def test_puts_words_of_a_topic_together(self, sources, trainer, dimensions):
        require_gensim()
        settings = Sgns(**SMALL_SGNS | {"dimensions": dimensions}, trainer=trainer)
        vectors = train([Selection(sources["1800-1899"])], settings, 1).keyed_vectors()
        assert all(vectors.most_similar(words[0])[0][0] in words for words in TOPIC_WORDS[1:])

    @pytest.mark.slow
    def test_gives_the_same_bits_for_one_seed_only(self, sources, trainer):
        first, again, other = (
            train([Selection(sources["1800-1899"])], Sgns(**SMALL_SGNS, trainer=trainer), seed) for seed in (1, 1, 2)
        )
        assert np.array_equal(first.vectors, again.vectors)
        assert not np.array_equal(first.vectors, other.vectors)

    def test_trains_the_end_of_a_very_long_sentence_and_never_across_sentences(self, sources, trainer):
        text, settings = (
            training_text([Selection(sources["1800-1899"])], 5, 1),
            Sgns(**SMALL_SGNS, trainer=trainer),
        )
        last = len(text.vocabulary) - 1
        ids = np.concatenate([text.ids[text.ids != last], np.tile(np.int32([last, 1]), 50)])
        assert len(ids) > 10_000
        assert (
            np.abs(TRAINERS[trainer](replace(text, ids=ids, starts=np.array([0, len(ids)])), settings, 1)[last]).max()
            > 1 / 8
        )
        single_words = replace(text, starts=np.arange(len(text.ids) + 1))
        assert np.abs(TRAINERS[trainer](single_words, settings, 1)).max() <= 1 / 8  # as they started


@pytest.mark.parametrize("sample", [0, 1e-3])
@pytest.mark.slow
def test_numba_learns_the_geometry_that_gensim_does(sources, sample):
    require_gensim()

    def trained(trainer, first_seed=0):
        models = [
            train(
                [Selection(sources["1800-1899"])],
                Sgns(dimensions=32, window=4, epochs=10, sample=sample, trainer=trainer),
                seed,
            )
            for seed in range(first_seed, first_seed + 4)
        ]
        lengths = np.mean([np.linalg.norm(model.vectors, axis=1).mean() for model in models])
        return lengths, np.mean([unit_rows(model.vectors) @ unit_rows(model.vectors).T for model in models], axis=0)

    (our_length, ours), (their_length, theirs) = trained("numba"), trained("gensim")
    assert our_length == pytest.approx(their_length, rel=0.03)
    assert np.abs(ours - theirs).mean() < 1.5 * np.abs(trained("gensim", 4)[1] - theirs).mean()


@pytest.mark.parametrize("together", [True, False])
def test_one_update_follows_the_gradient(together):
    inputs, outputs = np.random.default_rng(0).normal(0, 0.3, (2, 8, 32)).astype(np.float32)
    steps = 0.025 * (np.array([1, 0, 0, 0, 0, 0]) - 1 / (1 + np.exp(-outputs[:6] @ inputs[7])))
    expected = inputs[7] + steps @ outputs[:6], outputs[:6] + np.outer(steps, inputs[7])
    arguments = inputs.ravel(), outputs.ravel(), 32, 7 * 32, 0, np.tile(np.arange(1, 6) * 32, 2), 0
    if together:
        assert kernel._update_together(*arguments, np.float32(0.025))
    else:
        kernel._update_in_turn(*arguments, 5, np.float32(0.025), np.empty(32, np.float32))
    np.testing.assert_allclose(inputs[7], expected[0], atol=2e-4)
    np.testing.assert_allclose(outputs[:6], expected[1], atol=2e-4)


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=40))
def test_the_alias_table_draws_each_word_by_its_weight(weights):
    table = kernel.alias_table(np.array(weights, float))
    kept = table[:, 0] / 2**32
    chances = (kept + np.bincount(table[:, 1], 1 - kept, len(weights))) / len(weights)
    np.testing.assert_allclose(chances, np.array(weights) / sum(weights), atol=1e-7)


@given(st.integers(0, 1000), st.integers(2, 4))
def test_known_rotations_are_recovered(seed, periods):
    vectors = np.random.default_rng(seed).normal(size=(60, 8))
    turns = [*(ortho_group.rvs(8, random_state=seed + number) for number in range(periods - 1)), np.eye(8)]
    models = [model_of((vectors @ turn.T)[number:], number) for number, turn in enumerate(turns)]
    np.testing.assert_allclose(rotations(models), turns, atol=1e-5)


def test_two_periods_align_as_scipy_does_on_unit_vectors():
    first, second = np.random.default_rng(0).normal(size=(2, 50, 6))
    found, _ = rotations([model_of(first), model_of(second)])
    np.testing.assert_allclose(found, orthogonal_procrustes(unit_rows(first), unit_rows(second))[0], atol=1e-5)
    assert orthogonality_error(found) < 1e-9 < orthogonality_error(1.01 * found)


def test_a_word_absent_from_a_period_has_no_score():
    change = cosine_change({"a": model_of(np.eye(3)), "b": model_of(np.array([[0, 1, 0], [0, 1, 1], [1, 1, 1]]), 1)})
    assert change.select("word", "cosine_similarity").rows() == [("w2", pytest.approx(0.5**0.5)), ("w1", 1)]


def test_neighbours_can_be_kept_to_one_part_of_speech():
    model = model_of(np.array([[1, 0], [1, 0.1], [1, 0.5], [0, 1]]))
    tags = model.vocabulary.with_columns(pos=pl.Series(["NOUN", "VERB", "NOUN", "NOUN"]))
    found = [
        nearest_neighbours(model, tags, Neighbours(count=2, same_pos=same), ["w0"])["neighbour"].to_list()
        for same in (False, True)
    ]
    assert found == [["w1", "w2"], ["w2", "w3"]]


@pytest.mark.slow
def test_gensim_loads_the_aligned_models_and_finds_the_same(finished):
    require_gensim()
    from gensim.models import KeyedVectors

    earlier, later = (
        KeyedVectors.load_word2vec_format(finished.root / f"results/study/aligned_sgns/en/{period}.bin", binary=True)
        for period in ("1800-1899", "1900-1999")
    )
    score = finished.result("sgns_change").filter(word=PLANTED, period_from="1800-1899")["cosine_similarity"].item()
    assert later.cosine_similarities(earlier[PLANTED], [later[PLANTED]])[0] == pytest.approx(score, abs=1e-5)
    ours = finished.result("neighbours").filter(word=PLANTED, period="1900-1999")["neighbour"][:3].to_list()
    assert ours == [word for word, _ in later.most_similar(PLANTED, topn=3)]
    assert set(ours) <= set(TOPIC_WORDS[1])


@pytest.mark.slow
def test_the_number_of_workers_changes_no_bit(site, tmp_path):
    with Workers(1) as one:
        sites = [site, Site(tmp_path / "other", one)]
        for each in sites:
            each.add_texts()
            each.study(sgns=SMALL_SGNS, controls={"shuffles": 2, "seeds": 1})
            each.build("ranked_change")
    assert sites[0].versions() == sites[1].versions()


@pytest.mark.slow
def test_too_small_a_shared_vocabulary_fails_its_check(site):
    site.add_texts()
    site.study(sgns={"dimensions": 100})
    assert [check.passed for check in site.build("alignment")["alignment en"].record.checks] == [False, True]
