"""`spokenbench import`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from pytest_spokenbench.core.errors import InputError


def command(
    benchmark: Annotated[str, typer.Argument(metavar="BENCHMARK", help="xmod")],
    results: Annotated[
        Path, typer.Argument(metavar="DIR", help="One model's result files, from the authors' runners.")
    ],
    out: Annotated[Path, typer.Option(metavar="RUN", help="A new folder for the run.")],
    scoring: Annotated[
        Literal["ours", "published"],
        typer.Option(
            help="ours: a letter in any wording, and failed calls are wrong. "
            "published: only a bare letter, and failed calls are left out."
        ),
    ] = "ours",
    name: Annotated[str | None, typer.Option(metavar="LABEL", help="The run's label (default: its folder).")] = None,
) -> None:
    """Turn XModBench's result files into a run, to report on or compare."""
    import msgspec

    from pytest_spokenbench.benchmarks import summary_of
    from pytest_spokenbench.benchmarks.xmod.imported import imported_run
    from pytest_spokenbench.files.paths import write_atomically
    from pytest_spokenbench.report.terminal import render
    from pytest_spokenbench.runs.folder import MANIFEST, SAMPLES, SUMMARY, require_unused, write_stored

    if benchmark.lower() != "xmod":
        raise InputError(
            f"Only xmod has result files to import, not {benchmark!r}. To score the replies that another benchmark's "
            "scripts stored, run: pytest bench/ --model=replay:PATH"
        )
    out = out.expanduser()
    require_unused(out)
    run = imported_run(results.expanduser(), out, name, published=scoring == "published")
    summary = summary_of(run)
    out.mkdir(parents=True, exist_ok=True)
    write_atomically(out / SAMPLES, msgspec.json.Encoder().encode_lines(run.records.values()))
    write_stored(out / SUMMARY, summary)
    # Last, so that half an import is never a run.
    write_stored(out / MANIFEST, run.manifest)
    print(render(run, summary, colour=sys.stdout.isatty()), end="")
    print(f"To read it, run: spokenbench report {shlex.quote(str(out))}")
