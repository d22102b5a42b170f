"""The `spokenbench` command: everything that is not a test run.

Each subcommand is a function that Typer reads, and that imports what is heavy only when it is called.
"""

import io
import sys
from typing import Annotated

import typer

from pytest_spokenbench import __version__
from pytest_spokenbench.cli import arena, calibrate, compare, correct, doctor, download, init, runs
from pytest_spokenbench.cli._findings import TakesRunOptions
from pytest_spokenbench.core.errors import SpokenbenchError
from pytest_spokenbench.core.formatting import printable


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Set up, download, compare and report. To score a model: pytest bench/ --model=NAME",
        no_args_is_help=True,
        add_completion=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        pretty_exceptions_enable=False,
    )
    app.callback()(_options)
    app.command("arena")(arena.command)
    app.command("baseline")(runs.make_baseline)
    app.command("calibrate")(calibrate.command)
    app.command("compare")(compare.command)
    app.command("correct")(correct.command)
    app.command("doctor", cls=TakesRunOptions)(doctor.command)
    app.command("download", cls=TakesRunOptions)(download.command)
    app.command("import")(runs.import_results)
    app.command("init")(init.command)
    app.command("merge")(runs.merge_runs)
    app.command("rank")(runs.rank_runs)
    app.command("report")(runs.report_runs)
    app.command("vote")(arena.vote)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"spokenbench {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """The options that come before a subcommand."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Chinese transcript must not end the command in a locale that cannot show it.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app()(prog_name="spokenbench")
    except SpokenbenchError as error:
        print(printable(f"error: {error}"), file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(printable(f"error: {error.filename or 'a file'}: {error.strerror or error}"), file=sys.stderr)
        sys.exit(2)
