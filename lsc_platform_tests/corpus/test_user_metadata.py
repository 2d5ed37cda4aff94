"""Metadata from file names and joined tables, labelled sentences, and studies from a notebook."""

import pandas as pd
import polars as pl
import pytest

from lsc_platform.api import UserError, run_study
from lsc_platform.api.in_memory import save_study
from lsc_platform.contextual.labels import read_labels
from lsc_platform.study.name_patterns import compile_pattern, parts_of
from lsc_platform_tests.support.corpora import PERIODS, SMALL_SGNS, made_up_text


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("{country}_{session}_{year}", "1975/AFG_30_1975.txt", {"country": "AFG", "session": "30", "year": "1975"}),
        ("{country}_*.txt", "AFG_30_1975.TXT", {"country": "AFG"}),
        ("{genre}/{author} - *", "all/poems/A. Poe - Raven.txt.gz", {"genre": "poems", "author": "A. Poe"}),
        ("{year}_{place}", "1850_St.Louis.txt", {"year": "1850", "place": "St.Louis"}),
        ("{country}_{year}", "notes.txt", None),
    ],
)
def test_a_name_pattern_takes_the_parts_of_a_path(pattern, path, expected):
    assert parts_of(path, pattern) == expected


@pytest.mark.parametrize("pattern", ["name", "{a}{b}", "{a}_{a}", "{a"])
def test_a_pattern_that_cannot_be_meant_is_refused(pattern):
    with pytest.raises(ValueError, match="as in"):
        compile_pattern(pattern)


def joined_documents(site, table, **source):
    for name, year in (("A_01", 1850), ("B_02", 1950)):
        site.write(f"raw/{name}.txt", made_up_text(year, 0, 5))
    site.write("table.csv", table)
    source = {"format": "text", "path": "raw", "name_pattern": "{who}_{session}", "metadata": "table.csv"} | source
    site.study(languages={"en": {"sources": [source]}})
    site.build("corpus")
    return site.result("documents")


def test_a_joined_table_can_date_the_documents(site):
    documents = joined_documents(site, "Session,Year,Name\n1,1850,first\n2,1950,second\n", join_on="session")
    assert documents.select("who", "year", "metadata_name").rows() == [("A", 1850, "first"), ("B", 1950, "second")]


def test_a_document_that_the_joined_table_misses_is_named(site):
    joined_documents(site, "Who,Year\nA,1850\nB,1950\n", join_on="who")
    assert "no row" not in str(site.planner().latest().failed_checks())
    site.write("raw/C_03.txt", made_up_text(1951, 0, 5))
    joined_documents(site, "Who,Year\nA,1850\nB,1950\nC.,1951\n", join_on="who")
    assert "no row in the joined table: C_03.txt" in str(site.planner().latest().failed_checks())


@pytest.mark.parametrize(
    ("table", "source", "message"),
    [
        ("session,year\n1,1850\n01,1950\n", {"join_on": "session"}, "lines 2 and 3: two rows for 1"),
        ("country,year\nA,1850\n", {"join_on": "country"}, "no row matches .* these columns: who, session"),
        ("who,year\nA,1850\n", {"join_on": "who", "name_pattern": "{who}-{n}"}, "A_01.txt does not fit"),
    ],
)
def test_a_join_that_cannot_work_says_why(site, table, source, message):
    with pytest.raises(UserError, match=message):
        joined_documents(site, table, **source)


FORMS = pl.DataFrame(
    [
        ("bank_noun", "bank", "bank", 9),
        ("bank_noun", "bank", "banks", 3),
        ("bank_verb", "bank", "banked", 2),
        ("red_tape", "red_tape", "red tape", 4),
    ],
    ["word", "lemma", "form", "count"],
    orient="row",
)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("bank,a,Two Banks met.,,", ("bank_noun", "a", "Two Banks met.", 4, 9)),
        ("bank,None,A bank [sic] by a [bank].,,", ("bank_noun", "none of these", "A bank [sic] by a bank.", 18, 22)),
        ("bank,2,A bank by a bank.,12,16", ("bank_noun", "2", "A bank by a bank.", 12, 16)),
        ("bank_verb,a,'-He banked it.,4,10", ("bank_verb", "a", "-He banked it.", 4, 10)),
        ("Red Tape,a,So much red tape.,,", ("red_tape", "a", "So much red tape.", 8, 16)),
        ("Banks,a,The bank's hour.,,", ("bank_noun", "a", "The bank's hour.", 4, 8)),
        ("bank,a,A bank by a bank.,,", "line 2: .* more than once"),
        ("bank,a,No such word.,,", "line 2: .* is not in the sentence"),
        ("bank,a,A bank.,,\nbank,b,A bank.,,", "line 3: .* two different senses"),
    ],
)
def test_a_labelled_sentence_is_located_or_refused(site, row, expected):
    path = site.write("senses.csv", f"word,sense,sentence,start,end\n{row}\nzebra,a,A zebra.,,\nbank,,Unlabelled.,,\n")
    if isinstance(expected, str):
        with pytest.raises(UserError, match=expected):
            read_labels(path, "en", FORMS)
    else:
        labels, unknown = read_labels(path, "en", FORMS)
        assert (labels.rows(), unknown) == ([expected], ["zebra"])


def test_a_searchs_lines_serve_as_labels(site):
    path = site.write("senses.csv", "year,left,match,right,word,sense\n1900,A bank by a ,bank, fell.,bank,a\n")
    assert read_labels(path, "en", FORMS)[0].rows() == [("bank_noun", "a", "A bank by a bank fell.", 12, 16)]


@pytest.mark.slow
def test_frames_run_as_studies_and_replace_no_file_of_the_users(site):
    years = [*range(1850, 1860), *range(1950, 1960)]
    columns = {"year": years, "text": [made_up_text(year, 0) for year in years], "note": [1, "a"] * 10}
    options = {"language": "en", "annotator": "lookup", "until": "corpus", "workers": 1}
    first = run_study(pd.DataFrame(columns), site.root, periods=PERIODS, sgns=SMALL_SGNS, **options)
    assert first.table("documents").select("year", "note").rows() == list(zip(years, ["1", "a"] * 10, strict=True))
    assert (first.study.periods, first.study.sgns.dimensions, first.study.contextual) == (PERIODS, 8, None)
    frame = pl.DataFrame(columns, strict=False)
    save_study("other", site.folder, frame, {"language": "en"})
    chosen = site.planner("other").study
    assert (chosen.periods, chosen.contextual.model) == (["1850-1859", "1950-1959"], "sense")
    kept = (site.root / "studies/notebook.toml").read_text()
    site.study("mine")
    for name, given, message in (
        ("mine", {"texts": frame}, "has a file of its own"),
        ("notebook", {"texts": frame.drop("text")}, 'The frame: no header row with the columns "text"'),
        ("notebook", {"texts": frame, "sgns": {"dimension": 5}}, 'Did you mean "dimensions"'),
        (5, {}, "a Polars or pandas frame, and no int"),
    ):
        with pytest.raises(UserError, match=message):
            run_study(name, site.root, **given)
    assert (site.root / "studies/notebook.toml").read_text() == kept


def test_the_author_column_names_the_authors_that_are_cited(site):
    for name in ("Pitt_1850", "Eden_1950"):
        site.write(f"raw/{name}.txt", made_up_text(int(name[-4:]), 0, 5))
    language = {"sources": [{"format": "text", "path": "raw", "name_pattern": "{minister}_{year}"}]}
    site.study(languages={"en": language | {"author_column": "Minister"}})
    site.build("corpus")
    assert site.result("documents")["author"].to_list() == ["Pitt", "Eden"]
    site.study(languages={"en": language | {"author_column": "poet"}})
    with pytest.raises(UserError, match='author_column: no document has the metadata "poet"'):
        site.build("corpus")
