"""Which of a document's dates counts, in a real run."""

from datetime import date

import pytest

from lsc_platform.errors import UserError
from lsc_platform_tests.support.formats import read, tei


def years(site, files, **source):
    for name, text in files.items():
        site.write(f"raw/{name}", text)
    site.study(languages={"en": {"sources": [{"path": "raw", **source}]}})
    site.build("corpus")
    return site.result("documents").sort("name", maintain_order=True).select("year", "dated_by").rows()


def test_each_documents_year_and_its_origin_are_a_result(site):
    site.add_texts(years=[1850, 1950, 2001])
    site.study()
    built = site.build("corpus")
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


@pytest.mark.parametrize("ticks_a_second", [1, 10**3, 10**9])
def test_a_column_of_unix_times_has_one_unit(site, ticks_a_second):
    days = [date(1960, 5, 1), date(1969, 12, 30), date(1971, 3, 1), date(1974, 12, 29), date(1975, 12, 24)]
    ticks = [(day - date(1970, 1, 1)).days * 86_400 * ticks_a_second for day in days]
    table = "date,text\n" + "".join(f"{each},Text {each}\n" for each in ticks)
    assert [year for year, _ in years(site, {"a.csv": table}, format="table")] == [day.year for day in days]


@pytest.mark.parametrize(
    ("files", "source", "expected"),
    [
        ({"a.csv": "date,text\n188611200000,A\n195003041200,B"}, {}, [1886, 1950]),
        ({"a.csv": "first_published,date_written,text\n1850,1840,A"}, {}, [1840]),
        ({"a.csv": "date,genre,text\n1850,letter,A\n4/3/50,diary,B"}, {"where": {"genre": "letter"}}, [1850, None]),
        ({"a.csv": "session,text\n1,A", "m.csv": "session,year\n1,1850"}, {"metadata": "raw/m.csv", "join_on": "session"}, [1850]),
        ({"a.csv": "session,text\n1,A", "m.csv": "session,jahr\n1,1850"}, {"metadata": "raw/m.csv", "join_on": "session", "date_column": "jahr"}, [1850]),
        ({"a.conllu": "# text_date = 1850\n1\tA\ta\tNOUN" + "\t_" * 6}, {"format": "conllu"}, [1850]),
        ({"1850/a.txt": "A", "1850/README.txt": "B"}, {"format": "text", "path": "raw/**/*.txt"}, [1850]),
        ({"smith_1850.txt": "A", "doc_0001.txt": "B", "doc_0002.txt": "C"}, {"format": "text"}, [None, None, 1850]),
    ],
)  # fmt: skip
def test_dates_that_are_clear_are_found(site, files, source, expected):
    assert [year for year, _ in years(site, files, **{"format": "table"} | source)] == expected


def test_namesakes_are_numbered_and_keep_their_own_authors(site):
    site.write(
        "raw/a.vrt",
        '<text year="1850" by="Pitt">\nOne\tone\tNUM\n</text>\n<text year="1950" by="Eden">\nTwo\ttwo\tNUM\n</text>\n',
    )
    site.study(languages={"en": {"sources": [{"format": "vertical", "path": "raw"}], "author_column": "by"}})
    site.build("corpus")
    assert site.result("documents").select("name", "author").rows() == [
        ("a.vrt, no. 1", "Pitt"),
        ("a.vrt, no. 2", "Eden"),
    ]


def test_a_sentences_speaker_is_not_the_documents(site):
    sentences = (f"# speaker = {name}\n# house = Lords\n1\tA\ta\tNOUN" + "\t_" * 6 for name in "AB")
    assert read("conllu", site.write("a.conllu", "\n\n".join(sentences)))[0].metadata == {"house": "Lords"}


def test_xml_in_an_encoding_that_its_parser_lacks_is_a_clear_error(site):
    with pytest.raises(UserError, match="Remove the source's `encoding`"):
        years(site, {"a.xml": tei("<p>One.</p>")}, format="tei", encoding="mac_roman")
