"""The results that users are shown, and what they must be told about them."""

from dataclasses import dataclass
from typing import Self

from lsc_platform.defs.lineage import Lineage
from lsc_platform.defs.planner import Planner
from lsc_platform.errors import UserError
from lsc_platform.store.artefacts import Artefacts
from lsc_platform.store.publishing import outdated_assets


@dataclass(frozen=True)
class Shown:
    lineage: Lineage
    edition: Artefacts
    outdated: list[str]  # assets of the edition whose files, settings or code have changed since
    withdrawn: Artefacts  # those that do not belong with the edition

    @classmethod
    def of(cls, planner: Planner) -> Self:
        edition = planner.edition()
        nodes = {item.node for item in edition}
        withdrawn = Artefacts(tuple(item for item in planner.latest() if item.node not in nodes))
        return cls(planner.lineage, edition, outdated_assets(edition, planner.current()), withdrawn)

    @property
    def caveats(self) -> list[str]:
        withdrawn = dict.fromkeys(item.node.asset for item in self.withdrawn if item.has_results)
        found = {
            "Outdated, as the study's files, settings or code have changed since": self.outdated,
            "Withdrawn as outdated": list(withdrawn),
        }
        return [f"{title}: {', '.join(assets)}. {self._remedy(assets)}" for title, assets in found.items() if assets]

    def refuse_if_withdrawn(self, name: str) -> None:
        """`name` is an asset's or a result table's."""
        asset = self.withdrawn.results().get(name, name)
        if asset in self.withdrawn:
            raise UserError(f"{name} was withdrawn, as its inputs have changed. {self._remedy([asset])}")

    def _remedy(self, assets: list[str]) -> str:
        unasked = {node.asset for node in self.lineage.targets()}
        option = "" if unasked.intersection(assets) else f" --until {assets[0]}"
        return f"Run: lsc run {self.lineage.study.name}{option}"
