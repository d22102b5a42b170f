"""`spokenbench download`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from pytest_spokenbench.cli._set_up import TAKES_RUN_OPTIONS, run_in_pytest

CONTEXT_SETTINGS = TAKES_RUN_OPTIONS


def command(
    context: typer.Context,
    name: Annotated[
        str, typer.Argument(metavar="BENCHMARK", help="uro, mtalk or xmod; or models, with a run's options")
    ],
    small: Annotated[bool, typer.Option("--mini", "--lite", help="The small edition, where there is one.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to put it (default: the cache).")] = None,
) -> None:
    """Download a benchmark's official data, or a run's models. Run it again to continue after an interruption."""
    if name.lower() == "models":
        if small or out:
            raise typer.BadParameter("models have one edition, and go where HF_HOME and SPOKENBENCH_CACHE say.")
        run_in_pytest("download", context.args)
    if context.args:
        raise typer.BadParameter(f"{context.args[0]} is only for `download models`, if it is an option at all.")
    from pytest_spokenbench.benchmarks import benchmark
    from pytest_spokenbench.core.settings import cache_dir

    chosen = benchmark(name.lower())
    data = chosen.download((out or cache_dir() / "data" / chosen.name).absolute(), small=small)
    print(f"{chosen.title} is ready. Run: pytest bench/ --model=NAME --data={shlex.quote(str(data))}")
