"""Checks the value of one option at a time."""

import math
import os
import re
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.plugins import located
from pytest_spokenbench.session.options import Options


class OptionReader:
    """Reads each option's value. A typed one wins over the settings file, whose paths are relative to that file."""

    def __init__(self, options: Options) -> None:
        self._options = options

    def value(self, name: str) -> Any:
        typed = self._options.typed.get(name)
        if any(isinstance(each, str) and not each.strip() for each in (typed if isinstance(typed, list) else [typed])):
            raise InputError(f"--{name} is empty, perhaps from an unset variable. Give it a value, or leave it out.")
        stored = self._options.stored.get(name)
        return typed if typed is not None else None if stored in ("", []) else stored

    def is_typed(self, name: str) -> bool:
        return name in self._options.typed

    def merged(self, name: str) -> tuple[str, ...]:
        self.value(name)
        return (*(self._options.stored.get(name) or ()), *(self._options.typed.get(name) or ()))

    def pairs(self, name: str) -> dict[str, str]:
        pairs = [entry.partition("=") for entry in self.merged(name)]
        if not all(key.strip() and equals for key, equals, _ in pairs):
            raise InputError(f"--{name} takes KEY=VALUE, and one of its entries has no key or no `=`.")
        return {key.strip(): value.strip() if key != key.strip() else value for key, _, value in pairs}

    def count(self, name: str, least: int = 1) -> int | None:
        if (value := self.value(name)) is None:
            return None
        if not re.fullmatch(r"\d{1,18}", str(value).strip()) or int(value) < least:
            raise InputError(f"--{name}={value}: give a whole number of at least {least}.")
        return int(value)

    def seconds(self, name: str, default: float) -> float:
        value = self.value(name)
        try:
            seconds = default if value is None else float(value)
        except ValueError:
            seconds = math.nan
        if not 0 < seconds < math.inf:
            raise InputError(f"--{name}={value}: give a number of seconds above 0.")
        return seconds

    def choice(self, name: str, *choices: str) -> str:
        """The first of the choices is the default."""
        if (value := (self.value(name) or choices[0]).strip().lower()) not in choices:
            raise InputError(f"--{name}={self.value(name)}: choose {' or '.join(choices)}.")
        return str(value)

    def names(self, name: str) -> tuple[str, ...]:
        """The values of an option that may be repeated, or given with commas."""
        return tuple(part.strip() for entry in self.value(name) or () for part in entry.split(",") if part.strip())

    def folder(self, name: str) -> Path:
        """What the option's paths are relative to."""
        ini = self._options.file
        return self._options.folder if self.is_typed(name) or ini is None else ini.parent

    def path(self, name: str, written: str | None = None) -> str | None:
        if (written := written or self.value(name)) is None:
            return None
        return os.path.normpath(self.folder(name) / Path(written).expanduser())

    def path_or_id(self, name: str) -> str | None:
        """A checkpoint may be a hub id, or lie in the model's own working folder."""
        path = self.path(name)
        return path if path and os.path.lexists(path) else self.value(name)

    def plugin(self, spec: str | None) -> str | None:
        """`module:attribute` with the module's path, if it lies in the working folder or beside the settings file."""
        ini = self._options.file
        for folder in (self._options.folder, *([ini.parent] if ini else [])):
            spec = spec and located(spec, folder)
        return spec
