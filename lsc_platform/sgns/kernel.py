"""The inner loop of skip-gram with negative sampling (Mikolov et al. 2013), as gensim runs it.

Matrices are flat, with rows of `stride` values, and words are passed as their rows' offsets.
"""

import numpy as np
from numba import njit

from lsc_platform.compute.arrays import Array
from lsc_platform.compute.splitmix import INCREMENT, mixed
from lsc_platform.sgns.lanes import WIDTH, load, multiply_add, prefetch, spread, store, total

START_RATE, END_RATE = 0.025, 0.0001
_MAX_DOT = 6
_SIGMOID = (1 / (1 + np.exp(-np.linspace(-_MAX_DOT, _MAX_DOT, 1001)))).astype(np.float32)
_PER_UNIT = np.float32(1000 / (2 * _MAX_DOT))
_LOW, _HIGH = np.uint64(0xFFFFFFFF), np.uint64(32)
_mix = njit(inline="always")(mixed)


def alias_table(weights: Array) -> Array:
    """Walker's alias table: a 32-bit threshold and another word for each word, for draws in one step."""
    scaled = (weights * len(weights) / weights.sum()).tolist()
    shares, others = [1.0] * len(scaled), list(range(len(scaled)))
    light = [word for word, share in enumerate(scaled) if share < 1]
    heavy = [word for word, share in enumerate(scaled) if share >= 1]
    while light and heavy:
        word, donor = light.pop(), heavy[-1]
        shares[word], others[word] = scaled[word], donor
        scaled[donor] -= 1 - scaled[word]
        if scaled[donor] < 1:
            light.append(heavy.pop())
    return np.column_stack([np.array(shares) * _LOW, others]).astype(np.uint32)


@njit(inline="always")
def _draw(noise: Array, bits: np.uint64) -> np.int64:
    word = np.int64(((bits >> _HIGH) * np.uint64(len(noise))) >> _HIGH)
    other = np.int64(noise[np.uint64(word), 1])
    return word if (bits & _LOW) <= noise[np.uint64(word), 0] else other


@njit(inline="always")
def _step(dot: np.float32, label: float, rate: np.float32) -> np.float32:
    """The gradient's factor. Like gensim, leave saturated pairs alone."""
    if not abs(dot) < _MAX_DOT:
        return np.float32(0)
    sigmoid: np.float32 = _SIGMOID[np.uint32((dot + np.float32(_MAX_DOT)) * _PER_UNIT)]
    return (np.float32(label) - sigmoid) * rate


@njit(inline="always")
def _update_in_turn(
    inputs: Array,
    outputs: Array,
    stride: int,
    word: int,
    centre: int,
    drawn: Array,
    first: int,
    count: int,
    rate: np.float32,
    gradient: Array,
) -> None:
    """One pair with any number of negatives, of which some may be the same word."""
    for column in range(0, stride, WIDTH):
        store(gradient, column, load(inputs, word + column))
    for number in range(count + 1):
        target = drawn[first + number - 1] if number else centre
        if number and target == centre:
            continue
        dot = spread(0)
        for column in range(0, stride, WIDTH):
            dot = multiply_add(load(inputs, word + column), load(outputs, target + column), dot)
        step = spread(_step(total(dot), 0.0 if number else 1.0, rate))
        for column in range(0, stride, WIDTH):
            output = load(outputs, target + column)
            store(gradient, column, multiply_add(step, output, load(gradient, column)))
            store(outputs, target + column, multiply_add(step, load(inputs, word + column), output))
    for column in range(0, stride, WIDTH):
        store(inputs, word + column, load(gradient, column))


@njit(inline="always")
def _update_together(
    inputs: Array,
    outputs: Array,
    stride: int,
    word: int,
    centre: int,
    drawn: Array,
    first: int,
    rate: np.float32,
) -> bool:
    """One pair with five negatives, in two passes. It declines if two targets are one word.

    Six different targets do not affect each other, so this equals `_update_in_turn`.
    """
    at = np.uint64(first)
    a, b, c = drawn[at], drawn[at + np.uint64(1)], drawn[at + np.uint64(2)]
    d, e = drawn[at + np.uint64(3)], drawn[at + np.uint64(4)]
    clash = (a == b) | (a == c) | (a == d) | (a == e) | (b == c) | (b == d) | (b == e) | (c == d) | (c == e) | (d == e)
    if clash | (centre == a) | (centre == b) | (centre == c) | (centre == d) | (centre == e):
        return False
    next_a, next_b, next_c = drawn[at + np.uint64(5)], drawn[at + np.uint64(6)], drawn[at + np.uint64(7)]
    next_d, next_e = drawn[at + np.uint64(8)], drawn[at + np.uint64(9)]
    for_centre = for_a = for_b = for_c = for_d = for_e = spread(0)
    for column in range(0, stride, WIDTH):
        vector = load(inputs, word + column)
        for_centre = multiply_add(vector, load(outputs, centre + column), for_centre)
        for_a = multiply_add(vector, load(outputs, a + column), for_a)
        for_b = multiply_add(vector, load(outputs, b + column), for_b)
        for_c = multiply_add(vector, load(outputs, c + column), for_c)
        for_d = multiply_add(vector, load(outputs, d + column), for_d)
        for_e = multiply_add(vector, load(outputs, e + column), for_e)
        prefetch(outputs, next_a + column)
        prefetch(outputs, next_b + column)
    targets = (
        (centre, spread(_step(total(for_centre), 1.0, rate))),
        (a, spread(_step(total(for_a), 0.0, rate))),
        (b, spread(_step(total(for_b), 0.0, rate))),
        (c, spread(_step(total(for_c), 0.0, rate))),
        (d, spread(_step(total(for_d), 0.0, rate))),
        (e, spread(_step(total(for_e), 0.0, rate))),
    )
    for column in range(0, stride, WIDTH):
        vector = updated = load(inputs, word + column)
        for target, step in targets:
            output = load(outputs, target + column)
            updated = multiply_add(step, output, updated)
            store(outputs, target + column, multiply_add(step, vector, output))
        store(inputs, word + column, updated)
        prefetch(outputs, next_c + column)
        prefetch(outputs, next_d + column)
        prefetch(outputs, next_e + column)
    return True


@njit(cache=True, nogil=True)
def train_epoch(
    ids: Array,
    starts: Array,
    inputs: Array,
    outputs: Array,
    stride: int,
    keep_below: Array,
    noise: Array,
    window: int,
    negatives: int,
    rate_from: float,
    rate_to: float,
    seed: np.uint64,
) -> None:
    """One pass over the sentences, with frequent words subsampled and windows shrunk at random."""
    state = seed
    sentence = np.empty(np.max(np.diff(starts)), np.int64)
    gradient = np.empty(stride, np.float32)
    # Negatives are drawn well ahead of their pair, so that their rows can be fetched in the meantime.
    drawn = np.zeros(negatives * 512, np.int64)
    first = refill_at = len(drawn) - negatives
    for slot in range(first, len(drawn)):
        state += INCREMENT
        drawn[slot] = _draw(noise, _mix(state)) * stride
    for number in range(len(starts) - 1):
        length = 0
        for position in range(starts[number], starts[number + 1]):
            state += INCREMENT
            sentence[length] = ids[position] * stride
            length += (_mix(state) & _LOW) <= keep_below[ids[position]]
        for position in range(length):
            progress = (starts[number] + position) / len(ids)
            rate = np.float32(rate_from + (rate_to - rate_from) * progress)
            state += INCREMENT
            reach = 1 + int(np.int64(((_mix(state) >> _HIGH) * np.uint64(window)) >> _HIGH))
            centre = sentence[position]
            for other in range(max(0, position - reach), min(length, position + reach + 1)):
                if other == position:
                    continue
                if first == refill_at:
                    for slot in range(negatives):
                        drawn[slot] = drawn[first + slot]
                    for slot in range(negatives, len(drawn)):
                        state += INCREMENT
                        drawn[slot] = _draw(noise, _mix(state)) * stride
                    first = 0
                word = sentence[other]
                if negatives != 5 or not _update_together(inputs, outputs, stride, word, centre, drawn, first, rate):
                    _update_in_turn(inputs, outputs, stride, word, centre, drawn, first, negatives, rate, gradient)
                first += negatives
