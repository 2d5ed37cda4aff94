"""A corpus of the PPC's size and layout, from reading to sampled usages and one SGNS epoch.

python -m benchmarks.scale STUDY 16 160

STUDY is a Polish study that has been run; sizes are millions of tokens. Its real sentences are drawn
at random into sittings with CCL annotation. Some words get made-up variants, so that the vocabulary
goes on growing as a real one does. The folder is deleted afterwards.
"""

import os
import sys
import zlib
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import tomlkit

from benchmarks.studies import FOLDER, work_folder
from benchmarks.timing import lsc
from lsc_platform.compute.workers import Workers
from lsc_platform.corpus.token_table import shard_paths
from lsc_platform.defs.planner import Planner

SENTENCES_PER_SITTING = 3_200  # about 50,000 tokens, as in the PPC
EARLY_SHARE = 0.16
NEW_WORDS_PER_SITTING = 300
TEI = '<teiCorpus xmlns="http://www.tei-c.org/ns/1.0"><TEI><text><body><div>{}</div></body></text></TEI></teiCorpus>'
HEADER = '<teiHeader xmlns="http://www.tei-c.org/ns/1.0"><sourceDesc><bibl><date>{}-01-01</date></bibl></sourceDesc></teiHeader>'
TOKEN = '<tok><orth>{}</orth><lex disamb="1"><base>{}</base><ctag>{}</ctag></lex></tok>'


@cache
def real_sentences(study):
    shards = [path for item in Planner.load(study, FOLDER).latest().all("tokens") for path in shard_paths(item.path)]
    form, lemma = (pl.col(name).str.replace_many(["&", "<"], ["&amp;", "&lt;"]) for name in ("form", "lemma"))
    return pl.concat(
        pl.read_parquet(shard)
        .group_by("document", "sentence", maintain_order=True)
        .agg(text=form.str.join(" "), tokens=pl.format(TOKEN, form, lemma, "pos").str.join(), size=pl.len())
        for shard in shards
    )


def write_sitting(study, root, number):
    generator, sentences = np.random.default_rng(number), real_sentences(study)
    drawn = sentences[generator.integers(len(sentences), size=SENTENCES_PER_SITTING)]
    texts, tokens = drawn["text"].to_list(), drawn["tokens"].to_list()
    for place, rank in enumerate(generator.zipf(1.1, NEW_WORDS_PER_SITTING) % 200_000):
        word = "wyraz" + "".join(chr(ord("a") + int(digit)) for digit in str(rank))
        texts[place], tokens[place] = (
            f"{word} {texts[place]}",
            TOKEN.format(word, word, "subst") + tokens[place],
        )
    year = 1930 if generator.random() < EARLY_SHARE else 2000
    folder = Path(root, "raw", str(year), "sejm", "posiedzenia", "pp", f"{year}-sjm-ppxxx-{number:05}-01")
    folder.mkdir(parents=True)
    (folder / "header.xml").write_text(HEADER.format(year))
    (folder / "text_structure.xml").write_text(
        TEI.format("".join(f'<u who="#a">{text}</u>' for text in texts)), encoding="utf-8"
    )
    layer = "".join(f"<chunk><sentence>{sentence}</sentence></chunk>" for sentence in tokens)
    (folder / "anno.ccl.gz").write_bytes(zlib.compress(f"<chunkList>{layer}</chunkList>".encode(), 1, wbits=31))
    return drawn["size"].sum() + NEW_WORDS_PER_SITTING


def run(study, millions):
    sittings = round(
        millions * 1e6 / (real_sentences(study)["size"].mean() * SENTENCES_PER_SITTING + NEW_WORDS_PER_SITTING)
    )
    with TemporaryDirectory(dir=work_folder("scale")) as root:
        with Workers() as workers:
            tokens = sum(workers.map("", [partial(write_sitting, study, root, number) for number in range(sittings)]))
        settings = {
            "periods": ["1919-1961", "1989-2023"],
            "words": "lemma",
            "languages": {"pl": {"sources": [{"format": "ppc", "path": "raw"}], "annotator": "source"}},
            "sgns": {"epochs": 1},
            "contextual": {"max_words": 13_000},
        }
        Path(root, "studies").mkdir()
        Path(root, "studies", "scale.toml").write_text(tomlkit.dumps(settings))
        print(f"{tokens:,} tokens in {sittings:,} sittings", flush=True)
        for asset in ("corpus", "word_ids", "usages", "sgns_model"):
            step = lsc("run", "scale", "--until", asset, env=os.environ | {"LSC_DATA": root})
            print(
                f"  to {asset}: {step.seconds:.0f} s; peak {step.peak_gb:.2f} GB a process, "
                f"{step.peak_total_gb:.2f} GB in all",
                flush=True,
            )
        results = Path(root, "results", "scale")
        print(
            f"  {pl.read_parquet(results / 'frequencies.parquet')['word'].n_unique():,} lemmas, "
            f"{len(pl.read_parquet(results / 'usages.parquet')):,} usages"
        )


if __name__ == "__main__":
    from benchmarks import scale  # so that workers import these functions and keep their cache

    for size in sys.argv[2:]:
        scale.run(sys.argv[1], float(size))
