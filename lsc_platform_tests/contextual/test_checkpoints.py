import huggingface_hub
import pytest

from lsc_platform.contextual.checkpoints import find_checkpoint, limit_hub_timeout, with_revision
from lsc_platform.errors import UserError
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Contextual


def revision_in(folder, model="light"):
    return with_revision(find_checkpoint(Contextual(model=model), DataFolder(folder)), DataFolder(folder)).revision


def test_a_store_keeps_the_commit_that_it_first_used_when_the_hub_moves_on(tmp_path, monkeypatch):
    commits = iter(["first", "second", "third"])
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, name: f"snapshots/{next(commits)}/{name}")
    assert [revision_in(tmp_path), revision_in(tmp_path, "xl-lexeme"), revision_in(tmp_path)] == [
        "first",
        "second",
        "first",
    ]
    assert revision_in(tmp_path / "another store") == "third"


def test_a_hub_that_does_not_answer_is_a_clear_error(tmp_path, monkeypatch):
    def refuse(*_):
        raise ConnectionError("no route")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(UserError, match="cannot be loaded: no route"):
        revision_in(tmp_path)


def test_an_endless_timeout_for_the_hub_is_cut_to_one_that_a_socket_can_wait(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    limit_hub_timeout()
    assert 0 < huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT * 1_000 < 2**31  # poll takes milliseconds, in 32 bits
