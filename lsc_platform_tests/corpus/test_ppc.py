import io
import shutil
import tarfile
from pathlib import Path

import pytest

from lsc_platform.corpus.annotation import annotate_texts
from lsc_platform.errors import UserError
from lsc_platform_tests.support.formats import ccl, nkjp, read, sentences_of, sitting_header, sitting_text

SPEECH = [
    ("komentarz", "Witam p."),
    ("komentarz", "Nowaka,"),
    ("komentarz", "(Oklaski)."),
    ("inny", "Brawo!"),
    ("komentarz", "który wrócił."),
    ("komentarz", "To wszystko"),
    ("komentarz", "(brawa)."),
    ("komentarz", "Dziękuję."),
]
WHOLE = ["Witam p. Nowaka, który wrócił.", "Brawo!", "To wszystko", "Dziękuję."]
# As a tagger would cut it: each utterance by itself.
LAYER = [
    "Witam p .",
    "Nowaka ,",
    "( Oklaski ) .",
    "Brawo !",
    "który wrócił .",
    "To wszystko",
    "( brawa ) .",
    "Dziękuję .",
]
LAYER_TOKENS = [[(form, form.upper() + ":", "fin") for form in sentence.split()] for sentence in LAYER]


def write_sitting(site, place, date):
    site.write(f"{place}/header.xml", sitting_header(date))
    return site.write(f"{place}/text_structure.xml", sitting_text(SPEECH, [("a", f"Posiedzenie {place} {date}.")]))


def test_sentences_are_joined_across_utterances_notes_and_interruptions(site):
    (document,) = read("ppc", site.write("text_structure.xml", sitting_text(SPEECH)))
    assert document.text.split("\n\n") == WHOLE
    tokens = annotate_texts([("", document.text)], "blank:pl", "pl")
    assert tokens["sentence"].n_unique() == len(WHOLE)


@pytest.mark.parametrize(("name", "layer"), [("ann_morphosyntax.xml", nkjp), ("anno.ccl", ccl)])
def test_a_layer_gives_the_chosen_lemmas_in_whole_sentences(site, name, layer):
    site.write(name, layer(LAYER_TOKENS))
    sentences = sentences_of(read("ppc", site.write("text_structure.xml", sitting_text(SPEECH)))[0])
    assert ["".join(form for form, _, _ in each) for each in sentences] == [each.replace(" ", "") for each in WHOLE]
    words = [token for each in sentences for token in each if token[0].isalpha()]
    assert all(lemma == form.upper() + ":" and pos == "VERB" for form, lemma, pos in words)


@pytest.mark.parametrize(
    ("name", "layer", "fault"),
    [
        ("anno.ccl", ccl([[("zupełnie", "x", "adv"), ("inne", "x", "adj")]]), "2 of its 2 tokens are not in"),
        ("anno.ccl", "<chunkList><sentence><tok><orth>Witam</orth></tok></sentence></chunkList>", "no token of this"),
        ("anno.ccl", "<chunkList/>", "it has no tokens"),
        ("ann_morphosyntax.xml", nkjp(LAYER_TOKENS)[:-30], "ann_morphosyntax.xml, line 1"),
        ("anno.ccl.gz", "not gzip", "cannot be read"),
    ],
)
def test_a_sitting_whose_layer_is_unusable_is_read_without_it(site, name, layer, fault):
    site.write(name, layer)
    (document,) = read("ppc", site.write("text_structure.xml", sitting_text(SPEECH)))
    assert (document.text.split("\n\n"), document.tokens) == (WHOLE, None)
    assert fault in document.annotation_fault


@pytest.mark.slow
def test_sittings_sent_to_the_fallback_are_counted_and_an_uneven_mix_fails_a_check(site):
    for name, year in {"a": 1850, "b": 1950}.items():
        site.write(f"raw/{name}/header.xml", sitting_header(year))
        site.write(f"raw/{name}/text_structure.xml", sitting_text([("x", f"Nowy dom {year}")]))
        site.write(f"raw/{name}/anno.ccl", ccl([[("Nowy", "nowy", "adj:sg:nom:m3:pos"), ("dom", "dom", "subst:sg")]]))
    polish = {"sources": [{"format": "ppc", "path": "raw"}], "annotator": "source", "fallback_annotator": "lookup"}
    site.study(languages={"pl": polish})
    assert site.build("corpus_summary")["corpus_summary pl"].record.checks[0].passed
    assert set(site.result("frequencies")["word"]) == {"nowy_adj", "dom_noun"}
    site.write("raw/b/anno.ccl", "<chunkList>")
    built = site.build("corpus_summary")
    assert built["tokens pl 1900-1999"].record.metadata["documents whose own annotation is unusable"] == 1
    mix = built["corpus_summary pl"].record.checks[0]
    assert not mix.passed
    assert "100% of the tokens in 1900-1999 and 0% in 1800-1899" in mix.finding
    assert site.result("documents")["annotation_fault"].is_null().to_list() == [True, False]


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_the_preset_keeps_every_early_sitting_and_only_plenary_sejm_later(site, packing):
    sittings = {
        "1922-1927/senat/posiedzenia/pp/a": 1923,
        "1961-1965/sejm/posiedzenia/pp/b": 1963,
        "1991-1993/sejm/posiedzenia/pp/c": 1992,
        "1991-1993/sejm/komisje/kf/d": 1992,
        "1991-1993/senat/posiedzenia/pp/e": 1992,
    }
    for place, year in sittings.items():
        write_sitting(site, f"{'unpacked' if packing else 'raw/ppc'}/{place}", f"{year}-05-06")
    if packing:
        shutil.make_archive(site.root / "raw/ppc/all", packing, site.root / "unpacked")
    built = site.build("corpus", name="ppc")
    kept = [name for period in ("1919-1961", "1989-2023") for name in built[f"corpus pl {period}"].table()["name"]]
    assert [place for place in sittings if any(place in name for name in kept)] == [*sittings][0:3:2]
    assert len(kept) == 2
    assert len(built["corpus pl 1919-1961"].table("left_out")) == 3


def test_an_unwanted_sitting_is_not_unpacked(site, monkeypatch):
    write_sitting(site, "unpacked/a", "1923-05-06")
    site.write("unpacked/a/anno.ccl", "x" * 100_000)
    archive = Path(shutil.make_archive(site.root / "all", "zip", site.root / "unpacked"))
    monkeypatch.setattr("lsc_platform.corpus.readers.archives.MAX_MEMBER_BYTES", 99_999)
    assert [document.text for document in read("ppc", archive, years="1989-2023")] == [""]
    with pytest.raises(UserError, match=r"anno\.ccl is over"):
        read("ppc", archive)


def test_a_compressed_tar_is_unpacked_in_its_own_order(site, monkeypatch):
    names = ["anno.ccl", "text_structure.xml", "header.xml"]  # the reader asks for them the other way round
    write_sitting(site, "a", "1923-05-06")
    site.write("a/anno.ccl", ccl(LAYER_TOKENS))
    with tarfile.open(site.root / "all.tar.gz", "w:gz") as tar:
        for name in names:
            tar.add(site.root / "a" / name, f"a/{name}")
    unpacked, extract = [], tarfile.TarFile.extractfile

    def noting(tar, member):
        unpacked.append(Path(member.name).name)
        return extract(tar, member)

    monkeypatch.setattr(tarfile.TarFile, "extractfile", noting)
    read("ppc", site.root / "all.tar.gz")
    assert unpacked == names


def test_paths_in_an_archive_cannot_lead_outside(site, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(site.write("deep/tmp/keep", "").parent))
    with tarfile.open(site.root / "a.tar", "w") as tar:
        member, content = tarfile.TarInfo("../../text_structure.xml"), sitting_text(SPEECH).encode()
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
        link = tarfile.TarInfo("../../header.xml")
        link.type, link.linkname = tarfile.SYMTYPE, str(site.write("private.xml", sitting_header("1999")))
        tar.addfile(link)
    assert [document.date for document in read("ppc", site.root / "a.tar")] == [""]
    assert not list(site.root.rglob("text_structure.xml"))
