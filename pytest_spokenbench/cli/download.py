"""`spokenbench download`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer


def command(
    name: Annotated[str, typer.Argument(metavar="BENCHMARK", help="uro, mtalk or xmod")],
    small: Annotated[bool, typer.Option("--mini", "--lite", help="The small edition, where there is one.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to put it (default: the cache).")] = None,
) -> None:
    """Download a benchmark's official data. Run it again to continue after an interruption."""
    from pytest_spokenbench.benchmarks import benchmark
    from pytest_spokenbench.core.settings import cache_dir

    chosen = benchmark(name.lower())
    data = chosen.download((out or cache_dir() / "data" / chosen.name).absolute(), small=small)
    print(f"{chosen.title} is ready. Run: pytest bench/ --model=NAME --data={shlex.quote(str(data))}")
