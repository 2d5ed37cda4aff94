"""What some tests need beside the checkout."""

import os
from importlib.util import find_spec
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
SHARED = CHECKOUT.parent / "shared"


def require(found, reason):
    """Skip for lack of something, except in CI, where everything must run."""
    if not found:
        (pytest.fail if os.environ.get("LSC_TEST_EVERYTHING") else pytest.skip)(reason)
    return found


def require_gensim():
    require(find_spec("gensim"), "needs `make gensim`")


def require_pipeline(name):
    require(find_spec(name), f"needs the spaCy pipeline {name}")
