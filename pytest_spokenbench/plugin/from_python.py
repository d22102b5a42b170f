"""The pytest process of `evaluate`: the packaged tests with our settings, and nothing else of the project's."""

import argparse
import difflib
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec
import pytest

from pytest_spokenbench import bench
from pytest_spokenbench.benchmarks import BUILT_IN_BENCHMARKS
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.plugins import installed
from pytest_spokenbench.files.paths import write_atomically
from pytest_spokenbench.gate.settings_file import plugin_settings
from pytest_spokenbench.models.lookup import CALLER_VARIABLE, OBJECT
from pytest_spokenbench.placement.lifeline import wait_for_caller
from pytest_spokenbench.plugin import options
from pytest_spokenbench.session.python_call import OUTCOME_FILE, Call, OptionValue, Outcome

_PYTESTS_OWN = {
    "k": ["-k"],
    "m": ["-m"],
    "n": ["-p", "xdist", "-n"],
    "junitxml": ["--junitxml"],
    "html": ["-p", "metadata", "-p", "html", "--html"],
}
"""The arguments that go before the value."""
_NOT_FOR_AN_OBJECT = {
    **dict.fromkeys(("checkpoint", "model-option"), "it is loaded already"),
    **dict.fromkeys(
        ("model-python", "model-cwd", "model-env", "devices", "replicas", "ray", "unload-model"),
        "it stays in your process",
    ),
    "resume": "its weights may have changed since the run began",
}
_ADD_TO_SETTING = ("model-option", "model-env", "metric", "max-drop", "min-score")
_WIND_DOWN_S = 20


class _WrongKeyword(Exception):
    pass


class _Link:
    """A plugin that names the file behind the settings, and keeps hold of the run's controller."""

    def __init__(self, settings_file: Path | None) -> None:
        self._settings_file = settings_file
        self.outcome = Outcome()

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> None:
        if self._settings_file:
            early_config.stash[options.SETTINGS_FILE] = self._settings_file

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        if controller := config.pluginmanager.get_plugin("spokenbench-controller"):
            ran = controller.finish() is not None
            # Thresholds that wait for a baseline have checked nothing, so they give no verdict.
            demands = controller.settings.gate
            gate = controller.gate_result if demands.baseline or demands.min_score else None
            self.outcome = Outcome("", str(controller.folder), controller.why_stopped, gate, ran)


def _run(call: Call) -> tuple[int, Outcome]:
    path, settings, addopts = plugin_settings()
    is_object = call.model.startswith(OBJECT)
    try:
        added = options.among(addopts)
    except argparse.ArgumentError as error:
        raise InputError(f"{path}: addopts cannot be read ({error}). Fix the file.") from error
    for name in ("model", *(_NOT_FOR_AN_OBJECT if is_object else ())):
        settings.pop(options.ini_name(name), None)
        added.pop(name, None)
    given = {keyword.replace("_", "-") for keyword, value in call.options.items() if value is not None}
    typed: list[str] = []
    for name, value in added.items():
        if name in _ADD_TO_SETTING or name not in given:
            typed += _arguments(name, value, is_object=is_object)
    for keyword, value in call.options.items():
        typed += _arguments(keyword, value, is_object=is_object)
        if value is False:
            settings.pop(options.ini_name(keyword), None)
    tests = bench.__path__[-1]
    others = [str(Path(__file__).with_name("other_tests.py"))] * bool(
        installed("benchmark").keys() - BUILT_IN_BENCHMARKS
    )
    apart = [f"--config-file={os.devnull}", f"--rootdir={tests}", f"--confcutdir={tests}", "--noconftest"]
    apart += ["--disable-plugin-autoload", "-p", "no:cacheprovider", "-p", "pytest_spokenbench.plugin"]
    apart += ["--assert=plain", "--tb=line", "--color=no", "-q"]
    overrides = [f"--override-ini={name}={value}" for name, value in settings.items() if value]
    link = _Link(path)
    code = pytest.main([tests, *others, f"--model={call.model}", *typed, *overrides, *apart], plugins=[link])
    return code, link.outcome


def _arguments(keyword: str, value: OptionValue, *, is_object: bool) -> Iterator[str]:
    name = keyword.replace("_", "-")
    if name not in (*options.OPTIONS, *_PYTESTS_OWN):
        known = [each.replace("-", "_") for each in (*options.OPTIONS, *_PYTESTS_OWN, "keep-loaded") if each != "model"]
        close = difflib.get_close_matches(keyword.lower().removeprefix("spokenbench_"), known, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"It takes {', '.join(known)}."
        raise _WrongKeyword(f"evaluate() got an unexpected keyword argument {keyword!r}. {hint}")
    kind = options.OPTIONS[name][0] if name in options.OPTIONS else "string"
    if value is not None and isinstance(value, bool) != (kind == "bool"):
        raise _WrongKeyword(f"evaluate(): {keyword} takes {'' if kind == 'bool' else 'a value, not '}True or False.")
    if value is None or value is False or (value == [] and name in _ADD_TO_SETTING):
        return
    if is_object and name in _NOT_FOR_AN_OBJECT:
        raise InputError(f"{keyword} does not apply to a model object, since {_NOT_FOR_AN_OBJECT[name]}. Leave it out.")
    if value is True:
        yield f"--{name}"
        return
    entries = [value] if isinstance(value, str) else value
    if name in _PYTESTS_OWN:
        yield from (*_PYTESTS_OWN[name], ",".join(entries))
    else:
        # An empty list is refused as an empty value is, since it must not stand for the default.
        yield from (f"--{name}={each}" for each in (entries if kind == "linelist" and entries else [",".join(entries)]))


def _end_with_caller(folder: Path) -> None:
    wait_for_caller(folder)
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(_WIND_DOWN_S)
    os.killpg(0, signal.SIGKILL)


def main() -> int:
    folder = Path(os.environ[CALLER_VARIABLE])
    # The caller may ignore Ctrl-C, which this process would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=_end_with_caller, args=[folder], daemon=True).start()
    try:
        code, outcome = _run(msgspec.json.decode(sys.stdin.buffer.read(), type=Call))
    except _WrongKeyword as error:
        code, outcome = pytest.ExitCode.USAGE_ERROR, Outcome(wrong_keyword=str(error))
    except InputError as error:
        print(f"ERROR: {error}", file=sys.stderr)
        return pytest.ExitCode.USAGE_ERROR
    # The gate's figures may be NumPy's floats.
    write_atomically(folder / OUTCOME_FILE, msgspec.msgpack.encode(outcome, enc_hook=float))
    return code


if __name__ == "__main__":
    sys.exit(main())
