import datetime
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsc_platform.corpus.dates import parse_year
from lsc_platform.corpus.path_dates import date_paths

SPELLINGS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%B %d, %Y", "%d-%b-%Y", "%Y%m%d", "%Y", "%Y-%m", "%Y-%m-%dT10:30:00+0100", "%a %b %d 12:00:00 %Y", "%a %b %d 20:19:24 -0500 %Y", "%Y-%m-%d 19:50:00.1234-08:00", "%Y%m00", "%Y%m%d193000", "Victoria, B.C., %d %B %Y", "Paris, ce %d mars %Y"]  # fmt: skip


@given(st.dates().filter(lambda date: 1000 <= date.year <= 2099), st.sampled_from(SPELLINGS))
def test_any_spelling_of_a_date_gives_its_year(date, spelling):
    assert parse_year(date.strftime(spelling)) == date.year


@given(st.datetimes(datetime.datetime(1975, 1, 1), datetime.datetime(2026, 12, 31)), st.sampled_from([1, 10**3, 10**9]))
def test_unix_times_in_any_unit(moment, ticks_a_second):
    seconds = int((moment - datetime.datetime(1970, 1, 1)).total_seconds())
    assert parse_year(str(seconds * ticks_a_second)) == moment.year


@pytest.mark.parametrize(
    "date",
    ["0", "0000", "0000-00-00", "00.00.0000", "9999", "9999-12-31", "99999999", "0001-01-01T00:00:00Z", "-1", "[16--?]", "18xx", "19uu", "[165-?]", "17??"],
)  # fmt: skip
def test_placeholders_and_open_dates_are_no_years(date):
    assert parse_year(date) is None


@pytest.mark.parametrize(
    ("date", "year"),
    [
        ("1851-1853", 1851), ("1851/53", 1851), ("c. 1850", 1850), ("[1850]", 1850), ("1850s", 1850),
        ("1850.0", 1850), ("1,850", 1850), ("-44", -44), ("44 BC", -44), ("15 March 44 B.C.", -44),
        ("100-44 BCE", -100), ("-0044-03-15", -44), ("AD 79", 79), ("850", 850), ("850-870", 850),
        ("c. 850", 850), ("1649 [i.e. 1650]", 1650), ("between 1640 and 1660", 1640), ("1850?", 1850),
        ("-3786825600", 1850), ("1276000000.0", 2010), ("1850-00-00", 1850),
        ("185003041200", 1850), ("2010-06-12 1530", 2010), ("1200 BC", -1200), ("Victoria, 4 March 1885 BC", 1885), ("", None), ("n.d.", None), ("NA", None),
    ],
)  # fmt: skip
def test_years_ranges_and_eras(date, year):
    assert parse_year(date) == year


@pytest.mark.parametrize(
    "date", ["01/02/24", "45321", "19th century", "3 May", "1st century BC", "5432", "9780141439518"]
)
def test_an_unclear_year_is_never_guessed(date):
    with pytest.raises(ValueError, match="four digits"):
        parse_year(date)


def test_a_date_with_two_unrelated_years_names_both():
    with pytest.raises(ValueError, match="1784 and 1977"):
        parse_year("1977 [first 1784]")


def years_of(*names, only=None):
    return [parse_year(dating.date) for dating in date_paths(names, only).values()]


@pytest.mark.parametrize(
    ("name", "year"),
    [
        ("1850_smith.txt", 1850), ("1920/letter_0012.txt", 1920), ("x-18500304.txt", 1850), ("1850-1852.txt", 1850),
        ("cicero_63BC.txt", -63), ("1850s/1853_a.txt", 1853), ("1800-1899/1853.txt.gz", 1853), ("1850dec04.txt", 1850),
        ("1949/orwell_1984_1949.txt", 1949), ("1885_03_bc.txt", 1885), ("victoria_1885_bc.txt", 1885),
        ("1850/no1901.txt", 1850), ("1850/pg1905.txt", 1850), ("ecco/1750_K012345.000.xml", 1750),
        ("doc123456.txt", None), ("pg1905.txt", None), ("1905/pg1905.txt", None), ("1830-0.txt", None),
        ("1830/1830-8.txt", None), ("a3f1850c9e.txt", None), ("7f12bc.txt", None), ("x7Kp1984Qz2w.txt", None),
        ("550e8400-e29b-1984-a716-446655440000.txt", None), ("img_1977.txt", None), ("ENG18400_Trollope.xml", None),
    ],
)  # fmt: skip
def test_the_year_in_a_path(name, year):
    assert years_of(name) == [year]


def test_folders_by_month_session_and_decade():
    assert years_of("1850/01/a.txt", "1850/02/a.txt", "1950/03/a.txt") == [1850, 1850, 1950]
    assert years_of("1998-99/1999-02-03.txt", "1800s/1850.txt", "1850_1859/1852.txt") == [1999, 1850, 1852]
    assert years_of("1850/1855_a.txt", "1860/1867_b.txt") == [1855, 1867]
    assert years_of("0950_a.txt", "0990_b.txt", "1150_c.txt")[2] == 1150


def test_siblings_show_a_number_to_be_a_counter():
    assert years_of("1850/1.txt", "1850/2.txt", "1850/1901.txt") == [1850] * 3
    assert years_of("0998_a.txt", "0999_b.txt", "1850_c.txt") == [None] * 3
    assert years_of("1850_0998.txt", "1851_0999.txt", "1852_1901.txt") == [1850, 1851, 1852]
    assert years_of("doc1001.txt", "doc1002.txt") == [None] * 2
    assert years_of("1850-7.txt", "1850-8.txt") == [1850] * 2
    assert years_of("0000.txt", "9999.txt", "1850.txt") == [None, None, 1850]


@pytest.mark.parametrize(
    ("name", "years"), [("orwell_1984_1949.txt", "1984 and 1949"), ("1850/1901_a.txt", "1901.*1850")]
)
def test_a_path_that_disagrees_with_itself_names_both_years(name, years):
    (dating,) = date_paths([name]).values()
    assert re.search(years, dating.fault)


def test_the_user_may_choose_the_name_or_the_folder():
    assert [years_of("2021/1850/1901_a.txt", only=only) for only in ("name", "folder")] == [[1901], [1850]]
