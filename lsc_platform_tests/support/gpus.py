"""What the processes that play GPUs run. It stands apart so that they need not import PyTorch."""

import os
import time

from lsc_platform.contextual import tasks


def claim_in_company(store, meeting, company):
    """Returns only once that many processes have a task."""
    (meeting / str(os.getpid())).touch()
    deadline = time.monotonic() + 120
    while len(list(meeting.iterdir())) < company and time.monotonic() < deadline:
        time.sleep(0.05)
    return os.getpid(), tasks.claim_gpu(("first", "second", "third"), store)
