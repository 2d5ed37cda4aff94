"""Narrow a study to the settings that an asset declares.

Its step sees nothing else, so it cannot depend on a setting that its fingerprint ignores.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

from pydantic import BaseModel, create_model
from pydantic_core import to_jsonable_python

from lsc_platform.study.schema import Study


def narrow(study: Study, paths: Iterable[str], language: str | None) -> tuple[Study, Any]:
    """The narrowed study, and the same settings as plain values."""
    return _narrow(study, [path.replace("*", language or "*").split(".") for path in paths])


@cache
def _without_defaults(model: type[BaseModel]) -> type[BaseModel]:
    """A subclass that fills in nothing, so that reading a setting which it was not given is an error."""
    required: dict[str, Any] = dict.fromkeys(model.model_fields, Any)
    return create_model(model.__name__, __base__=model, __cls_kwargs__={"defer_build": True}, **required)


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
        narrowed = _without_defaults(type(value)).model_construct(**narrowed)
    return narrowed, {key: part[1] for key, part in parts.items()}
