"""Each tagset's map, on real tags beside a treebank's universal ones where we have both."""

import csv

import numpy as np
import pytest

from lsc_platform.corpus.tagsets import TagVotes, to_upos
from lsc_platform_tests.support.formats import read

CONTENT = ("NOUN", "VERB", "ADJ", "ADV", "ADP", "NUM")


def universal(tags):
    votes = TagVotes()
    votes.add(tags)
    return votes.tagset, [to_upos(tag, votes.tagset) for tag in tags]


def treebank(path):
    """Each sentence's forms, universal tags and own tags."""
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        rows = [row for line in block.splitlines() if (row := line.split("\t"))[0].isdecimal()]
        yield [[row[column] for row in rows] for column in (1, 3, 4)]


def assert_agrees(tags, gold, tagset, least):
    found, mapped = universal(tags)
    assert found == tagset
    assert np.mean([each is None for each in mapped]) < 0.005
    for wanted in CONTENT:
        assert np.mean([ours == wanted for ours, theirs in zip(mapped, gold, strict=True) if theirs == wanted]) > least


@pytest.mark.parametrize(
    ("folder", "name", "tagset"),
    [("ud-pud", "en_pud-ud-test.conllu", "Penn"), ("formats", "ud-polish-pud/pl_pud-ud-test.conllu", "NKJP")],
)
def test_a_treebanks_own_tags_give_its_universal_ones(real, folder, name, tagset):
    sentences = list(treebank(real(folder) / name))
    assert_agrees(
        [tag for each in sentences for tag in each[2]], [tag for each in sentences for tag in each[1]], tagset, 0.9
    )


@pytest.mark.parametrize(("code", "model", "tagset"), [("en", "en", "CLAWS5"), ("de", "ger", "STTS")])
def test_a_taggers_tags_give_the_treebanks_universal_ones(real, code, model, tagset):
    from HanTa.HanoverTagger import HanoverTagger

    tagger = HanoverTagger(f"morphmodel_{model}.pgz")
    sentences = list(treebank(real("ud-pud") / f"{code}_pud-ud-test.conllu"))[:150]
    tags = [tag for forms, _, _ in sentences for tag in tagger.tag_sent(forms, taglevel=0)]
    spelt = [tag.replace("(", "").replace(")", "") for tag in tags]  # it writes ADJA as ADJ(A)
    assert_agrees(spelt, [tag for each in sentences for tag in each[1]], tagset, 0.6)  # the tagger errs too


@pytest.mark.slow
def test_cohas_tags(real):
    words, tags = [], []
    for path in (real("gold") / "dwug_en" / "data").glob("*/uses.csv"):
        with path.open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                words.append((len(tags) + int(row["indexes_target_token_tokenized"]), row["lemma"][-2:]))
                tags += row["context_pos"].split(" ")
    tagset, mapped = universal(tags)
    assert tagset == "CLAWS7"
    assert np.mean([each is None for each in mapped]) < 0.005
    assert np.mean([mapped[place] == {"nn": "NOUN", "vb": "VERB"}[kind] for place, kind in words]) > 0.95


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("PRP VBD IN DT JJ NNS", "PRON VERB ADP DET ADJ NOUN"),
        ("PNP VVD PRP AT0 AJ0-NN1 NN2", "PRON VERB ADP DET ADJ NOUN"),
        ("pphs1 vvd_vvn@ ii21 ii22 md nn2", "PRON VERB ADP ADP ADJ NOUN"),
        ("adj:sg:nom:f:pos adv:pos num:pl:nom:m1:rec ppron3:sg praet:sg:f", "ADJ ADV NUM PRON VERB"),
        ("PN VB.PRT.AKT PP PM AB RG KN IN MAD", "PRON VERB ADP PROPN ADV NUM CCONJ INTJ PUNCT"),
        ("Pron V A N Adv Adp C Num Punct", "PRON VERB ADJ NOUN ADV ADP CCONJ NUM PUNCT"),
    ],
)
def test_a_tag_means_what_its_tagset_says(tags, expected):
    assert universal(tags.split())[1] == expected.split()


def test_an_unknown_tagset_gives_no_pos_and_says_so(site):
    (document,) = read("vertical", site.write("a.vrt", "ženy\tžena\tNNFP1XXXXXA\nspí\tspát\tVBXPXXX3PXAA\n"))
    assert document.tokens.pos == [None, None]
    assert "NNFP1" in document.annotation_fault
