"""`spokenbench download`."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from pytest_spokenbench.cli._findings import report_findings
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.core.selection import matches
from pytest_spokenbench.core.settings import cache_dir


def command(
    context: typer.Context,
    name: Annotated[
        str,
        typer.Argument(
            metavar="BENCHMARK",
            help="uro, mtalk, xmod, voicebench, bigbenchaudio, openaudiobench, mmau, mmar or mmsu; or models, with a "
            "run's options",
        ),
    ],
    small: Annotated[bool, typer.Option("--mini", "--lite", help="The small edition, where there is one.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to put it (default: the cache).")] = None,
    datasets: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Only these datasets, of a benchmark that comes in parts."),
    ] = None,
) -> None:
    """Download a benchmark's official data, or a run's models. Run it again to continue after an interruption."""
    if name.lower() == "models":
        if small or out:
            raise typer.BadParameter("models have one edition, and go where HF_HOME and SPOKENBENCH_CACHE say.")
        report_findings("download", [*context.args, *(f"--datasets={each}" for each in datasets or ())])
    if context.args:
        raise typer.BadParameter(f"{context.args[0]} is only for `download models`, if it is an option at all.")
    from pytest_spokenbench.benchmarks import benchmark

    chosen = benchmark(name.lower())
    folder = (out or cache_dir() / "data" / chosen.name).absolute()
    if datasets is None:
        data = chosen.download(folder, small=small)
    elif small:
        raise typer.BadParameter("give --datasets or the small edition, not both.")
    else:
        patterns = [pattern.strip() for typed in datasets for pattern in typed.split(",") if pattern.strip()]
        data = chosen.download_datasets(folder, _named(chosen.downloadable, patterns or [""]))
    print(f"{chosen.title} is ready. Run: pytest bench/ --model=NAME --data={shlex.quote(str(data))}")


def _named(available: Sequence[Dataset], patterns: Sequence[str]) -> list[Dataset]:
    """The datasets that match the patterns, which need not start with the benchmark's name."""

    def fits(dataset: Dataset, pattern: str) -> bool:
        return bool(pattern) and (matches(dataset, pattern) or matches(dataset, f"{dataset.benchmark}/{pattern}"))

    for pattern in patterns if available else ():
        if not any(fits(dataset, pattern) for dataset in available):
            names = ", ".join(dataset.key.partition("/")[2] for dataset in available)
            raise InputError(f"--datasets: {pattern!r} matches no dataset. Choose from {names}.")
    return [dataset for dataset in available if any(fits(dataset, pattern) for pattern in patterns)]
