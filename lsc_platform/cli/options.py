"""Arguments that several commands share."""

from typing import Annotated, Literal

import typer

StudyName = Annotated[
    str, typer.Argument(metavar="STUDY", help="A study in studies/, or a preset: demo, eltec, ppc, semeval.")
]
DeviceOption = Annotated[
    Literal["auto", "cuda", "mps", "cpu"] | None,
    typer.Option(envvar="LSC_DEVICE", help="Where encoders run."),
]
WorkersOption = Annotated[
    int | None,
    typer.Option(envvar="LSC_WORKERS", min=1, help="Processes to use. Default: one for each core."),
]
ClusterOption = Annotated[
    str | None,
    typer.Option(envvar="LSC_CLUSTER", help="A Dask scheduler's address, to run the heavy work there."),
]
