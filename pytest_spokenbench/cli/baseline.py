"""`spokenbench baseline`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    run: Annotated[Path, typer.Argument(help="The folder of a complete run.", show_default=False)],
    out: Annotated[Path, typer.Option(help="The file to write. An earlier baseline there is replaced.")],
    allow_lost: Annotated[int, typer.Option(min=0, help="How many failed or unscored samples to accept.")] = 0,
) -> None:
    """Write a run's per-sample scores as a small file to commit, for --baseline."""
    from pytest_spokenbench.core.formatting import counted
    from pytest_spokenbench.runs.baseline import open_baseline, write_baseline

    opened = open_baseline(run.expanduser())
    write_baseline(opened, out.expanduser(), allow_lost=allow_lost)
    scored = sum(record.counts for record in opened.records.values())
    rest = f", and {len(opened.records) - scored:,} with no score" if scored < len(opened.records) else ""
    print(f"Wrote {out}: {counted(scored, 'sample')} of {counted(len(opened.manifest.selected), 'dataset')}{rest}.")
