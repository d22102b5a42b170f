"""`spokenbench merge`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    runs: Annotated[list[Path], typer.Argument(help="The run folders to join.", show_default=False)],
    out: Annotated[Path, typer.Option(help="A new folder for the joined run.")],
    name: Annotated[
        str | None, typer.Option(help="Its label. Needed to join datasets from different checkpoints.")
    ] = None,
) -> None:
    """Join shards, or runs of different datasets, into one run."""
    from pytest_spokenbench.benchmarks import summary_of, with_benchmark_info
    from pytest_spokenbench.core.formatting import counted
    from pytest_spokenbench.runs.folder import Run, open_run
    from pytest_spokenbench.runs.merge import merge, write_merged
    from pytest_spokenbench.session.verdict import StoredGate

    parts = [open_run(folder.expanduser()) for folder in runs]
    merged = merge(parts, out.expanduser(), name)
    merged = Run(merged.folder, with_benchmark_info(merged.manifest), merged.records)
    absent = write_merged(merged, parts, summary_of(merged))
    if stored := StoredGate.read(parts[0].folder):
        StoredGate(thresholds=stored.thresholds).write(merged.folder)
    print(f"Merged {counted(len(parts), 'run')} into {out}: {counted(len(merged.records), 'sample')}.")
    for note in merged.manifest.notes:
        print(note)
    if absent:
        print(f"{counted(len(absent), 'media file')} could not be found, such as {absent[0]}. Scores are not affected.")
