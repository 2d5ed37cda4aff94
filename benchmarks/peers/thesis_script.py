"""The SGNS thesis's procedure as a plain script: full spaCy on each novel, gensim on all cores, Procrustes.

python thesis_script.py FOLDER PIPELINE
"""

import os
import random
import re
import sys
from pathlib import Path

import numpy as np
import spacy
from gensim.models import Word2Vec
from lxml import etree
from scipy.linalg import orthogonal_procrustes

PERIODS = [(1840, 1875), (1885, 1920)]


def main(folder, pipeline):
    nlp = spacy.load(pipeline)
    nlp.max_length = 10_000_000
    corpora = [[] for _ in PERIODS]
    for path in sorted(Path(folder).glob("*.xml")):
        tree = etree.parse(path)
        date = tree.find(".//{*}bibl[@type='firstEdition']/{*}date")
        year = int(re.search(r"\d{4}", date.get("when") or date.text)[0])
        text = " ".join("".join(tree.find(".//{*}body").itertext()).split())
        for corpus, (first, last) in zip(corpora, PERIODS, strict=True):
            if first <= year <= last:
                corpus += [
                    [f"{word.lemma_}_{word.pos_}".lower() for word in sentence if word.is_alpha]
                    for sentence in nlp(text).sents
                ]
    models = []
    for corpus in corpora:
        random.shuffle(corpus)
        models.append(
            Word2Vec(corpus, sg=1, vector_size=300, window=10, min_count=5, epochs=5, workers=os.cpu_count()).wv
        )
    shared = [word for word in models[0].index_to_key if word in models[1]]
    earlier, later = (np.array([model.get_vector(word, norm=True) for word in shared]) for model in models)
    cosines = ((earlier @ orthogonal_procrustes(earlier, later)[0]) * later).sum(axis=1)
    print(len(shared), cosines.mean())


if __name__ == "__main__":
    main(*sys.argv[1:])
