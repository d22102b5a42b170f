"""What `doctor` and `download models` share: they take a run's options, and print what they find."""

import asyncio
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, Literal

import typer
from typer.core import TyperCommand

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted, inert, one_line
from pytest_spokenbench.session.options import OPTIONS


class TakesRunOptions(TyperCommand):
    """A command that leaves a run's options in its context's `args`, and lists them in its help."""

    allow_extra_args = ignore_unknown_options = True

    def format_help(self, ctx: Any, formatter: Any) -> None:
        super().format_help(ctx, formatter)
        options = [(f"--{name}={value}".removesuffix("="), text) for name, (_, value, text) in OPTIONS.items()]
        with formatter.section("A run's options, as pytest takes them"):
            formatter.write_dl(options)


def report_findings(job: Literal["examine", "download"], arguments: Sequence[str]) -> None:
    """Prints each finding as it comes, and exits with 1 if any is a problem."""
    if not find_spec("torch"):
        raise InputError("This command needs the full install, and not the light one. Install without --no-deps.")
    from pytest_spokenbench.session.doctor import findings

    async def count_problems() -> int:
        problems = 0
        async for subject, ok, text in findings(job, arguments):
            problems += not ok
            first, *rest = (inert(one_line(line, 1000)) for line in f"{subject}: {text}".splitlines())
            print("ok      " if ok else "PROBLEM ", first, *(f"\n         {line}" for line in rest), flush=True)
        return problems

    problems = asyncio.run(count_problems())
    print(f"{counted(problems, 'problem')} found." if problems else "All is ready.")
    raise typer.Exit(1 if problems else 0)
