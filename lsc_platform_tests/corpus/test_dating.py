"""Which of a document's dates counts, in a real run."""

import pytest

from lsc_platform.errors import UserError
from lsc_platform_tests.support.formats import tei


def years(site, files, **source):
    for name, text in files.items():
        site.write(f"raw/{name}", text)
    site.study(languages={"en": {"sources": [{"path": "raw", **source}]}})
    site.run("corpus")
    return site.result("documents").sort("name", maintain_order=True).select("year", "dated_by").rows()


def test_each_documents_year_and_its_origin_are_a_result(site):
    site.add_texts(years=[1850, 1950, 2001])
    site.study()
    built = site.run("corpus")
    assert site.result("documents").select("name", "year", "dated_by", "period", "reason").rows() == [
        ("1850.txt", 1850, "file name", "1800-1899", None),
        ("1950.txt", 1950, "file name", "1900-1999", None),
        ("2001.txt", 2001, "file name", None, "outside the periods"),
    ]
    checks = {check.name: check for check in built["corpus en 1800-1899"].record.checks}
    assert not checks["documents_are_in_the_periods"].passed
    assert "1 of 3 documents" in checks["documents_are_in_the_periods"].finding


def test_a_folder_and_a_name_that_disagree_stop_the_run_until_the_user_chooses(site):
    files = {"1850/1901_a.txt": "One."}
    with pytest.raises(UserError, match=r"1901_a\.txt: the file name says 1901, and the folder above it 1850"):
        years(site, files, format="text")
    assert years(site, files, format="text", date_from="folder") == [(1850, "folder name")]


def test_an_edition_later_than_the_name_stops_the_run(site):
    files = {"1850_a.xml": tei("<p>One.</p>", "<bibl><date>1987</date></bibl>")}
    with pytest.raises(UserError, match=r"says 1850.*of 1987"):
        years(site, files, format="tei")
    assert years(site, files, format="tei", date_from="name") == [(1850, "file name")]
    assert years(site, files, format="tei", date_from="document") == [(1987, "TEI source edition")]


def test_a_metadata_table_settles_a_header_that_disagrees_with_itself(site):
    header = '<bibl type="firstEdition"><date>1850</date><date>1950</date></bibl>'
    files = {"a.xml": tei("<p>One.</p>", header), "m.csv": "file,year\na,1851\n"}
    assert years(site, files, format="tei", metadata="raw/m.csv") == [(1851, "metadata table, column year")]


def test_columns_that_disagree_stop_the_run_and_a_first_publication_wins(site):
    files = {"a.csv": "date,year,text\n1850-03-04,1950,One.\n"}
    with pytest.raises(UserError, match=r'line 2: the column date says "1850-03-04", but year says "1950"'):
        years(site, files, format="table")
    assert years(site, files, format="table", date_column="Year") == [(1950, "column year")]
    files = {"a.csv": "date,First published,text\n1977,1784,One.\n1850,,Two.\n"}
    assert years(site, files, format="table") == [(1784, "column first_published"), (1850, "column date")]


def test_a_table_is_dated_by_its_name_only_if_it_has_no_dates_of_its_own(site):
    name = "export_1999.csv"
    assert years(site, {name: "speaker,text\nA,One.\n"}, format="table") == [(1999, "file name")]
    assert years(site, {name: "date,text\n,One.\n"}, format="table") == [(None, None)]
    with pytest.raises(UserError, match=r'says 1999, but the column day has "1850-03-04".*date_column = "day"'):
        years(site, {name: "day,text\n1850-03-04,One.\n"}, format="table")


def test_two_date_columns_of_one_name_are_refused(site):
    with pytest.raises(UserError, match='two columns are called "date"'):
        years(site, {"a.csv": "date,text,Date\n1850,One.,1950\n"}, format="table")


def test_a_table_without_any_date_names_its_columns(site):
    with pytest.raises(UserError, match=r"found text, jahr.*date_column"):
        years(site, {"a.csv": "Jahr,text\n1850,One.\n"}, format="table")


def test_a_name_that_the_files_other_documents_belie_dates_none(site):
    texts = "<text>\na\ta\tNN\n</text>\n<text year={}>\nb\tb\tNN\n</text>\n"
    files = {"a_1850.vrt": texts.format(1850), "release_1999.vrt": texts.format(1850)}
    assert [year for year, _ in years(site, files, format="vertical")] == [1850, 1850, None, 1850]


def test_an_empty_cell_names_no_file(site):
    files = {"a.txt": "One.", "b.txt": "Two.", "m.csv": "file,date\na,1850\n,1990\n"}
    assert [year for year, _ in years(site, files, format="text", metadata="raw/m.csv")] == [1850, None]


def test_an_ebooks_number_is_not_its_year(site):
    text = "Release date: 2008 [eBook #1905]\n\n*** START OF THE PROJECT GUTENBERG EBOOK A ***\n\nOne."
    assert years(site, {"1905.txt": text}, format="text") == [(None, None)]
