"""The `lsc` command. Commands import what they need when they run, so that `--help` is quick."""

from lsc_platform.cli.commands import main

__all__ = ["main"]
