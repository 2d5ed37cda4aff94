"""Export a study, and verify the archive as a reviewer would."""

import hashlib
import zipfile

import polars as pl
import pytest

from lsc_platform.archive.comparing import difference
from lsc_platform.archive.exporting import export_study
from lsc_platform.archive.verifying import Verification
from lsc_platform.errors import UserError
from lsc_platform_tests.support.corpora import PLANTED, SMALL_SGNS, Site, made_up_text

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def author(tmp_path_factory, workers):
    site = Site(tmp_path_factory.mktemp("author"), workers)
    site.add_texts(sentences=30)
    site.write("lists/phrases.txt", "of the\n")
    site.write("annotations/study/words.csv", "word,verdict\nriver,noise\n")
    site.study(sgns=SMALL_SGNS | {"epochs": 3}, controls={"shuffles": 2, "seeds": 1}, phrases="lists/phrases.txt")
    site.run()
    site.archive = export_study("study", site.folder, None)
    return site


def test_an_archive_has_all_that_a_paper_needs_and_no_corpus(author):
    with zipfile.ZipFile(author.archive) as archive:
        names, checksums = set(archive.namelist()), pl.read_csv(archive.read("corpus-checksums.csv"))
        assert b"@mastersthesis{betschart2024" in archive.read("references.bib")
    assert names >= {"study.toml", "annotations/words.csv", "manifest.json", "tables/ranked_change.csv", "report.html"}
    assert any(name.startswith("figures/") for name in names)
    assert not any("1850.txt" in name for name in names)
    expected = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in (author.root / "raw/en").iterdir()}
    assert dict(checksums.select("file", "sha256").rows()) == expected


def test_a_reviewer_with_only_the_corpus_gets_the_same_tables_and_hears_of_an_altered_one(author, site, tmp_path):
    with pytest.raises(UserError, match="Say where the corpus is with --corpus"):
        Verification.open(author.archive, site.folder, [])
    with zipfile.ZipFile(author.archive) as whole, zipfile.ZipFile(tmp_path / "altered.zip", "w") as altered:
        for name in whole.namelist():
            is_altered = name == "tables/frequencies.csv"
            altered.writestr(
                name, whole.read(name).replace(PLANTED.encode(), b"tank") if is_altered else whole.read(name)
            )
        tables = sum(name.startswith("tables/") for name in whole.namelist())
    printed = site.lsc("verify", tmp_path / "altered.zip", "--corpus", author.root / "raw/en", succeeds=False)
    assert "altered since its export: tables/frequencies.csv" in printed
    assert f"{tables - 1} of {tables} tables are the same" in printed


def test_a_corpus_that_differs_is_named_before_any_work(author, site):
    site.add_texts(years=range(1851, 1861), sentences=30)
    site.write("raw/en/1851.txt", made_up_text(1851, 9))
    found = dict.fromkeys(how for _, how in Verification.open(author.archive, site.folder, []).differences_in_inputs())
    assert list(found) == [
        "changed: 1851.txt",
        "missing: 1850.txt, 1950.txt, 1951.txt, 1952.txt, 1953.txt and 6 more",
        "new: 1860.txt",
    ]


def test_outdated_results_an_existing_file_and_a_cut_archive_are_refused(author, site):
    with pytest.raises(UserError, match="exists already"):
        export_study("study", author.folder, author.archive)
    with pytest.raises(UserError, match="no whole archive"):
        Verification.open(site.write("cut.zip", author.archive.read_bytes()[:5_000]), site.folder, [])
    added = author.write("raw/en/1970.txt", made_up_text(1970, 0))
    with pytest.raises(UserError, match="Run: lsc run study"):
        export_study("study", author.folder, None)
    added.unlink()
    assert list(author.archive.parent.iterdir()) == [author.archive]


def test_tables_differ_by_their_values_and_not_by_rounding_or_order():
    def table(**scores):
        return pl.DataFrame({"word": list(scores), "score": list(scores.values())})

    before = table(a="0.1", b="0.2", c=None)
    assert difference("t", before, table(c=None, b="0.20000000001", a="0.1")) is None
    assert difference("t", before, table(a="0.1", b="0.5", d="1")) == (
        "1 of 3 rows are gone, and 1 are new. Differs: score in 1 rows (by up to 0.3)."
    )


def test_a_metadata_table_among_the_texts_is_no_new_text(site):
    site.write("raw/c/a.csv", f"year,who,text\n1850,A,{made_up_text(1850, 0, 5)}\n1950,A,{made_up_text(1950, 0, 5)}")
    site.write("raw/c/who.csv", "who,party\nA,Whig")
    source = {"format": "table", "path": "raw/c", "metadata": "raw/c/who.csv", "join_on": "who"}
    site.study(languages={"en": {"sources": [source]}})
    site.run()
    assert Verification.open(export_study("study", site.folder, None), site.folder, []).differences_in_inputs() == []


def test_a_new_document_moves_no_others_row():
    documents = pl.DataFrame({"language": "en", "period": "p", "name": ["a", "b", "c"], "year": ["1", "2", "3"]})
    assert difference("documents", documents.tail(2), documents) == "0 of 2 rows are gone, and 1 are new."
