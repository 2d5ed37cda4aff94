"""Where work runs. These belong to the machine, so they are never part of a study or a fingerprint."""

import os
from typing import Any, cast, get_args

import dagster as dg

from lsc_platform.errors import UserError
from lsc_platform.runtime.workers import Device, Workers


class GpuResource(dg.ConfigurableResource[Any]):
    """The device that encoders run on: auto, cuda, mps or cpu. One that is absent is an error."""

    device: str = "auto"


class ComputeResource(dg.ConfigurableResource[Any]):
    """Local processes (0 means one for each core), or the address of a Dask scheduler."""

    workers: int = 0
    cluster: str = ""

    def open(self, gpu: GpuResource) -> Workers:
        if gpu.device not in get_args(Device):
            raise UserError(f'"{gpu.device}" is no device. Use one of: {", ".join(get_args(Device))}.')
        return Workers(self.workers or None, self.cluster or None, cast(Device, gpu.device))


def machine_resources(
    device: str | None = None, workers: int | None = None, cluster: str | None = None
) -> dict[str, Any]:
    """The resources as given, or else from LSC_DEVICE, LSC_WORKERS and LSC_CLUSTER."""
    processes = str(workers or os.environ.get("LSC_WORKERS") or 0)
    if not processes.isdecimal():
        raise UserError(f'The number of workers cannot be "{processes}". Give a whole number from 1 up.')
    return {
        "gpu": GpuResource(device=device or os.environ.get("LSC_DEVICE") or "auto"),
        "compute": ComputeResource(workers=int(processes), cluster=cluster or os.environ.get("LSC_CLUSTER", "")),
    }
