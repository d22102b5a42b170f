"""`spokenbench report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def command(
    runs: Annotated[
        list[Path],
        typer.Argument(
            metavar="RUN...",
            help="Run folders, oldest first. The last is gated against the first, which may be a baseline file.",
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: `report` inside the last run.")
    ] = None,
    figures: Annotated[bool, typer.Option("--figures", help="Also write the charts as SVG and PDF files.")] = False,
) -> None:
    """Write a page to read and listen to runs, with CSV, Markdown and LaTeX tables beside it."""
    from pytest_spokenbench.core.formatting import counted
    from pytest_spokenbench.report.html.page import write_report
    from pytest_spokenbench.runs.baseline import open_baseline
    from pytest_spokenbench.runs.folder import open_run

    first, *later = (run.expanduser() for run in runs)
    opened = [open_baseline(first) if later and first.is_file() else open_run(first), *map(open_run, later)]
    page, missing, drawn = write_report(opened, out and out.expanduser(), figures=figures)
    if drawn:
        print(f"The figures are in {drawn[0].parent}", file=sys.stderr)
    elif figures:
        print("warning: these runs have no radar, heat map, trend or condition curve to draw.", file=sys.stderr)
    if missing:
        print(f"warning: the runs lack {counted(missing, 'media file')}; the page marks each place.", file=sys.stderr)
    print(page)
