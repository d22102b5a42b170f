"""`spokenbench doctor`."""

import typer

from pytest_spokenbench.cli._set_up import TAKES_RUN_OPTIONS, run_in_pytest

CONTEXT_SETTINGS = TAKES_RUN_OPTIONS


def command(context: typer.Context) -> None:
    """Check what a run will need, given its options, as in: spokenbench doctor --model=NAME. Exits 1 on a problem."""
    run_in_pytest("doctor", context.args)
