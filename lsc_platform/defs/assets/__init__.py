"""Every asset, inputs first. Heavy libraries are imported inside the functions, as every run loads all of these."""

from lsc_platform.defs.assets import report
from lsc_platform.defs.assets.listing import EARLIER_ASSETS

ASSETS = [*EARLIER_ASSETS, report.report]
