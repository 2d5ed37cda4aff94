"""`lsc clean`."""

from functools import cache

from lsc_platform.defs.lineage import Lineage
from lsc_platform.errors import UserError
from lsc_platform.store.artefacts import Node
from lsc_platform.store.cleaning import clean
from lsc_platform.store.store import Store
from lsc_platform.study.folder import DataFolder
from lsc_platform.study.loading import load_study, study_files


def clean_store(folder: DataFolder, everything: bool, dry_run: bool) -> None:
    @cache
    def nodes_of(study: str) -> list[Node]:
        return Lineage(load_study(study, folder)).all_nodes

    def is_wanted(study: str, node: Node) -> bool:
        try:
            return study in study_files(folder) and node in nodes_of(study)
        except UserError:  # its file cannot say what it needs now, so all that it last had stays
            return True

    freed, unused = clean(Store(folder), is_wanted, everything, dry_run)
    print(f"{'Would free' if dry_run else 'Freed'} {freed / 1e6:,.1f} MB.")
    if round(unused / 1e6, 1):
        print(
            f"Another {unused / 1e6:,.1f} MB is annotation, vectors and models that no study uses now. "
            "A renamed study, a moved boundary or a resumed run takes them up again. To free them too: lsc clean --all"
        )
