"""Find a study's indexes in the store, without looking at its sources. For a large corpus that takes seconds."""

from lsc_platform.concordance.index import Index
from lsc_platform.errors import UserError
from lsc_platform.store.artefacts import Node
from lsc_platform.store.editions import read_edition
from lsc_platform.store.store import Store
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.schema import Study


def open_indexes(study: Study, folder: DataFolder, language: str | None = None) -> dict[str, Index]:
    """By language: the one that goes with the results or, while they lack one, the latest."""
    if language is not None and language not in study.languages:
        raise UserError(f"Name one of the study's languages: {', '.join(study.languages)}.")
    store, nodes = Store(folder), [Node("concordance", code) for code in ([language] if language else study.languages)]
    shown = {item.node: item for item in read_edition(store, study.name, nodes)}
    found = (shown.get(node) or store.require_latest(study.name, node) for node in nodes)
    return {str(item.node.language): Index(item.path) for item in found}
