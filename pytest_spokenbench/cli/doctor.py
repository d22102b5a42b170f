"""`spokenbench doctor`."""

import typer

from pytest_spokenbench.cli._findings import TAKES_RUN_OPTIONS, report_findings

CONTEXT_SETTINGS = TAKES_RUN_OPTIONS


def command(context: typer.Context) -> None:
    """Check what a run will need, given its options, as in: spokenbench doctor --model=NAME. Exits 1 on a problem."""
    report_findings("examine", context.args)
