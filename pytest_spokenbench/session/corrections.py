"""Finds the team's corrections file. pytest, the commands and the Python interface all get theirs from here."""

import os
from pathlib import Path

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.runs.correction_file import DEFAULT_NAME
from pytest_spokenbench.runs.corrections import corrected_alike
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.session.option_reader import OptionReader
from pytest_spokenbench.session.options import Options
from pytest_spokenbench.session.sources import from_keywords

Named = str | os.PathLike[str] | None
"""The value of `--corrections`, if it was given."""


def corrections_path(options: Options) -> Path:
    """Where the file is, or is to be made."""
    named = OptionReader(options).path("corrections")
    return Path(named) if named else _root(options) / DEFAULT_NAME


def corrections_file(options: Options) -> str | None:
    """The file, or None if there is none. One that is named must exist, since a typo must not switch it off."""
    path = corrections_path(options)
    if os.path.lexists(path):
        return str(path)
    if OptionReader(options).value("corrections"):
        raise InputError(f"--corrections: there is no file {path}. Check the path, or make an empty file there.")
    return None


def named_file(named: Named) -> str | None:
    """The file that a command or a function is to read."""
    return corrections_file(from_keywords({"corrections": named}))


def as_corrected(named: Named, *runs: Run) -> list[Run]:
    """Stored runs under the corrections that hold now. Raises InputError."""
    return corrected_alike(named_file(named), *runs)


def _root(options: Options) -> Path:
    """pytest's root folder, by pytest's own rule where it is not running."""
    if options.root:
        return options.root
    if options.file:
        return options.file.parent
    folders = (options.folder, *options.folder.parents)
    marked = (each for name in ("pyproject.toml", "setup.py") for each in folders if (each / name).is_file())
    return next(marked, options.folder)
