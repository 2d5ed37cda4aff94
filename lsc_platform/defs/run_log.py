"""Write what is being built and what was reused into a run's log."""

import time
from collections import defaultdict

import dagster as dg

from lsc_platform.compute.events import Built, Event, Failed, Launched, Notice, Planned, Reused, Working
from lsc_platform.defs.unexported import EngineEventData
from lsc_platform.store.artefacts import Node

_SECONDS_BETWEEN_LINES = 10


class RunLog:
    def __init__(self, instance: dg.DagsterInstance, run: dg.DagsterRun, step_key: str | None) -> None:
        self._instance, self._run, self._step_key = instance, run, step_key
        self._last_lines: dict[tuple[Node, str], float] = {}

    def __call__(self, event: Event) -> None:
        match event:
            case Planned(current, outdated):
                message = (
                    f"Partitions that are current and reused: {len(current)}. To build or record: {len(outdated)}."
                )
                self._write(message, {"reused": _by_asset(current), "to build": _by_asset(outdated)})
            case Launched(run_id, nodes):
                self._write(f"Building {_by_asset(nodes)}", {"run": dg.MetadataValue.dagster_run(run_id)})
            case Working(node, progress):
                last = self._last_lines.get((node, progress.task))
                if last is None or time.monotonic() - last > _SECONDS_BETWEEN_LINES:
                    self._last_lines[node, progress.task] = time.monotonic()
                    self._write(f"{node}: {progress}")
            case Built(node, seconds, forecast):
                self._write(f"Built {node} in {seconds} s. {forecast or ''}".strip())
            case Reused(node):
                self._write(f"Reused {node}: the store has it for these inputs.")
            case Failed(node, error):
                self._write(f"Failed {node}: {error}")
            case Notice(text):
                self._write(text)

    def _write(self, message: str, metadata: dict[str, str | dg.MetadataValue[str]] | None = None) -> None:
        self._instance.report_engine_event(message, self._run, EngineEventData(metadata), step_key=self._step_key)


def _by_asset(nodes: list[Node]) -> str:
    partitions = defaultdict(list)
    for node in nodes:
        partitions[node.asset].append(" ".join(node.partition))
    return (
        "; ".join(f"{asset} ({', '.join(own)})" if any(own) else asset for asset, own in partitions.items()) or "none"
    )
