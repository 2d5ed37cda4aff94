"""The stages that read usage matrices, at the thesis's size: 13,000 lemmas, 50 usages, 1,024 dimensions.

python -m benchmarks.matrices

The vectors are random, with two senses a word, and are deleted afterwards.
"""

import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.studies import work_folder
from benchmarks.timing import measure

WORDS, USAGES, DIMENSIONS = 13_000, 25, 1_024


def on_loaded(function, chunk):
    function(chunk.load())


def run(folder):
    from lsc_platform.compute.arrays import write_blocks
    from lsc_platform.compute.workers import Workers
    from lsc_platform.contextual import metrics
    from lsc_platform.contextual.geometry import MARKED
    from lsc_platform.contextual.matrices import UsageMatrices
    from lsc_platform.controls.permutation import permutation_test
    from lsc_platform.controls.sense_change import compare_senses

    generator, files = np.random.default_rng(0), {period: Path(folder, f"{period}.npy") for period in "ab"}
    centres = generator.standard_normal((2, DIMENSIONS), np.float32)
    for path in files.values():
        blocks = (
            centres[generator.integers(2, size=1_000)] + generator.random((1_000, DIMENSIONS), np.float32)
            for _ in range(WORDS * USAGES // 1_000)
        )
        write_blocks(path, (WORDS * USAGES, DIMENSIONS), np.float32, blocks)
    rows = pl.select(row=pl.int_range(WORDS * USAGES)).with_columns(
        word=(pl.col("row") // USAGES).cast(pl.String),
        unit="row",
    )
    matrices = UsageMatrices(
        pl.concat(rows.with_columns(period=pl.lit(period)) for period in files).sort("word", maintain_order=True),
        files,
        None,
        MARKED,
    )
    stages = {
        "metrics": metrics.measure,
        "permutation test": partial(permutation_test, seed=0),
        "senses": partial(compare_senses, seed=0),
    }
    with Workers() as workers:
        for name, function in stages.items():
            started = time.perf_counter()
            workers.map(name, [partial(on_loaded, function, chunk) for chunk in matrices.chunks()])
            print(f"{name}: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    if sys.argv[1:]:
        run(sys.argv[1])
    else:
        with TemporaryDirectory(dir=work_folder("matrices")) as temporary:
            measured = measure(sys.executable, "-m", "benchmarks.matrices", temporary)
        print(f"{measured.output}peak {measured.peak_gb:.2f} GB a process, {measured.peak_total_gb:.2f} GB in all")
