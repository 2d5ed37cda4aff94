"""Narrow a study to the settings that an asset declares.

Its step sees nothing else, so it cannot depend on a setting that its fingerprint ignores.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from lsc_platform.study.schema import Study


def narrow(study: Study, paths: Iterable[str], language: str | None) -> tuple[Study, Any]:
    """The narrowed study, and the same settings as plain values."""
    return _narrow(study, [path.replace("*", language or "*").split(".") for path in paths])


def _narrow(value: Any, paths: list[list[str]]) -> tuple[Any, Any]:
    if value is None or [] in paths:
        return value, to_jsonable_python(value)
    children = dict(value)
    deeper = defaultdict(list)
    for first, *rest in paths:
        for key in children if first == "*" else [first]:
            deeper[key].append(rest)
    parts = {key: _narrow(children[key], rest) for key, rest in deeper.items()}
    narrowed: Any = {key: part[0] for key, part in parts.items()}
    if isinstance(value, BaseModel):
        kept, narrowed = narrowed, value.model_copy()
        vars(narrowed).clear()
        vars(narrowed).update(kept)
    return narrowed, {key: part[1] for key, part in parts.items()}
