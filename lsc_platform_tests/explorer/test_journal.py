"""Edits of tables that the user also keeps by hand."""

from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st

from lsc_platform.errors import UserError
from lsc_platform.explorer.journal import Journal


def journal_in(folder, check=lambda table, path: None):
    return Journal(folder, FileLock(folder / ".lock"), check)


def give(journal, word, verdict):
    return journal.make("words", "en", word, "", [({"word": word}, verdict)])


def verdicts(journal):
    return {cells["word"]: cells["verdict"] for _, cells in journal.rows("words") if cells["verdict"]}


def states(journal):
    return [state for _, state in reversed(journal.edits())]


def test_a_title_a_separator_other_headers_and_notes_all_stay(tmp_path):
    before = 'My verdicts\r\n\r\nLemma;Note;Verdict\r\nbank;"see; p. 3\nand 4";noise\r\nriver;;keep\r\n'
    path, journal = tmp_path / "Words.CSV", journal_in(tmp_path)
    path.write_bytes(before.encode())
    edits = [give(journal, *each) for each in (("bank", ""), ("river", "topic"), ("=sum", "style"))]
    assert path.read_bytes().decode() == before.replace("noise", "").replace("keep", "topic") + "'=sum;;style\r\n"
    for edit in edits:
        journal.undo(edit.number)
    assert path.read_bytes().decode() == before


def test_a_workbook_keeps_its_other_sheets_and_gets_no_formula(tmp_path):
    book, path, journal = openpyxl.Workbook(), tmp_path / "words.xlsx", journal_in(tmp_path)
    book.active.append(["my notes"])
    sheet = book.create_sheet("verdicts")
    for row in (["word", "verdict"], ["bank", "noise"], ["river", "keep"]):
        sheet.append(row)
    book.save(path)
    give(journal, "bank", "")
    give(journal, "=1+1", "noise")
    assert verdicts(journal) == {"river": "keep", "=1+1": "noise"}
    assert openpyxl.load_workbook(path).worksheets[0]["A1"].value == "my notes"


def test_edits_from_many_tabs_at_once_are_all_saved(tmp_path):
    words = [f"word{number}" for number in range(24)]
    with ThreadPoolExecutor(8) as tabs:
        list(tabs.map(lambda word: give(journal_in(tmp_path), word, "noise"), words))
    assert verdicts(journal_in(tmp_path)) == dict.fromkeys(words, "noise")
    assert states(journal_in(tmp_path)) == ["in effect"] * len(words)


def test_an_edit_that_a_spreadsheet_saved_over_is_noticed_and_restored_beside_the_spreadsheets_own(tmp_path):
    journal = journal_in(tmp_path)
    give(journal, "bank", "noise")
    opened_in_a_spreadsheet = (tmp_path / "words.csv").read_bytes()
    lost = give(journal, "river", "keep")
    (tmp_path / "words.csv").write_bytes(opened_in_a_spreadsheet + b"boat,topic\n")
    assert states(journal) == ["in effect", "overwritten"]
    journal.make_again(lost.number)
    assert verdicts(journal) == {"bank": "noise", "river": "keep", "boat": "topic"}
    assert "overwritten" not in states(journal)


def test_an_edit_that_a_run_could_not_read_or_that_meets_another_save_changes_nothing(tmp_path):
    def refuse(table, path):
        raise UserError(f"{path}: no.")

    give(journal_in(tmp_path), "bank", "noise")
    with pytest.raises(UserError, match=r"Nothing was saved.*words\.csv: no"):
        give(journal_in(tmp_path, refuse), "river", "keep")
    with pytest.raises(UserError, match="saved from elsewhere"):
        give(
            journal_in(tmp_path, lambda *_: (tmp_path / "words.csv").write_text("word,verdict\nboat,keep\n")),
            "a",
            "keep",
        )
    assert verdicts(journal_in(tmp_path)) == {"boat": "keep"}
    assert len(states(journal_in(tmp_path))) == 1


def test_an_edit_is_not_undone_from_under_a_later_one(tmp_path):
    journal = journal_in(tmp_path)
    give(journal, "bank", "noise")
    give(journal, "bank", "keep")
    with pytest.raises(UserError, match="later edit"):
        journal.undo(1)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from(["a", 'b,"c"', "-d"]), st.sampled_from(["", "keep", "noise"])), max_size=6))
def test_undoing_edits_in_turn_passes_back_through_every_earlier_state(tmp_path_factory, wishes):
    journal, history = journal_in(tmp_path_factory.mktemp("edits")), []
    for word, verdict in wishes:
        before = verdicts(journal)
        if edit := give(journal, word, verdict):
            history.append((edit.number, before))
    for number, before in reversed(history):
        journal.undo(number)
        assert verdicts(journal) == before


def test_redoing_an_edit_leaves_alone_the_rows_that_it_only_filled_in(tmp_path):
    journal, fillers = journal_in(tmp_path), [({"word": "bank"}, "keep"), ({"word": "river"}, "keep")]
    first = journal.make("words", "en", "bank", "", [({"word": "bank"}, "noise")], fillers)
    journal.undo(first.number)
    journal.make("words", "en", "river", "", [({"word": "river"}, "topic")], fillers)
    journal.make_again(first.number)
    assert verdicts(journal) == {"bank": "noise", "river": "topic"}
    assert "undone" not in states(journal)
