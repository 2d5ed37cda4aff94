"""Version code by its text: a module, all of ours that it imports, and the releases of the libraries they use."""

import re
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from lsc_platform.errors import UserError
from lsc_platform.files.digests import digest, file_digest
from lsc_platform.files.writing import files_under
from lsc_platform.store.watching import Stamp, is_untouched, stamp

_PACKAGE = "lsc_platform"
_ROOT = Path(__file__).parents[2]
# These two forms are all that the formatter leaves, wherever in a file they stand.
_IMPORT = re.compile(r"(?m)^ *(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))")
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "vl_convert": "vl-convert-python"}
# They decide where and when work runs, never what comes out.
_NO_EFFECT_ON_RESULTS = {"distributed", "filelock", "loky", "rich"}
# Nor do these of ours. What the sources find is versioned by its content.
PLUMBING = {"lsc_platform.errors", "lsc_platform.compute.workers", "lsc_platform.defs.sources"}
_stamps_when_read: dict[Path, Stamp] = {}


@cache
def code_version(module: str) -> str:
    """Changes with any line that the module can reach, other than a comment on a line of its own."""
    own, libraries = reached_from(module)
    versions = {name: library_version(name) for name in libraries}
    return digest([(_text(each), _templates(each)) for each in sorted(own)], versions)


def require_same_code() -> None:
    """Modules are imported when first needed, so after an edit this process no longer runs what it has versioned."""
    for path, before in list(_stamps_when_read.items()):
        if not is_untouched(path, before):
            raise UserError(f"{path} changed after this program started. Start it again; finished work is kept.")


def reached_from(module: str) -> tuple[set[str], set[str]]:
    """Our modules that it imports, directly or not, and the libraries that those import."""
    own, others, waiting = set(), set(), [module]
    while waiting:
        name = waiting.pop()
        if not name.startswith(_PACKAGE):
            others.add(name.partition(".")[0])
        elif name not in own and name not in PLUMBING:
            own.add(name)
            waiting.extend(_imports(name))
    return own, others - sys.stdlib_module_names - _NO_EFFECT_ON_RESULTS


@cache
def library_version(name: str) -> str:
    try:
        return metadata.version(_DISTRIBUTIONS.get(name, name))
    except metadata.PackageNotFoundError:  # an optional extra
        return ""


def source_file(module: str) -> Path | None:
    base = _ROOT.joinpath(*module.split("."))
    return next((path for path in (base.with_suffix(".py"), base / "__init__.py") if path.is_file()), None)


@cache
def _text(module: str) -> str:
    path = source_file(module)
    assert path is not None, module
    _stamps_when_read[path] = stamp(path)
    lines = path.read_text(encoding="utf-8").splitlines()
    return "\n".join(line for line in lines if line.strip() and not line.lstrip().startswith("#"))


@cache
def _templates(module: str) -> list[str]:
    """The digests of the files in `templates/` beside a module that fills them in."""
    path = source_file(module)
    assert path is not None, module
    return list(map(file_digest, files_under(path.with_name("templates")))) if "jinja2" in _imports(module) else []


@cache
def _imports(module: str) -> set[str]:
    found = set()
    for package, names, whole in _IMPORT.findall(_text(module)):
        parts = [f"{package}.{name}" for name in re.findall(r"\w+", names)]
        # A name may be a submodule, as in `from lsc_platform.report import charts`.
        found |= {part if part.islower() and source_file(part) else package for part in parts} or {whole}
    return found
