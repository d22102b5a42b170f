"""The `spokenbench` command: everything that is not a test run.

Each public module here is one subcommand, whose function `command` Typer reads. They import what is heavy inside it.
"""

import importlib
import io
import pkgutil
import sys

import typer

from pytest_spokenbench.core.errors import SpokenbenchError
from pytest_spokenbench.core.formatting import printable


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Set up, download, compare and report. To score a model: pytest bench/ --model=NAME",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            loaded = importlib.import_module(f"{__name__}.{module.name}")
            settings = getattr(loaded, "CONTEXT_SETTINGS", None)
            app.command(module.name.rstrip("_"), context_settings=settings)(loaded.command)
    return app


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
