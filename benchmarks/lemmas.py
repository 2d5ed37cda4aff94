"""How often `lookup` gives a treebank's lemma, on its nouns, verbs, adjectives and adverbs.

python -m benchmarks.lemmas FILE.conllu ...    (named as in Universal Dependencies, such as en_pud-ud-test.conllu)
"""

import sys
from pathlib import Path

import polars as pl
import simplemma

from lsc_platform.corpus.annotation import annotate_texts
from lsc_platform.corpus.typography import plain_word

CONTENT_TAGS = ["NOUN", "VERB", "ADJ", "ADV"]


def sentences(path):
    for block in path.read_text(encoding="utf-8").split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines()]
        yield [row[1:4] for row in rows if row[0].isdecimal()]


def compare(path):
    """Each content word with the treebank's lemma, ours and plain simplemma's. The treebank's tokens are kept."""
    language, texts, wanted = path.name.partition("_")[0], [], []
    for number, words in enumerate(sentences(path)):
        text = ""
        for form, lemma, tag in words:
            if tag in CONTENT_TAGS:
                wanted.append((str(number), len(text), form, lemma))
            text += f"{form} "
        texts.append((str(number), text))
    tokens = annotate_texts(texts, "lookup", language)
    ours = {(key, start): lemma for key, start, lemma in tokens.select("key", "start", "lemma").iter_rows()}
    rows = []
    for key, start, form, lemma in wanted:
        lemmas = (lemma, ours.get((key, start), ""), simplemma.lemmatize(form, language))
        rows.append((form, *(plain_word(each, language).rstrip(".") for each in lemmas)))  # we cut "8." in two
    return pl.DataFrame(rows, schema=["form", "gold", "ours", "simplemma"], orient="row")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        table = compare(Path(name))
        shares = {column: f"{(table[column] == table['gold']).mean():.1%}" for column in ("ours", "simplemma")}
        print(Path(name).name, len(table), shares)
