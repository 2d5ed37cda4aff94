"""Asset checks. Each is a function that a step calls on what it built, named and described like an asset."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from lsc_platform.store.artefacts import Check
from lsc_platform.study.schema import Study

SLIGHT_SHARE = 0.01


class Finding(NamedTuple):
    passed: object
    found: str
    remedy: str = ""
    is_slight: bool = False  # too small a fault for even a blocking check to stop the study


@dataclass(frozen=True)
class CheckRecipe[**P]:
    judge: Callable[P, Finding]
    blocking: bool
    when: Callable[[Study], object] = lambda study: True

    def only(self, when: Callable[[Study], object]) -> Self:
        """For an asset's `checks`, where this one could not fail in other studies."""
        return replace(self, when=when)

    @property
    def name(self) -> str:
        return self.judge.__name__

    @property
    def description(self) -> str:
        return " ".join((self.judge.__doc__ or "").split())

    def __call__(self, *arguments: P.args, **options: P.kwargs) -> Check:
        passed, found, remedy, is_slight = self.judge(*arguments, **options)
        if passed:
            return Check(name=self.name, passed=True, finding=found)
        blocks = self.blocking and not is_slight
        return Check(name=self.name, passed=False, finding=f"{found} {remedy}".strip(), blocks=blocks)


def warning_check[**P](judge: Callable[P, Finding]) -> CheckRecipe[P]:
    """If it fails, the study goes on and its report repeats the finding."""
    return CheckRecipe(judge, blocking=False)


def blocking_check[**P](judge: Callable[P, Finding]) -> CheckRecipe[P]:
    """An invariant. If it fails, nothing is built on that partition."""
    return CheckRecipe(judge, blocking=True)
