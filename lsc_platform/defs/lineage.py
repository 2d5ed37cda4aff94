"""A study's assets, sources and partitions, and which stand on which."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache, cached_property

from lsc_platform.defs.assets import ASSETS
from lsc_platform.defs.recipes import AssetRecipe, SourceRecipe
from lsc_platform.errors import UserError
from lsc_platform.files.digests import digest
from lsc_platform.store.artefacts import Node
from lsc_platform.store.code import code_version
from lsc_platform.study.narrowing import narrow
from lsc_platform.study.schema import Study


class Lineage:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.assets: dict[str, AssetRecipe] = {asset.name: asset for asset in ASSETS if asset.when(study)}
        self.sources: dict[str, SourceRecipe] = {
            source.name: source for asset in self.assets.values() for source in asset.deps if source.when(study)
        }
        # The planner asks these of every partition after every run.
        self.nodes = cache(self._nodes)
        self.upstream = cache(self._upstream)
        self.version = cache(self._version)

    def _nodes(self, name: str) -> list[Node]:
        """The partitions of an asset or a source."""
        by = self.assets[name].by if name in self.assets else self.sources[name].by
        languages = [None] if by == "study" else list(self.study.languages)
        periods = self.study.periods if by == "period" else [None]
        return [Node(name, language, period) for language in languages for period in periods]

    @cached_property
    def all_nodes(self) -> list[Node]:
        """Of all assets, inputs first."""
        return [node for asset in self.assets for node in self.nodes(asset)]

    @cached_property
    def source_nodes(self) -> list[Node]:
        return [node for source in self.sources for node in self.nodes(source)]

    def targets(self, until: str | None = None) -> list[Node]:
        """One asset's partitions, or all but those that run only on request."""
        if until is None:
            return [node for node in self.all_nodes if self.assets[node.asset].group != "on_request"]
        if until not in self.assets:
            close = get_close_matches(until, self.assets, n=1) or list(self.assets)
            raise UserError(f'The study {self.study.name} has no asset "{until}". Try: {", ".join(close)}')
        return self.nodes(until)

    def inputs(self, asset: str) -> list[str]:
        return [each.name for each in self.assets[asset].ins if each.name in self.assets]

    def drawn_inputs(self, asset: str) -> list[str]:
        """Those that Dagster is told of. The report reads every asset, but is drawn after the last ones only."""
        inputs = self.inputs(asset)
        if not self.assets[asset].covers_study:
            return inputs
        passed_on = {name for each in inputs for name in self.inputs(each)}
        return [name for name in inputs if name not in passed_on]

    def deps(self, asset: str) -> list[str]:
        return [source.name for source in self.assets[asset].deps if source.name in self.sources]

    def pool(self, asset: str) -> str | None:
        """A study without an encoder never queues for the GPU."""
        return self.assets[asset].pool if self.study.contextual else None

    def _upstream(self, node: Node) -> list[Node]:
        return self._overlapping(node, self.inputs(node.asset))

    def sources_of(self, node: Node) -> list[Node]:
        return self._overlapping(node, self.deps(node.asset))

    def _overlapping(self, node: Node, names: list[str]) -> list[Node]:
        """The partitions of `names` whose language and period are the node's, as far as both have one."""
        return [
            other
            for name in names
            for other in self.nodes(name)
            if all(mine == theirs for mine, theirs in zip(node.partition, other.partition, strict=False))
        ]

    def with_upstream(self, targets: Iterable[Node]) -> list[Node]:
        """The targets and all they stand on, inputs first."""
        wanted = set(targets)
        for node in reversed(self.all_nodes):
            if node in wanted:
                wanted.update(self.upstream(node))
        return [node for node in self.all_nodes if node in wanted]

    def _version(self, asset: str, language: str | None = None) -> str:
        """Of the asset's code, its settings and the partitions it gathers. With no language: Dagster's code version."""
        recipe = self.assets[asset]
        _, settings = narrow(self.study, recipe.settings, language)
        gathered: dict[str, list[object]] = {
            "period": [],
            "language": [self.study.periods],
            "study": [self.study.periods, *self.study.languages],
        }
        return digest(code_version(recipe.build.__module__), settings, gathered[recipe.by] if recipe.ins else None)
