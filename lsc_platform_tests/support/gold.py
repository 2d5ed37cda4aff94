"""A made-up task in the layout of SemEval-2020."""

import gzip

from lsc_platform_tests.support.corpora import PLANTED, SMALL_SGNS, made_up_text


def write_semeval(site):
    for name, year in (("corpus1", 1850), ("corpus2", 1950)):
        text = made_up_text(year, 0, 900).lower().replace(". ", "\n").replace(PLANTED, f"{PLANTED}_nn")
        site.write(f"raw/semeval_eng/{name}/lemma/c.txt.gz", gzip.compress(text.encode(), mtime=0))
        site.write(f"raw/semeval_eng/{name}/token/c.txt.gz", gzip.compress(b"not lemmas"))
    graded = {f"{PLANTED}_nn": 0.9, "song": 0.1, "king": 0.1, "horse": 0.1, "absent_vb": 0.5}
    site.write("raw/semeval_eng/targets.txt", "\n".join(graded))
    site.write("raw/semeval_eng/truth/graded.txt", "".join(f"{word}\t{score}\n" for word, score in graded.items()))
    site.write(
        "raw/semeval_eng/truth/binary.txt",
        "".join(f"{word}\t{int(score > 0.4)}\n" for word, score in graded.items()),
    )
    return site.root / "raw/semeval_eng"


def tuned_study(site, **tuning):
    write_semeval(site)
    sources = [
        {"format": "lines", "path": f"raw/semeval_eng/{name}/lemma", "period": name} for name in ("corpus1", "corpus2")
    ]
    site.study(
        periods=["corpus1", "corpus2"],
        languages={"en": {"sources": sources, "annotator": "source"}},
        sgns=SMALL_SGNS,
        gold={"words": "raw/semeval_eng"},
        tuning=tuning,
    )
