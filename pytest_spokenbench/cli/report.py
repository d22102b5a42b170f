"""`spokenbench report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def command(
    runs: Annotated[
        list[Path],
        typer.Argument(metavar="RUN...", help="Run folders, oldest first. The last is compared with the first."),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: `report` inside the last run.")
    ] = None,
) -> None:
    """Write a page to read and listen to runs, with CSV, Markdown and LaTeX tables beside it."""
    from pytest_spokenbench.core.formatting import counted
    from pytest_spokenbench.report.page import write_report
    from pytest_spokenbench.runs.folder import open_run

    page, missing = write_report([open_run(run.expanduser()) for run in runs], out and out.expanduser())
    if missing:
        print(f"warning: the runs lack {counted(missing, 'media file')}; the page marks each place.", file=sys.stderr)
    print(page)
