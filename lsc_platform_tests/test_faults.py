"""Kills, full disks, damaged files and rival runs, all for real."""

import resource
import signal
import time

import psutil
import pytest

from lsc_platform.errors import UserError
from lsc_platform.pipeline.cleaning import clean
from lsc_platform.pipeline.store import Store
from lsc_platform.runtime.files import files_under
from lsc_platform_tests.corpora import SMALL_SGNS, TOPIC_WORDS, Site, made_up_text
from lsc_platform_tests.test_gold import tuned_study

SMALL = {"sgns": SMALL_SGNS, "controls": {"shuffles": 2, "seeds": 1}}


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)
    return found


def for_annotation(site, _):
    text = made_up_text(1850, 0, 1000) * 12
    for year in (*range(1850, 1854), *range(1950, 1954)):
        site.write(f"raw/en/{year}.txt", f"{year}. {text}")
    site.study()


def for_training(site, _):
    site.add_texts()
    site.study(sgns=SMALL_SGNS | {"epochs": 150}, controls={"shuffles": 4})


def for_encoding(site, encoder):
    site.add_texts(sentences=300)
    site.study(
        contextual={
            "model": str(encoder),
            "targets": [word for words in TOPIC_WORDS for word in words],
            "usages": 80,
        }
    )


def for_tuning(site, _):
    tuned_study(site, dimensions=[200, 300], windows=[3, 4, 5], min_counts=[2, 3, 4], best=1, repeats=2)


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
    process = site.start("run", "study", "--until", asset, "--workers", 1)
    wait_for(packs)
    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    wait_for(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children))
    survivors = packs()
    site.run(asset)
    assert survivors.items() < packs().items()  # they were not made again, and more were needed
    calm.run(asset)
    assert site.versions() == calm.versions()


def test_a_failed_write_leaves_the_last_good_results_whole(site):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000))

    site.add_texts()
    site.write("raw/en/1870.txt", " ".join(f"word{number}" for number in range(300)) * 6)
    site.study(sgns=SMALL_SGNS)
    site.lsc("run", "study", "--until", "sgns_change")
    before = {path: path.read_bytes() for path in files_under(site.root / "results")}
    site.study(sgns=SMALL_SGNS | {"dimensions": 1024, "epochs": 1})
    output = site.lsc("run", "study", "--until", "sgns_change", succeeds=False, preexec_fn=small_disk)
    assert "sgns_model en 1800-1899 could not be stored" in output
    assert {path: path.read_bytes() for path in files_under(site.root / "results")} == before
    assert not list(site.root.rglob(".partial-*"))
    assert "sgns_change en" in site.run("sgns_change")


def test_two_runs_at_once_share_the_work(site, tmp_path):
    calm = Site(tmp_path / "calm", site.workers)
    for each in (site, calm):
        each.add_texts()
        each.study(**SMALL)
    rivals = [site.start("run", "study", "--until", "ranked_change") for _ in range(2)]
    outputs = [rival.communicate()[0] for rival in rivals]
    assert [rival.returncode for rival in rivals] == [0, 0], outputs
    assert sum(output.count("done ") for output in outputs) == len(calm.run("ranked_change"))
    assert site.versions() == calm.versions()


@pytest.mark.parametrize(
    "damage",
    [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:7])],
    ids=["deleted", "cut off"],
)
def test_damaged_files_are_noticed_and_rebuilt(site, damage):
    site.add_texts()
    site.study(**SMALL)
    site.run("ranked_change")
    versions, results = (
        site.versions(),
        {path: path.read_bytes() for path in files_under(site.root / "results")},
    )
    for pattern in (
        "store/studies/*/sgns_model/*/*/*.npy",
        "store/studies/*/*/*/*/record.json",
        "results/**/*.csv",
    ):
        for path in site.root.glob(pattern):
            damage(path)
        site.run("ranked_change")
        assert site.versions() == versions
    for path in files_under(site.root / "store"):
        if path.suffix in (".parquet", ".json"):
            damage(path)
    site.run("ranked_change")
    assert site.versions() == versions
    assert {path: path.read_bytes() for path in files_under(site.root / "results")} == results


def test_clean_frees_only_what_is_superseded(site):
    site.add_texts()
    site.write("annotations/study/words.csv", "word,verdict\n")
    for seed in (1, 2):
        site.study(**SMALL, seed=seed)
        site.run("ranked_change")

    def outside_the_store():
        return {path: path.read_bytes() for path in files_under(site.root) if "store" not in path.parts}

    before, models = outside_the_store(), site.root / "store/cache/models"
    with Store(site.folder).in_use(), pytest.raises(UserError, match="A run is using the store"):
        clean(site.folder)
    assert clean(site.folder, dry_run=True) == clean(site.folder) > 0
    assert len(files_under(models)) == 4  # two shuffles of two periods, for the last seed
    assert outside_the_store() == before
    site.write("studies/study.toml", "broken")
    assert clean(site.folder) == 0
    site.study(**SMALL, seed=2)
    assert site.run("ranked_change") == {}


def test_a_store_of_a_later_format_is_left_alone(site):
    site.write("store/format.json", '{"format": 2}')
    assert "has format 2, and this lsc-platform reads format 1" in site.lsc("run", "demo", succeeds=False)
