"""Train one SGNS model. Each takes one thread, so a seed gives the same bits however many workers run."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from lsc_platform.compute.arrays import Array
from lsc_platform.errors import UserError
from lsc_platform.sgns.gensim_library import require_gensim
from lsc_platform.sgns.kernel import END_RATE, START_RATE, alias_table, train_epoch
from lsc_platform.sgns.lanes import WIDTH
from lsc_platform.sgns.model import Model
from lsc_platform.sgns.selection import Selection
from lsc_platform.sgns.text import TrainingText, training_text
from lsc_platform.study.schema import Sgns

NOISE_EXPONENT = 0.75
_GENSIM_SENTENCE_LIMIT = 10_000


def train(selections: Sequence[Selection], settings: Sgns, seed: int) -> Model:
    text = training_text(selections, settings.min_count, seed)
    if len(text.vocabulary) < 2:
        raise UserError(
            f"A period has fewer than two words that occur {settings.min_count} times. "
            "Add text, or lower min_count in [sgns]."
        )
    return Model(text.vocabulary, TRAINERS[settings.trainer](text, settings, seed))


def _zeros_on_cache_lines(rows: int, stride: int) -> Array:
    spare = np.zeros(rows * stride + WIDTH, np.float32)
    skip = -spare.ctypes.data % (4 * WIDTH) // 4
    return spare[skip : skip + rows * stride]


def _train_with_numba(text: TrainingText, settings: Sgns, seed: int) -> Array:
    counts, size = text.vocabulary["count"].to_numpy().astype(np.float64), settings.dimensions
    stride = -(-size // WIDTH) * WIDTH  # the padding starts at zero and stays there
    generator = np.random.default_rng(seed)
    inputs, outputs = (_zeros_on_cache_lines(len(counts), stride) for _ in range(2))
    vectors = inputs.reshape(-1, stride)[:, :size]
    vectors[:] = (generator.random(vectors.shape, np.float32) * 2 - 1) / size
    threshold = (settings.sample or 1) * counts.sum()
    kept_share = np.minimum(1, (np.sqrt(counts / threshold) + 1) * threshold / counts)
    keep_below = (kept_share * (2**32 - 1)).astype(np.uint32)
    noise = alias_table(counts**NOISE_EXPONENT)
    for rates in pairwise(np.linspace(START_RATE, END_RATE, settings.epochs + 1)):
        epoch_seed = generator.integers(2**63, 2**64, dtype=np.uint64)
        train_epoch(
            text.ids, text.starts, inputs, outputs, stride, keep_below, noise,
            settings.window, settings.negatives, *rates, epoch_seed,
        )  # fmt: skip
    return np.ascontiguousarray(vectors)


class _Sentences:
    """What gensim iterates over in each epoch. It would cut off long sentences, so they are split."""

    def __init__(self, text: TrainingText) -> None:
        self._ids = text.ids
        self._words = np.array(text.vocabulary["word"].to_list(), dtype=object)
        self._starts = text.starts

    def __iter__(self) -> Iterator[list[str]]:
        for start, end in pairwise(self._starts):
            for first in range(start, end, _GENSIM_SENTENCE_LIMIT):
                yield self._words[self._ids[first : min(end, first + _GENSIM_SENTENCE_LIMIT)]].tolist()


def _train_with_gensim(text: TrainingText, settings: Sgns, seed: int) -> Array:
    require_gensim('trainer = "gensim"', "remove that key: the default trainer runs the same algorithm")
    from gensim.models import Word2Vec

    model = Word2Vec(
        sg=1,
        vector_size=settings.dimensions,
        window=settings.window,
        min_count=1,
        negative=settings.negatives,
        sample=settings.sample,
        seed=seed,
        workers=1,
    )
    model.build_vocab_from_freq(dict(text.vocabulary.iter_rows()))
    model.train(_Sentences(text), total_words=len(text.ids), epochs=settings.epochs)
    return np.asarray(model.wv[text.vocabulary["word"].to_list()])


TRAINERS: dict[str, Callable[[TrainingText, Sgns, int], Array]] = {
    "numba": _train_with_numba,
    "gensim": _train_with_gensim,
}
