"""gensim is optional, as pip cannot install it on the Python that we need."""

from importlib.util import find_spec

from lsc_platform.errors import UserError


def require_gensim(purpose: str, alternative: str) -> None:
    if not find_spec("gensim"):
        raise UserError(
            f"{purpose} needs gensim, which only conda-forge has for this Python. In the checkout, run: make gensim. "
            f"Or {alternative}."
        )
