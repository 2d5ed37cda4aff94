"""Kills, full disks, damaged files and rival runs, all for real."""

import errno
import os
import resource
import signal
from contextlib import suppress
from itertools import cycle

import psutil
import pytest

from lsc_platform.defs.instance import open_instance
from lsc_platform.files.faults import as_user_error
from lsc_platform.files.writing import atomic, files_under
from lsc_platform_tests.support.corpora import SMALL_SGNS, TOPIC_WORDS, Site, made_up_text
from lsc_platform_tests.support.gold import tuned_study
from lsc_platform_tests.support.waiting import wait_for

pytestmark = pytest.mark.slow

SMALL = {"sgns": SMALL_SGNS, "controls": {"shuffles": 2, "seeds": 1}}


def wait_until_gone(processes):
    def is_gone(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    wait_for(lambda: all(map(is_gone, processes)))


def for_annotation(site, _):
    text = made_up_text(1850, 0, 1000) * 12
    for year in (*range(1850, 1854), *range(1950, 1954)):
        site.write(f"raw/en/{year}.txt", f"{year}. {text}")
    site.study()


def for_training(site, _):
    site.add_texts()
    site.study(sgns=SMALL_SGNS | {"epochs": 100}, controls={"shuffles": 2, "seeds": 1})


def for_encoding(site, encoder):
    site.add_texts(sentences=200)
    site.study(
        contextual={
            "model": str(encoder),
            "targets": [word for words in TOPIC_WORDS for word in words],
            "usages": 50,
        }
    )


def for_tuning(site, _):
    tuned_study(site, dimensions=[100, 200], windows=[3, 4, 5], min_counts=[2, 3], best=1, repeats=2)


@pytest.mark.parametrize(
    ("prepare", "asset", "cache"),
    [
        (for_annotation, "tokens", "tokens"),
        (for_training, "sgns_replicas", "models"),
        (for_encoding, "usage_matrices", "vectors"),
        (for_tuning, "sgns_tuning", "tuning"),
    ],
)
def test_a_killed_run_resumes_and_gives_the_same_results(site, tmp_path, plain_encoder, prepare, asset, cache):
    def packs():
        return {path: path.stat().st_mtime_ns for path in (site.root / "store/cache" / cache).glob("*/[!.]*.parquet")}

    calm = Site(tmp_path / "calm", site.workers)
    for each in (site, calm):
        prepare(each, plain_encoder)
    process = site.start("run", "study", "--until", asset)
    wait_for(packs)
    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    wait_until_gone(children)
    survivors = packs()
    site.run(asset)
    assert survivors.items() < packs().items()  # they were not made again, and more were needed
    calm.build(asset)
    assert site.versions() == calm.versions()


def test_a_failed_write_leaves_the_last_good_results_whole(site):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000))

    site.add_texts()
    site.write("raw/en/1870.txt", " ".join(f"word{number}" for number in range(300)) * 6)
    site.study(sgns=SMALL_SGNS)
    site.run("sgns_change")
    before = {path: path.read_bytes() for path in files_under(site.root / "results")}
    site.study(sgns=SMALL_SGNS | {"dimensions": 1024, "epochs": 1})
    output = site.lsc("run", "study", "--until", "sgns_change", succeeds=False, preexec_fn=small_disk)
    assert "sgns_model en 1800-1899 could not be stored" in output
    assert "ulimit -f" in output
    after = {path: path.read_bytes() for path in files_under(site.root / "results")}
    assert b"sgns_change.csv" in after.pop(site.root / "results/study/OUTDATED.txt")
    assert after == before
    assert not list(site.root.rglob(".partial-*"))
    assert "sgns_change en" in site.run("sgns_change")


def test_two_runs_at_once_share_the_work(site, tmp_path):
    calm = Site(tmp_path / "calm", site.workers)
    for each in (site, calm):
        each.add_texts()
        each.study(**SMALL)
    rivals = [site.start("run", "study", "--until", "alignment") for _ in range(2)]
    outputs = [rival.communicate()[0] for rival in rivals]
    assert [rival.returncode for rival in rivals] == [0, 0], outputs
    assert sum(output.count("done ") for output in outputs) == len(calm.build("alignment"))
    assert site.versions() == calm.versions()


def flip_a_bit(path):
    """Keeps the file's size and date."""
    content, before = bytearray(path.read_bytes()), path.stat()
    content[len(content) * 3 // 4] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def cut_off(path):
    path.write_bytes(path.read_bytes()[:7])


DAMAGES = (os.remove, cut_off, flip_a_bit)


def test_damaged_files_are_noticed_and_rebuilt(site):
    site.add_texts()
    site.study(**SMALL)
    site.run("ranked_change")
    versions, results = site.versions(), {path: path.read_bytes() for path in files_under(site.root / "results")}
    for damage in DAMAGES:
        for path in site.root.glob("store/studies/*/sgns_model/*/*/*.npy"):
            damage(path)
        assert set(site.run("ranked_change")) == {"sgns_model en 1800-1899", "sgns_model en 1900-1999"}
    for path, damage in zip(sorted(site.root.glob("store/studies/*/*/*/*/record.json")), cycle(DAMAGES)):
        damage(path)
    assert len(site.run("ranked_change")) == len(versions)
    for path, damage in zip(sorted(files_under(site.root / "store")), cycle(DAMAGES)):
        if path.suffix in (".parquet", ".json") and path.name != "format.json":
            damage(path)
    site.run("ranked_change")
    assert site.versions() == versions
    assert {path: path.read_bytes() for path in results} == results


def test_a_write_is_on_the_disk_before_it_gets_its_name(tmp_path, monkeypatch):
    synced, target = [], tmp_path / "folder"
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append((os.fstat(descriptor).st_ino, target.exists())))
    with atomic(target) as partial:
        partial.mkdir()
        (partial / "file").write_text("content")
    assert synced == [(path.stat().st_ino, path == tmp_path) for path in (target / "file", target, tmp_path)]


@pytest.mark.parametrize(
    ("number", "remedy"),
    [(errno.ENOSPC, "Free disk space"), (errno.EACCES, "permissions"), (errno.EMFILE, "ulimit -n"), (errno.EIO, "")],
)
def test_a_refusal_by_the_system_gets_its_own_remedy(number, remedy):
    message = str(as_user_error(OSError(number, os.strerror(number), "the/file")))
    assert remedy in message
    assert "the/file" in message
    assert ("disk space" in message) == (number == errno.ENOSPC)
    assert as_user_error(KeyError("ours")) is None


def test_ctrl_c_stops_all_processes_without_a_traceback_and_marks_nothing_failed(site):
    for_annotation(site, None)
    process = site.start("run", "study", "--workers", 2, start_new_session=True)
    wait_for(lambda: any(site.root.glob("store/cache/tokens/*/[!.]*.parquet")))
    children = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    output, _ = process.communicate(timeout=60)
    assert process.returncode == 130
    assert [line for line in output.splitlines() if not line.startswith(("done ", "   "))] == [
        "Stopped. Finished work is kept; the same command resumes."
    ]
    wait_until_gone(children)
    assert not any(status.failure for status in site.planner().statuses().values())
    with open_instance(site.folder) as instance:
        assert {run.status.value for run in instance.get_runs()} - {"SUCCESS"} == {"CANCELED"}


def test_a_store_of_a_later_format_is_left_alone(site):
    site.write("store/format.json", '{"format": 2}')
    assert "has format 2, and this lsc-platform reads format 1" in site.lsc("run", "demo", succeeds=False)
