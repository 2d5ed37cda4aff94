"""`python -m lsc_platform` is the `lsc` command."""

from lsc_platform.cli import main

main()
