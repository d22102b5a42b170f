"""Finds the team's corrections file. pytest, the commands and the Python interface all get theirs from here."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.runs.correction_file import DEFAULT_NAME
from pytest_spokenbench.runs.corrections import corrected_alike
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.session.option_reader import OptionReader
from pytest_spokenbench.session.options import Options
from pytest_spokenbench.session.sources import from_arguments, from_keywords

Named = str | os.PathLike[str] | None
"""The value of `--corrections`, if it was given."""


def corrections_path(options: Options) -> Path:
    """The nearest file at or above pytest's root folder, or else where one is to be made."""
    named = OptionReader(options).path("corrections")
    if named:
        return Path(named)
    paths = [folder / DEFAULT_NAME for folder in _within_repository(_root(options))]
    return next(filter(os.path.lexists, paths), paths[0])


def corrections_file(options: Options) -> str | None:
    """The file, or None if there is none. One that is named must exist, since a typo must not switch it off."""
    path = corrections_path(options)
    if os.path.lexists(path):
        return str(path)
    if OptionReader(options).value("corrections"):
        raise InputError(f"--corrections: there is no file {path}. Check the path, or make an empty file there.")
    return None


def options_for(named: Named, *runs: Run) -> Options:
    """The options by which a reader of these runs finds the file.

    With none named, it is the one that the last run's own command would read from here. That command may name a file,
    or tests whose pytest root is another folder than this one's.
    """
    if named is None and (commands := [run.manifest.command for run in runs if run.manifest.command]):
        with suppress(InputError):
            options = from_arguments(commands[-1])
            if corrections_path(options).is_file() or (options.file and not OptionReader(options).value("corrections")):
                return options
    return from_keywords({"corrections": named})


def named_file(named: Named, *runs: Run) -> str | None:
    """The file that a command or a function is to read for these runs."""
    return corrections_file(options_for(named, *runs))


def as_corrected(named: Named, *runs: Run) -> list[Run]:
    """Stored runs under the corrections that hold now. Raises InputError."""
    return corrected_alike(named_file(named, *runs), *runs)


def _root(options: Options) -> Path:
    """pytest's root folder, by pytest's own rule where it is not running, or else the folder that has `bench/`."""
    if options.root:
        return options.root
    if options.file:
        return options.file.parent
    folders = list(_within_repository(options.folder))
    marked = (each for name in ("pyproject.toml", "setup.py", "bench") for each in folders if (each / name).exists())
    return next(marked, options.folder)


def _within_repository(start: Path) -> Iterator[Path]:
    """The folder and those above it, as far as the top of its repository."""
    for folder in (start, *start.parents):
        yield folder
        if (folder / ".git").exists():
            return
