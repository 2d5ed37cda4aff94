"""What goes into a fingerprint, and the guard on the caches that are versioned by hand."""

import ast
import sys

import grimp
import pytest

from lsc_platform.compute.events import Working
from lsc_platform.contextual import settling
from lsc_platform.defs.assets import ASSETS
from lsc_platform.defs.recipes import AssetRecipe
from lsc_platform.errors import UserError
from lsc_platform.files.digests import digest
from lsc_platform.files.writing import write_json
from lsc_platform.store import cache, code
from lsc_platform.store.artefacts import Node
from lsc_platform.store.watching import stamp
from lsc_platform_tests.support.corpora import PLANTED

# For each cache: the module that fills it, and its version and its code's digest when someone last thought about both.
REVIEWED = {
    cache.DOCUMENTS: ("lsc_platform.corpus.reading", 2, "14b8d73a"),
    cache.TOKENS: ("lsc_platform.corpus.annotation", 1, "d1e7802d"),
    cache.VECTORS: ("lsc_platform.contextual.vectors", 1, "d30026bc"),
    cache.PASSAGES: ("lsc_platform.contextual.sense.vectors", 1, "62c6190d"),
    cache.MODELS: ("lsc_platform.sgns.replicas", 1, "3521dfcb"),
    cache.TUNING: ("lsc_platform.evaluation.tuning", 1, "e22923aa"),
}
PLUMBING = (
    "lsc_platform.store",
    "lsc_platform.compute.work",
    "lsc_platform.compute.events",
    "lsc_platform.study.schema",
)


def logic_of(module):
    """Its lines, without comments, docstrings and error messages."""
    source = code.source_file(module).read_text(encoding="utf-8")
    wording = (
        node
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Raise) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
    )
    skipped = {line for node in wording for line in range(node.lineno, node.end_lineno + 1)}
    lines = (line for number, line in enumerate(source.splitlines(), 1) if number not in skipped)
    return [line for line in lines if line.strip() and not line.lstrip().startswith("#")]


@pytest.mark.parametrize("kind", cache.KINDS, ids=lambda kind: kind.name)
def test_code_that_fills_a_cache_changes_only_with_a_thought_for_its_version(kind):
    module, version, reviewed = REVIEWED[kind]
    modules = sorted(name for name in code.reached_from(module)[0] if not name.startswith(PLUMBING))
    found = digest([logic_of(name) for name in modules])[:8]
    assert (kind.version, found) == (version, reviewed), (
        f"The code behind the {kind.name} cache has changed. If it can give other rows, raise the version in "
        f'store/cache.py. Either way, put the version and "{found}" in REVIEWED.'
    )


def test_a_code_version_covers_every_module_that_the_import_linter_finds():
    graph = grimp.build_graph("lsc_platform", cache_dir=None)
    for module in code.PLUMBING:
        graph.remove_module(module)
    for module in {asset.build.__module__ for asset in ASSETS}:
        assert code.reached_from(module)[0] >= graph.find_upstream_modules(module)


def test_the_reports_version_covers_every_assets_code():
    """It is the one asset that "Materialize unsynced" is sure to look at."""
    reached = code.reached_from("lsc_platform.defs.assets.report")[0]
    assert reached >= {asset.build.__module__ for asset in ASSETS} | {"lsc_platform.files.digests"}


def test_a_library_release_changes_code_versions_and_a_minor_one_its_cache_too(monkeypatch):
    def versions(numba):
        real = code.metadata.version
        with monkeypatch.context() as patched:
            patched.setattr(code.metadata, "version", lambda name: numba if name == "numba" else real(name))
            for cached in (code.library_version, code.code_version):
                cached.cache_clear()
            sgns, corpus = (code.code_version(f"lsc_platform.defs.assets.{name}") for name in ("sgns", "corpus"))
            found = sgns, cache.MODELS.release(), corpus, cache.TOKENS.release()
        for cached in (code.library_version, code.code_version):
            cached.cache_clear()
        return found

    first = versions("9.1.0")
    assert [old != new for old, new in zip(first, versions("9.1.1"), strict=True)] == [True, False, False, False]
    assert [old != new for old, new in zip(first, versions("9.2.0"), strict=True)] == [True, True, False, False]


def test_the_hub_revision_is_part_of_the_encoders_version(site):
    site.study(contextual={"model": "light"})
    versions = set()
    for revision in ("a" * 40, "b" * 40):
        write_json(site.root / "store/models.json", {"FacebookAI/xlm-roberta-base": revision})
        versions.add(site.planner().observations[Node("encoder")].version)
    assert len(versions) == 2


@pytest.mark.slow
def test_a_new_precision_encodes_every_period_again_and_a_processor_keeps_the_old_one(site, plain_encoder, monkeypatch):
    def encoded():
        built = site.run("usage_matrices")
        found = (item.record.metadata for name, item in built.items() if name.startswith("usage_matrices"))
        return [(metadata["precision"], metadata["usages encoded now"] > 0) for metadata in found]

    site.add_texts()
    site.study(contextual={"model": str(plain_encoder), "targets": [PLANTED]})
    monkeypatch.setattr("lsc_platform.contextual.devices.choose_precision", lambda *_: "float32")
    assert encoded() == [("float32", True)] * 2
    site.write("raw/en/1970.txt", f"The {PLANTED} of the river. " * 30)
    with monkeypatch.context() as on_a_gpu:
        on_a_gpu.setattr(settling, "_choose_here", lambda *_: "float16")
        assert encoded() == [("float16", True)] * 2
    site.write("raw/en/1971.txt", f"The {PLANTED} of the song. " * 30)
    assert [precision for precision, _ in encoded()] == ["float16"]


def test_every_asset_is_listed_after_its_inputs():
    modules = [sys.modules[name] for name in {asset.build.__module__ for asset in ASSETS}]
    assert {value for module in modules for value in vars(module).values() if isinstance(value, AssetRecipe)} == set(
        ASSETS
    )
    assert all(set(asset.ins) <= set(ASSETS[:place]) for place, asset in enumerate(ASSETS))


def test_code_edited_during_a_run_stores_nothing(site, monkeypatch):
    module = site.write("module.py", "edited later")
    monkeypatch.setitem(code._stamps_when_read, module, stamp(module))
    site.add_texts()
    site.study()
    with pytest.raises(UserError, match=r"module\.py changed after this program started"):
        site.run("corpus", listener=lambda event: isinstance(event, Working) and module.write_text("edited"))
    assert not [name for name in site.latest() if name.startswith("corpus")]
