"""What the explorer serves. It follows the study's results as runs renew them."""

import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lsc_platform.defs.planner import Planner
from lsc_platform.errors import UserError
from lsc_platform.explorer.live import Live
from lsc_platform.report import lists, payload
from lsc_platform.report.figures import Figures, study_figures
from lsc_platform.report.page import render_page, shared_packs
from lsc_platform.store.artefacts import Node
from lsc_platform.store.editions import read_edition
from lsc_platform.study.folder import DataFolder


@dataclass(frozen=True)
class Edition:
    """The results at one moment, and what is made from them only once."""

    live: Live

    @cached_property
    def _figures(self) -> Figures:
        return study_figures(self.live.study, self.live.artefacts)

    @cached_property
    def page(self) -> str:
        return render_page(self.live.study, self.live.artefacts, self._figures, None)

    @cached_property
    def _shared_packs(self) -> dict[str, Any]:
        return shared_packs(
            self.live.study, self.live.artefacts, self._figures, self.live.artefacts.result("ranked_change")
        )

    def pack(self, name: str) -> str:
        if name == "ranking":
            return payload.packed(payload.as_columns(lists.ranking_rows(self.live.artefacts, self.live.ranking())))
        if name not in self._shared_packs:
            raise UserError(f"The page asks for {name}, which there is not. Reload it.")
        return payload.packed(self._shared_packs[name])


class Site:
    def __init__(self, study: str, folder: DataFolder) -> None:
        self._planner = Planner.load(study, folder)
        self._edition = Edition(Live.of(self._planner))
        self._renewing = threading.Lock()
        if "report" not in self._edition.live.artefacts:
            raise UserError(f"{study} has no finished results to explore. Run: lsc run {study}")

    def current(self) -> Edition:
        """While a run is under way, that is the last whole edition."""
        with self._renewing:
            planner = self._planner.afresh()
            reports = read_edition(planner.store, planner.study.name, [Node("report")]).all("report")
            if reports and reports[0].path != self._edition.live.artefacts.one("report").path:
                self._planner = Planner(planner.study, planner.folder)
                self._edition = Edition(Live.of(self._planner))
            return self._edition
