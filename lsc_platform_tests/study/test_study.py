import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsc_platform.errors import UserError
from lsc_platform.study.loading import PRESETS, load_study, read_study
from lsc_platform.study.periods import Span, compared_pairs, expand_steps, parse_span

PERIODS = 'periods = ["1800-1849", "1850-1899"]\n'
ENGLISH = '[languages.en]\nsources = [{ format = "text", path = "raw" }]\n'


@pytest.mark.parametrize("path", sorted(PRESETS.glob("*.toml")), ids=lambda path: path.stem)
def test_presets_are_valid_and_have_a_route(path):
    assert read_study(path).sgns


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PERIODS + ENGLISH + "[sgns]\nwindwo = 3", 'sgns.windwo: unknown key. Did you mean "window"?'),
        (
            PERIODS + ENGLISH.replace("path", "pth"),
            'languages.en.sources.0.pth: unknown key. Did you mean "path"?',
        ),
        (ENGLISH, "periods: this key is required"),
        ('periods = ["1800-1850"]\n' + ENGLISH, "periods: give 2 to 100 periods"),
        ('periods = ["1800-1850", "1850-1900"]\n' + ENGLISH, "overlap (both ends count); move one end"),
        ('periods = ["1850-1800", "1900"]\n' + ENGLISH, "ends before it starts"),
        ('periods = ["old", "new"]\n' + ENGLISH, 'give a source of en period = "old"'),
        (PERIODS + ENGLISH + "[sgns]\nwindow = 0", "sgns.window: Input should be greater than or equal to 1"),
        (PERIODS + ENGLISH + "[controls]\nshuffles = 1", "set shuffles to 2 or more"),
        (PERIODS + ENGLISH + '[etymology]\nlanguage = "fr"', "etymology.language: use one of"),
        (PERIODS + "[languages.en", "Mend the TOML"),
    ],
)
def test_an_error_names_the_file_the_key_and_the_remedy(site, text, expected):
    path = site.write("studies/mine.toml", text)
    with pytest.raises(UserError) as error:
        load_study("mine", site.folder)
    assert str(path) in str(error.value)
    assert expected in str(error.value)


def test_a_study_file_hides_the_preset_of_its_name_and_may_have_a_byte_order_mark(site):
    site.write("studies/demo.toml", '\ufeffperiods = ["1900 – 1950", 1800]\n' + ENGLISH)
    assert load_study("demo", site.folder).periods == ["1800", "1900-1950"]


@given(st.integers(-900, 2100), st.integers(0, 300), st.integers(1, 60))
def test_steps_cover_each_year_once(first, length, step):
    whole = Span(first, first + length)
    spans = [parse_span(label) for label in expand_steps(f"{whole.label} every {step} years")]
    assert [year for span in spans for year in range(span.first, span.last + 1)] == list(range(first, whole.last + 1))


def test_consecutive_periods_and_the_two_ends_are_compared():
    assert compared_pairs(["a", "b"]) == [("a", "b")]
    assert compared_pairs(["a", "b", "c"]) == [("a", "b"), ("b", "c"), ("a", "c")]
