import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsc_platform.corpus.dates import date_in_name, parse_year

SPELLINGS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%B %d, %Y", "%d-%b-%Y", "%Y%m%d", "%Y", "%Y-%m", "%Y-%m-%dT10:30:00+0100", "%a %b %d 12:00:00 %Y"]  # fmt: skip


@given(st.dates().filter(lambda date: 1000 <= date.year <= 2999), st.sampled_from(SPELLINGS))
def test_any_spelling_of_a_date_gives_its_year(date, spelling):
    assert parse_year(date.strftime(spelling)) == date.year


@pytest.mark.parametrize(
    ("date", "year"),
    [
        ("1851-1853", 1851), ("1851/53", 1851), ("c. 1850", 1850), ("[1850]", 1850), ("1850s", 1850),
        ("1850.0", 1850), ("1,850", 1850), ("-44", -44), ("44 BC", -44), ("15 March 44 B.C.", -44),
        ("100-44 BCE", -100), ("-0044-03-15", -44), ("AD 79", 79), ("850", 850), ("850-870", 850),
        ("c. 850", 850), ("", None), ("n.d.", None), ("NA", None),
    ],
)  # fmt: skip
def test_years_ranges_and_eras(date, year):
    assert parse_year(date) == year


@pytest.mark.parametrize("date", ["01/02/24", "45321", "19th century", "3 May", "1st century BC"])
def test_an_unclear_year_is_never_guessed(date):
    with pytest.raises(ValueError, match="four digits"):
        parse_year(date)


def test_years_in_file_names():
    names = [
        "1850_smith.txt",
        "1920/letter_0012.txt",
        "x-18500304.txt",
        "1850-1852.txt",
        "cicero_63BC.txt",
        "doc123456.txt",
    ]
    assert [date_in_name(name) for name in names] == ["1850", "1920", "1850", "1850", "63 BC", ""]
    with pytest.raises(ValueError, match="1984 and 1949"):
        date_in_name("orwell_1984_1949.txt")
