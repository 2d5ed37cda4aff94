"""Where work runs, which belongs to the machine and never to a study, and the session of a run launched in Dagster.

Opening that session can take as long as the study does: it first launches runs for the inputs that are outdated.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

import dagster as dg

from lsc_platform.compute.workers import Workers, device_of_the_environment, known_device
from lsc_platform.contextual.settling import settle_study
from lsc_platform.defs.driver import Driver, prepare
from lsc_platform.defs.driver.liveness import marked_alive
from lsc_platform.defs.session import Session, plain_failures
from lsc_platform.errors import UserError
from lsc_platform.store.artefacts import Node
from lsc_platform.store.store import Store
from lsc_platform.study.folder import DataFolder


class GpuResource(dg.ConfigurableResource[Any]):
    """The device that encoders run on: auto, cuda, mps or cpu. One that is absent is an error."""

    device: str = "auto"


class ComputeResource(dg.ConfigurableResource[Any]):
    """Local processes (0 means one for each core), or the address of a Dask scheduler."""

    workers: int = 0
    cluster: str = ""

    def open(self, gpu: GpuResource) -> Workers:
        return Workers(self.workers or None, self.cluster or None, known_device(gpu.device))


def machine_resources(
    device: str | None = None, workers: int | None = None, cluster: str | None = None
) -> dict[str, Any]:
    """The resources as given, or else from LSC_DEVICE, LSC_WORKERS and LSC_CLUSTER."""
    processes = str(workers or os.environ.get("LSC_WORKERS") or 0)
    if not processes.isdecimal():
        raise UserError(f'The number of workers cannot be "{processes}". Give a whole number from 1 up.')
    return {
        "gpu": GpuResource(device=device or device_of_the_environment()),
        "compute": ComputeResource(workers=int(processes), cluster=cluster or os.environ.get("LSC_CLUSTER", "")),
    }


def session_resource(folder: DataFolder, studies: list[str]) -> dg.ResourceDefinition:
    """The session of a run that Dagster launched."""

    @dg.resource(required_resource_keys={"compute", "gpu"})
    def session(context: dg.InitResourceContext) -> Iterator[Session]:
        """Opens the workers, and first brings up to date whatever the run's assets stand on."""
        instance, run = context.instance, context.run
        assert instance and run
        with ExitStack() as stack:
            with plain_failures():
                stack.enter_context(marked_alive(instance, Store(folder), run.run_id))
                opened = Session(folder, stack.enter_context(context.resources.compute.open(context.resources.gpu)))
                planned = opened.planned_nodes(instance, run.run_id, studies)
                stack.enter_context(opened.attempting(instance, run.run_id, planned))
                for study, nodes in planned.items():
                    _bring_inputs(opened, study, nodes, instance, run)
            yield opened

    return session


def _bring_inputs(
    session: Session, study: str, nodes: list[Node], instance: dg.DagsterInstance, run: dg.DagsterRun
) -> None:
    """This has to precede the steps, as Dagster notes a step's provenance when the step starts."""
    planner, listener = session.planner(study), session.listener_for(instance, run)
    prepare(planner, nodes, partial(settle_study, planner.study, planner.folder, session.workers, listener))
    inputs = [each for node in nodes for each in planner.lineage.upstream(node) if each not in nodes]
    Driver(planner, instance, session.workers, listener, run.run_id).refresh(inputs)
