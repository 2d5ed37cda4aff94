import os
from functools import partial

import pytest

from lsc_platform.compute.workers import Workers
from lsc_platform.errors import UserError


def test_a_killed_process_fails_its_own_task_and_no_later_one():
    with Workers(1) as workers:
        with pytest.raises(UserError, match="A process was killed"):
            workers.map("", [partial(os._exit, 9)])
        assert workers.map("", [partial(int, "3")]) == [3]
