"""`spokenbench import`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer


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
    from pytest_spokenbench import benchmarks
    from pytest_spokenbench.report.terminal.summary import render
    from pytest_spokenbench.runs.folder import require_unused, write_run

    chosen, out = benchmarks.benchmark(benchmark.lower()), out.expanduser()
    require_unused(out)
    run = chosen.import_results(results.expanduser(), out, name, published=scoring == "published")
    summary = benchmarks.summary_of(run)
    write_run(run, summary)
    print(render(run, summary, colour=sys.stdout.isatty(), full=True), end="")
    print(f"To read it, run: spokenbench report {shlex.quote(str(out))}")
