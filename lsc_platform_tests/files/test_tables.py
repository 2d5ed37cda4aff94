import csv
import datetime
import gzip
import io
import json
import re
import unicodedata

import openpyxl
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lsc_platform.errors import UserError
from lsc_platform.files.spreadsheets import write_csv, write_workbook
from lsc_platform.files.tables import read_rows, read_words

COLUMNS = {"date": ["date", "year"], "text": ["text"]}
ROWS = [["1850", 'Café; "so", he said\tand\nleft'], ["1901", "null"], ["1902", "NA"], ["1903", "nan"]]


def delimited(rows, **options):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n"} | options).writerows(rows)
    return stream.getvalue()


def read(path):
    return [[row.cells["date"], row.cells["text"]] for row in read_rows(path, COLUMNS)]


CLEAN = [["date", "text"], *ROWS]
VARIANTS = {
    "clean": delimited(CLEAN),
    "semicolons": delimited(CLEAN, delimiter=";"),
    "tabs": delimited(CLEAN, delimiter="\t"),
    "mark and CRLF": "\ufeff" + delimited(CLEAN, lineterminator="\r\n"),
    "header spelling": delimited([[" YEAR ", "Text"], *ROWS]),
    "title": "Letters, 1850; a sample\n\n" + delimited(CLEAN),
    "separator hint": "sep=;\n" + delimited(CLEAN, delimiter=";"),
    "empty rows": delimited([CLEAN[0], [], ROWS[0], ["", ""], *ROWS[1:], []]),
    "empty columns": delimited([["", *row, ""] for row in CLEAN]),
    "NFD": unicodedata.normalize("NFD", delimited(CLEAN)),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_as_people_save_it_reads_like_a_clean_one(site, variant):
    assert read(site.write("table.csv", VARIANTS[variant])) == ROWS


def test_other_containers(site):
    objects = "\n".join(json.dumps({"Year": int(year), "text": text}) for year, text in ROWS)
    pl.DataFrame([(float(year), text) for year, text in ROWS], schema=["date", "text"], orient="row").write_parquet(
        site.write("t.parquet", "")
    )
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [["A title"], [], *CLEAN]:
        sheet.append(row)
    book.save(site.root / "t.xlsx")
    compressed = site.write("t.csv.gz", gzip.compress(VARIANTS["clean"].encode()))
    for path in (site.write("t.jsonl", objects), site.root / "t.parquet", site.root / "t.xlsx", compressed):
        assert read(path) == ROWS
    sheet.append([datetime.datetime(1950, 3, 4), "dated"])
    book.save(site.root / "t.xlsx")
    assert read(site.root / "t.xlsx")[-1] == ["1950-03-04", "dated"]


def test_raw_tab_separated_text_keeps_its_quotes_and_rows(site):
    rows = [["1850", '"Come in, he said.'], ["1851", 'Go," she said.']]
    assert read(site.write("t.tsv", "date\ttext\n" + "".join("\t".join(row) + "\n" for row in rows))) == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("date,text\n1850,café".encode("cp1252"), "not UTF-8 text.*`encoding`"),
        ("date,text\n1850,tea".encode("utf-16"), "not UTF-8 text"),
        ("date,text\n1850,tea".encode("utf-16-le"), r"found d\\x00a"),
        (
            "when,body\n1850,tea",
            'no header row with the columns "date" or "year" and "text"; found when, body',
        ),
        ("date,text\n1850,tea\n1851,tea, please", "line 3: more cells than the header"),
        ('date,text\n1850,"tea\n1851,milk', "line 2: unexpected end of data"),
        ("date,text,Text\n1850,a,b", 'two columns are called "text"'),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(site, content, message):
    with pytest.raises(UserError, match=f"t.csv.*{message}"):
        read(site.write("t.csv", content))


@given(
    st.lists(st.text("ab,;\t\"' |\n", min_size=1).map(lambda text: f"x{text}x"), min_size=1),
    st.sampled_from(",;\t"),
)
def test_whatever_a_spreadsheet_writes_is_read_back(tmp_path_factory, texts, separator):
    # A line that is an undated row of its own is what a stray quote leaves.
    assume(separator == "\t" or not any(re.search(rf"\n *{separator}", text) for text in texts))
    rows, path = [["1850", text] for text in texts], tmp_path_factory.getbasetemp() / "written.csv"
    path.write_text(delimited([["date", "text"], *rows], delimiter=separator), encoding="utf-8")
    assert read(path) == rows


def test_word_lists(site):
    for name, text in {
        "a.txt": "\ufeffnull\r\n\r\n NA \r\n",
        "a.csv": "Targets of mine\nLemma;note\nnull;x\nNA;\n",
    }.items():
        assert read_words(site.write(name, text)) == ["null", "NA"]


def test_text_never_becomes_a_formula(site):
    texts = ["=1+1", "{=SUM(A1)}", "@a", "-ing", "http://example.org"]
    table = pl.DataFrame({"text": texts, "number": -1.5})
    write_csv(table, site.write("t.csv", ""))
    assert (site.root / "t.csv").read_text().splitlines()[1:5] == [
        "'=1+1,-1.5",
        "{=SUM(A1)},-1.5",
        "'@a,-1.5",
        "'-ing,-1.5",
    ]
    write_workbook({"sheet": table}, site.root / "t.xlsx")
    cells = [row[0] for row in openpyxl.load_workbook(site.root / "t.xlsx").active.iter_rows(min_row=2)]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [(text, "s", None) for text in texts]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", 'date\ttext\n1850\t"Stop, he said\n1950\tand went."\n1951\tThird\n'),
        ("a.csv", 'date,text\n1850-01-01,"Stop\n1851-01-01,he said\n1950-01-01,and went."\n'),
        ("a.csv", 'id,date,author,text\n999,1850,A,"Stop\n1000,1950,,and went."\n'),
        ("a.csv", 'text;date\n"Stop;1850\nand went.";1950\n'),
    ],
)
def test_a_stray_quote_that_swallows_rows_is_refused(site, name, text):
    with pytest.raises(UserError, match=rf"{name}, line 2: a quote opens here"):
        read(site.write(name, text))


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("text", ["It was in\n1950, I think.", "One.\n\tTwo.", "a,b\nc,d", "Sum:\n1,000 men"])
def test_a_cell_of_several_lines_is_one_cell(site, separator, text):
    rows = [["1850", text]]
    assert read(site.write("a.csv", delimited([CLEAN[0], *rows], delimiter=separator))) == rows


def test_half_an_emoji_in_a_csv_is_refused_with_its_line(site):
    with pytest.raises(UserError, match=r"a\.csv, line 3: not UTF-8"):
        read(site.write("a.csv", b"date,text\n1850,a\n1851,b\xf0\x9f\n"))


def test_a_short_row_of_a_corpus_is_refused(site):
    path = site.write("a.csv", "date,text,author\n1850,A text that\nruns on,Smith\n")
    with pytest.raises(UserError, match=r'a\.csv, line 2: the row ends before the column "author"'):
        list(read_rows(path, COLUMNS, rows_reach="all"))


def test_cells_that_are_no_strings(site):
    lines = '{"date": 1850, "text": ["One.", "Two."]}\n{"date": 1851, "text": "half \\ud83d, whole \\ud83d\\ude00"}\n'
    assert read(site.write("a.jsonl", lines)) == [["1850", "One.\nTwo."], ["1851", "half , whole 😀"]]
    with pytest.raises(UserError, match=r"a\.jsonl, line 3: the text is .* no string"):
        read(site.write("a.jsonl", lines + '{"date": 1852, "text": {"en": "One."}}'))
