"""Finds pytest's settings file and reads it, as pytest would, without running any of the project's code."""

import configparser
import shlex
import tomllib
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.text import read_text

_OWN_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
_SHARED_FILES = ("pyproject.toml", "tox.ini", "setup.cfg")


def find_settings(start: Path) -> tuple[Path | None, dict[str, Any]]:
    """The nearest settings file at or above this folder, and the settings in it."""
    for path in (folder / name for folder in (start, *start.parents) for name in (*_OWN_FILES, *_SHARED_FILES)):
        if path.is_file() and (table := read_settings_file(path)) is not None:
            return path, table
    return None, {}


def read_settings_file(path: Path) -> dict[str, Any] | None:
    """pytest's settings, with `addopts` as a list of words. None for a shared file that has no part for pytest."""
    table: dict[str, Any] | None
    try:
        if path.suffix == ".toml":
            parsed = tomllib.loads(read_text(path))
            table = (parsed if path.name in _OWN_FILES else parsed.get("tool", {})).get("pytest")
            table = table and table.get("ini_options", table)
        else:
            parser = configparser.ConfigParser(interpolation=None, strict=False, default_section="")
            parser.read_string(read_text(path))
            section = "tool:pytest" if path.suffix == ".cfg" else "pytest"
            table = dict(parser[section]) if parser.has_section(section) else None
        if table and isinstance(table.get("addopts"), str):
            table["addopts"] = shlex.split(table["addopts"])
    except (ValueError, TypeError, AttributeError, configparser.Error) as error:
        raise InputError(f"{path}: pytest's settings cannot be read ({error}). Fix the file.") from error
    return table or {} if path.name in _OWN_FILES else table
