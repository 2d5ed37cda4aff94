"""A study's edition: the artefacts that users see, all of which were current at one moment."""

from collections.abc import Iterable
from pathlib import Path

from lsc_platform.files.writing import read_json, write_json
from lsc_platform.store.artefacts import Artefacts, Node
from lsc_platform.store.store import Store


def _path(store: Store, study: str) -> Path:
    return store.studies / study / "edition.json"


def read_edition(store: Store, study: str, nodes: Iterable[Node]) -> Artefacts:
    """Its artefacts among `nodes`. Until a study has an edition, that is its latest artefacts."""
    listed = read_json(_path(store, study))
    if listed is None:
        found = (store.latest(study, node) for node in nodes)
    else:
        found = (store.find(study, node, listed[str(node)]) for node in nodes if str(node) in listed)
    return Artefacts(tuple(filter(None, found)))


def write_edition(store: Store, study: str, edition: Artefacts) -> None:
    listed = {str(item.node): item.record.fingerprint for item in edition}
    if listed != read_json(_path(store, study)):
        write_json(_path(store, study), listed)


def next_edition(before: Artefacts, current: Artefacts) -> Artefacts:
    """The old edition stays whole until there is a new result to show, or all of it has a successor."""
    versions = {item.node: item.record.version for item in before}
    has_news = any(item.has_results and item.record.version != versions.get(item.node) for item in current)
    return current if has_news or versions.keys() <= {item.node for item in current} else before
