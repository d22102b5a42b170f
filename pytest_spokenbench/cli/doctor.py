"""`spokenbench doctor`."""

import typer

from pytest_spokenbench.cli._findings import report_findings


def command(context: typer.Context) -> None:
    """Check what a run will need, given its options, as in: spokenbench doctor --model=NAME. Exits 1 on a problem."""
    report_findings("examine", context.args)
