"""Gathers the options where pytest is not running: from a command's arguments, or from keywords."""

import argparse
import difflib
import os
import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.session.options import (
    ADD_TO_SETTING,
    OPTIONS,
    Options,
    argparse_settings,
    ini_name,
    nearest_option,
)
from pytest_spokenbench.session.settings_file import find_settings, read_settings_file

_PYTESTS_OWN = (
    "--html", "--self-contained-html", "--junitxml", "--junit-xml", "--numprocesses", "--dist", "--reruns", "--lf",
    "--sw", "--maxfail", "--tb", "--color", "--durations", "--timeout", "--verbose", "--quiet",
)  # fmt: skip
"""The long options of pytest's that a run's command often has. A command of ours passes over them."""
_BOOLEANS = dict.fromkeys(("1", "true", "t", "yes", "y", "on"), True) | dict.fromkeys(
    ("0", "false", "f", "no", "n", "off", ""), False
)


class _Parser(argparse.ArgumentParser):
    """Picks our options out of pytest's arguments."""

    def __init__(self) -> None:
        super().__init__(add_help=False, allow_abbrev=False)
        for name in OPTIONS:
            self.add_argument(f"--{name}", f"--spokenbench-{name}", dest=name, **argparse_settings(name))
        self.add_argument("-c", "--config-file")
        self.add_argument("-o", "--override-ini", action="append", default=[])
        self.add_argument("-k", "-m", "-n", "-p", dest="of_pytest")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message.removeprefix('argument ')}. Check the command, and pytest's `addopts`.")


def from_arguments(arguments: Sequence[str], ignoring: Collection[str] = ()) -> Options:
    """The options that pytest would find, given these arguments. Those named in `ignoring` count only if given here."""
    parser, folder = _Parser(), Path.cwd()
    from_environment = shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))
    early, others = parser.parse_known_args([*from_environment, *arguments])
    if early.config_file:
        file: Path | None = folder / early.config_file
        table = read_settings_file(folder / early.config_file) or {}
    else:
        paths = [(folder / word).resolve() for word in others if os.path.exists(word)]  # noqa: PTH110
        file, table = find_settings(Path(os.path.commonpath(paths or [folder])))
    overrides = dict(entry.partition("=")[::2] for entry in early.override_ini)
    addopts = shlex.split(overrides["addopts"]) if "addopts" in overrides else table.get("addopts", ())
    found, _ = parser.parse_known_args([*addopts, *from_environment])
    vars(found).update(dict.fromkeys(ignoring))
    parser.parse_known_args(arguments, found)
    table |= {name: value for name, _, value in (entry.partition("=") for entry in found.override_ini)}
    names = [name for name in OPTIONS if ini_name(name) in table and name not in ignoring]
    return Options(
        typed={name: value for name in OPTIONS if (value := getattr(found, name)) is not None},
        stored={name: _setting(name, table[ini_name(name)], file) for name in names},
        file=file,
        folder=folder,
        arguments=tuple(arguments),
    )


def require_known(arguments: Sequence[str]) -> None:
    """Raises InputError for a long option that may be one of ours, mistyped."""
    for word in _Parser().parse_known_args(arguments)[1]:
        if word.startswith("--") and (flag := word.partition("=")[0]) not in _PYTESTS_OWN:
            hint = f"Did you mean --{meant}?" if (meant := nearest_option(flag)) else "Leave it out here."
            raise InputError(f"{flag} is not an option of spokenbench. {hint}")


def from_keywords(keywords: Mapping[str, object], ignoring: Collection[str] = ()) -> Options:
    """The options, given as in `limit=25` or `max_drop={"mos": 0.05}`. Raises TypeError for a keyword that is wrong."""
    given = {_option_for(keyword): value for keyword, value in keywords.items()}
    given = {name: value for name, value in given.items() if value is not None}
    arguments = [word for name, value in given.items() for word in _arguments(name, value)]
    return from_arguments(arguments, {*ignoring, *given.keys() - ADD_TO_SETTING})


def _option_for(keyword: str) -> str:
    if (name := keyword.replace("_", "-")) in OPTIONS:
        return name
    known = [each.replace("-", "_") for each in OPTIONS if each != "model"]
    close = difflib.get_close_matches(keyword.lower().removeprefix("spokenbench_"), known, n=1)
    hint = f"Did you mean {close[0]!r}?" if close else f"The options are {', '.join(known)}."
    raise TypeError(f"There is no keyword argument {keyword!r}. {hint}")


def _arguments(name: str, value: object) -> Iterator[str]:
    kind = OPTIONS[name][0]
    if isinstance(value, bool) != (kind == "bool"):
        raise TypeError(f"{name.replace('-', '_')} takes {'' if kind == 'bool' else 'a value, not '}True or False.")
    if isinstance(value, bool):
        yield from [f"--{name}"] if value else []
        return
    if isinstance(value, Mapping):
        entries = [f"{key}={_text(each)}" for key, each in value.items()]
    elif isinstance(value, Iterable) and not isinstance(value, str | bytes):
        entries = list(map(_text, value))
    else:
        entries = [_text(value)]
    # An empty list is refused as an empty value is, since it must not stand for the default.
    if kind != "linelist" or not (entries or name in ADD_TO_SETTING):
        entries = [",".join(entries)]
    yield from (f"--{name}={each}" for each in entries)


def _text(value: object) -> str:
    return os.fsdecode(value) if isinstance(value, bytes | os.PathLike) else str(value)


def _setting(name: str, value: Any, file: Path | None) -> Any:
    """A value of the settings file, with the type that pytest would give it."""
    if OPTIONS[name][0] == "linelist":
        entries = value if isinstance(value, list) else str(value).splitlines()
        return [text for entry in entries if (text := str(entry).strip())]
    if OPTIONS[name][0] != "bool":
        return str(value)
    if (word := str(value).strip().lower()) not in _BOOLEANS:
        raise InputError(f"{file}: the setting {ini_name(name)} is neither true nor false. Fix the file.")
    return _BOOLEANS[word]
