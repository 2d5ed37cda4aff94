"""Bring partitions up to date by launching asset runs. No Dagster job spans two partitions definitions."""

from lsc_platform.defs.driver.refreshing import Driver, prepare

__all__ = ["Driver", "prepare"]
