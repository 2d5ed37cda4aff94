"""Where everything lives in the data folder."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from lsc_platform.errors import UserError

PACKAGE_PREFIX = "package:"


@dataclass(frozen=True)
class DataFolder:
    root: Path

    @classmethod
    def locate(cls, root: Path | str | None = None) -> Self:
        """The given folder, else `LSC_DATA`, else `./data`."""
        return cls(Path(root or os.environ.get("LSC_DATA") or "data").expanduser().resolve())

    @property
    def studies(self) -> Path:
        return self.root / "studies"

    @property
    def store(self) -> Path:
        return self.root / "store"

    @property
    def dagster_home(self) -> Path:
        return self.root / "dagster"

    def annotations(self, study: str) -> Path:
        return self.root / "annotations" / study

    def results(self, study: str) -> Path:
        return self.root / "results" / study

    def resolve(self, path: str) -> Path:
        """A study file's path: relative to the data folder, absolute, or `package:NAME/inner/path`."""
        if not path.startswith(PACKAGE_PREFIX):
            return self.root / Path(path).expanduser()
        package, _, inner = path.removeprefix(PACKAGE_PREFIX).partition("/")
        spec = find_spec(package)
        if spec is None or not spec.submodule_search_locations:
            raise UserError(f"{path}: the package {package} is not installed. Run: pip install {package}")
        return Path(spec.submodule_search_locations[0]) / inner

    def resolve_model(self, name: str) -> str:
        """A model's folder if `name` is one in the data folder, else the name as given."""
        path = self.resolve(name)
        return str(path) if path.is_dir() else name
