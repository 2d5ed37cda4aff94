"""A study's edition: the artefacts that users see, all of which were current at one moment."""

from collections.abc import Sequence
from pathlib import Path

from lsc_platform.files.writing import read_json, write_json
from lsc_platform.store.artefacts import Artefacts, Node
from lsc_platform.store.store import Store


def _path(store: Store, study: str) -> Path:
    return store.studies / study / "edition.json"


def read_edition(store: Store, study: str, nodes: Sequence[Node]) -> Artefacts:
    """Its artefacts among `nodes`, with those of periods that the study no longer has.

    Until a study has an edition, that is its latest artefacts.
    """
    listed = read_json(_path(store, study))
    if listed is None:
        return Artefacts(tuple(filter(None, (store.latest(study, node) for node in nodes))))
    wanted = {(node.asset, node.language) for node in nodes}
    fingerprints = {Node(*name.split(" ", 2)): fingerprint for name, fingerprint in listed.items()}
    found = (
        store.find(study, node, each) for node, each in fingerprints.items() if (node.asset, node.language) in wanted
    )
    return Artefacts(tuple(filter(None, found)))


def write_edition(store: Store, study: str, edition: Artefacts) -> None:
    listed = {str(item.node): item.record.fingerprint for item in edition}
    if list(listed.items()) != list((read_json(_path(store, study)) or {}).items()):  # their order counts
        write_json(_path(store, study), listed)


def next_edition(before: Artefacts, current: Artefacts) -> Artefacts:
    """The old edition stays whole until there is a new result to show, or all of it has a successor."""
    versions = {item.node: item.record.version for item in before}
    has_news = any(item.has_results and item.record.version != versions.get(item.node) for item in current)
    return current if has_news or versions.keys() <= {item.node for item in current} else before
