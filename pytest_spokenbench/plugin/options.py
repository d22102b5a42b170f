"""Gives pytest our options, as `--spokenbench-NAME`, as settings, and as `--NAME` unless the project owns that."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

import pytest

from pytest_spokenbench.session.options import OPTIONS, Options, argparse_settings, ini_name, nearest_option

if TYPE_CHECKING:
    from pytest_spokenbench.core.settings import Settings

SETTINGS: pytest.StashKey[Settings] = pytest.StashKey()
"""The settings of a run that `evaluate` has read already."""
_OWNED = pytest.StashKey[list[str]]()


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("spokenbench", "spoken dialogue benchmarks (each also works as --NAME, as in --model=SPEC)")
    for name, (kind, _, text) in OPTIONS.items():
        group.addoption(f"--spokenbench-{name}", dest=ini_name(name), help=text, **argparse_settings(name))
        parser.addini(ini_name(name), f"default for --spokenbench-{name}", type=kind, default=None)


def add_plain_forms(config: pytest.Config, parser: pytest.Parser, args: list[str]) -> None:
    """Called once the project's conftests have added their options. A plain form is added only if it was typed."""
    typed = {str(arg).partition("=")[0] for arg in args}
    owned = config.stash.setdefault(_OWNED, [])
    for name in OPTIONS:
        if f"--{name}" in typed:
            try:
                parser.getgroup("spokenbench").addoption(
                    f"--{name}", dest=f"plain_{ini_name(name)}", **argparse_settings(name)
                )
            except (argparse.ArgumentError, ValueError):
                owned.append(name)


def require_none_mistyped(parser: pytest.Parser, args: list[str]) -> None:
    """In a command that names a model, refuses an unknown option that is nearly one of ours, and says which."""
    flags = (str(arg).partition("=")[0] for arg in args if str(arg).startswith("--"))
    meant = {flag: name for flag in flags if (name := nearest_option(flag, cutoff=0.8))}
    if "model" in meant.values():
        for flag in (arg.partition("=")[0] for arg in parser.parse_known_and_unknown_args(args)[1]):
            if flag in meant:
                raise pytest.UsageError(f"There is no option {flag}. Did you mean --{meant[flag]}?")


def _from_command_line(config: pytest.Config, name: str) -> Any:
    prefixed = getattr(config.option, ini_name(name), None)
    plain = getattr(config.option, f"plain_{ini_name(name)}", None)
    if prefixed is None or plain is None or OPTIONS[name][0] == "bool":
        return plain if prefixed is None else prefixed
    if OPTIONS[name][0] == "linelist":
        return plain + prefixed
    if plain != prefixed:
        raise pytest.UsageError(f"--{name} and --spokenbench-{name} are the same option, with two values. Keep one.")
    return plain


def gather(config: pytest.Config) -> Options:
    """Our options as pytest has parsed them."""
    _require_none_lost(config)
    typed, stored = ({name: source(config, name) for name in OPTIONS} for source in (_from_command_line, _from_ini))
    return Options(
        typed={name: value for name, value in typed.items() if value is not None},
        stored=stored,
        file=config.inipath,
        folder=config.invocation_params.dir,
        arguments=tuple(map(str, config.invocation_params.args)),
        root=config.rootpath,
    )


def _from_ini(config: pytest.Config, name: str) -> Any:
    try:
        return config.getini(ini_name(name))
    except (TypeError, ValueError) as error:
        raise pytest.UsageError(f"{config.inipath}: the setting {ini_name(name)} is wrong: {error}") from error


def model_is_named(config: pytest.Config) -> bool:
    if SETTINGS in config.stash or "spokenbench" in getattr(config, "workerinput", ()):
        return True
    return _from_command_line(config, "model") is not None or bool(_from_ini(config, "model"))


def runs_tests(config: pytest.Config) -> bool:
    """False when pytest is only to list tests or fixtures."""
    return not (config.option.collectonly or config.option.setuponly or config.option.showfixtures)


def stored_demand(config: pytest.Config) -> str:
    """The name of a setting that asks for a gate, or ""."""
    return next((ini_name(name) for name in ("baseline", "min-score", "max-value") if _from_ini(config, name)), "")


def require_none_typed(config: pytest.Config) -> None:
    """Refuses our options when no model is named, since a gate must not pass because nothing ran."""
    for name in OPTIONS:
        if _from_command_line(config, name) is not None:
            typed = name if hasattr(config.option, f"plain_{ini_name(name)}") else f"spokenbench-{name}"
            raise pytest.UsageError(f"--{typed} needs a model. {name_a_model(config)}")


def name_a_model(config: pytest.Config) -> str:
    option = "--spokenbench-model" if "model" in config.stash.get(_OWNED, ()) else "--model"
    return f"Name a model with {option}=NAME, or try {option}=parrot, which says each question back."


def _require_none_lost(config: pytest.Config) -> None:
    """Refuses a plain option that the project or another plugin owns, since its value would never reach us."""
    for name in config.stash.get(_OWNED, []):
        if getattr(config.option, ini_name(name)) is None and not (name == "model" and _from_ini(config, name)):
            raise pytest.UsageError(
                f"--{name} belongs to this project or another plugin, so spokenbench would never see it. Pass "
                f"--spokenbench-{name} instead, or as well."
            )
