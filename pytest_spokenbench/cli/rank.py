"""`spokenbench rank`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def command(
    runs: Annotated[list[Path], typer.Argument(help="Run folders or baseline files.", show_default=False)],
    by: Annotated[
        str | None,
        typer.Option(
            metavar="KEY", help="A score or a metric, such as uro/basic or mos. By default the overall score."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for a script.")] = False,
) -> None:
    """List checkpoints best first, with those that cannot be told from the best, and what speaks against the best."""
    import json

    import msgspec

    from pytest_spokenbench.core.errors import InputError
    from pytest_spokenbench.ranking.rank import rank
    from pytest_spokenbench.report.terminal import console, ranking
    from pytest_spokenbench.session.sources import from_keywords
    from pytest_spokenbench.session.thresholds import read_thresholds

    if by is not None and not by.strip():
        raise InputError("--by is empty, perhaps from an unset variable. Give it a key, or leave it out.")
    thresholds = read_thresholds(from_keywords({}))
    result = rank([path.expanduser() for path in runs], by and by.strip(), thresholds)
    if as_json:
        print(json.dumps(msgspec.to_builtins(result, enc_hook=float), indent=1))
    else:
        print(console.render(ranking.blocks(result), colour=sys.stdout.isatty()), end="")
