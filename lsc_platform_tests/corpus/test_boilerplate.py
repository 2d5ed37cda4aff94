import polars as pl
import pytest

from lsc_platform.corpus.document import Document
from lsc_platform.corpus.gutenberg import without_frame
from lsc_platform_tests.support.corpora import made_up_text

LICENCE = "You may copy this file and pass it on under the licence below, provided that you name its makers and change nothing in it."  # fmt: skip
NOTICE = "No warranty is given."
FORMULA = "The sitting is open."


def counts(site, *words):
    table = site.result("frequencies").group_by("word").agg(pl.sum("count"))
    return [dict(table.rows()).get(word, 0) for word in words]


@pytest.mark.parametrize("between", ["\n\n", "\n"])
@pytest.mark.slow
def test_a_repeated_paragraph_counts_once_and_a_short_formula_stays(site, between):
    site.add_texts(years=range(1850, 1856))
    for year in range(1950, 1956):
        licence = LICENCE.replace(" ", "\n", year % 3) if between == "\n\n" else LICENCE
        site.write(f"raw/en/{year}.txt", between.join([FORMULA, made_up_text(year, 0), licence]))
    site.study()
    site.build("corpus_summary")
    assert counts(site, "licence", "open") == [1, 6]
    listed = site.result("boilerplate").select("kind", "documents", "document", "text")
    assert listed.rows() == [("repeated paragraph", 6, "1950.txt", LICENCE)]
    site.study(repeats="all")
    site.build("corpus_summary")
    assert counts(site, "licence", "open") == [6, 6]


def test_a_short_paragraph_goes_with_the_long_one_that_it_always_follows(site):
    site.add_texts(years=[1850])
    for year in range(1950, 1953):
        site.write(f"raw/en/{year}.txt", "\n\n".join([made_up_text(year, 0), LICENCE, NOTICE]))
    site.study()
    site.build("frequencies")
    assert counts(site, "licence", "warranty") == [1, 1]


def test_a_quotation_in_a_few_of_many_documents_stays(site):
    site.add_texts()
    for year in range(1960, 1963):
        site.write(f"raw/en/{year}.txt", f"{made_up_text(year, 0)}\n\n{LICENCE}")
    site.study()
    site.build("frequencies")
    assert counts(site, "licence") == [3]


BOOK = """The Project Gutenberg eBook of {0}

*** START OF THIS PROJECT GUTENBERG EBOOK
{0} ***

Produced by volunteers

{0} begins.

End of Project Gutenberg's {0}

*** END OF THIS PROJECT GUTENBERG EBOOK {0} ***

A footer.
"""


def test_gutenbergs_frames_go_and_the_text_keeps_its_offsets():
    text = BOOK.format("One") + BOOK.format("Two")
    document = without_frame(Document(text))
    assert document.text.split() == ["One", "begins.", "Two", "begins."]
    assert document.text.index("Two begins") == text.index("Two begins")
    assert document.frame_words == len(text.split()) - 4
    essay = "It is not the\nend of Project Gutenberg as we know it."
    assert without_frame(Document(essay)).text == essay


@pytest.mark.parametrize("layout", ["{0}\n\nThe book.", "The book.\n\n{0}"])
def test_the_small_print_of_old_files_goes_from_either_end(layout):
    small_print = "***START**THE SMALL PRINT!***\nProject Gutenberg's terms.\n*END*THE SMALL PRINT! Ver.04.29.93*END*"
    assert without_frame(Document(layout.format(small_print))).text.split() == ["The", "book."]


def test_frames_are_listed(site):
    site.write("raw/en/1850.txt", BOOK.format("One"))
    site.add_texts(years=[1950])
    site.study()
    site.build("corpus_summary")
    assert site.result("boilerplate").select("kind", "document").rows() == [("Gutenberg frame", "1850.txt")]
    assert counts(site, "gutenberg", "begin") == [0, 1]
