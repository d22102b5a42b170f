"""Gives pytest our options, as `--spokenbench-NAME`, as settings, and as `--NAME` unless the project owns that."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

import pytest

from pytest_spokenbench.session.options import OPTIONS, Options, argparse_settings, ini_name

if TYPE_CHECKING:
    pass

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
    plain, owned = list[str](), config.stash.setdefault(_OWNED, [])
    for name in OPTIONS:
        if f"--{name}" in typed:
            try:
                parser.getgroup("spokenbench").addoption(
                    f"--{name}", dest=f"plain_{ini_name(name)}", **argparse_settings(name)
                )
                plain.append(name)
            except (argparse.ArgumentError, ValueError):
                owned.append(name)
        if name == "model" and not (plain or "--spokenbench-model" in typed or _from_ini(config, "model")):
            return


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
        if getattr(config.option, ini_name(name), None) is not None:
            raise pytest.UsageError(f"--spokenbench-{name} needs a model: pass --spokenbench-model=NAME.")


def _require_none_lost(config: pytest.Config) -> None:
    """Refuses a plain option that the project or another plugin owns, since its value would never reach us."""
    for name in config.stash.get(_OWNED, []):
        if getattr(config.option, ini_name(name)) is None and not (name == "model" and _from_ini(config, name)):
            raise pytest.UsageError(
                f"--{name} belongs to this project or another plugin, so spokenbench would never see it. Pass "
                f"--spokenbench-{name} instead, or as well."
            )
