"""Every asset, inputs first. Heavy libraries are imported inside the functions, as every run loads all of these."""

from lsc_platform.defs.assets import report

ASSETS = [*report.EARLIER_ASSETS, report.report]
