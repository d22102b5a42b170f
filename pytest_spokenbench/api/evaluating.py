"""`evaluate`: a run, started from Python."""

import os
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pytest_spokenbench.api.caller import run_for_caller
from pytest_spokenbench.api.drivers import PYTESTS_OWN, Directly, InPytest
from pytest_spokenbench.api.results import Results
from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.core.formatting import counted, one_line, printable
from pytest_spokenbench.core.settings import OBJECT, Settings
from pytest_spokenbench.files.paths import require_writable
from pytest_spokenbench.gate.pairing import loss_of
from pytest_spokenbench.models.host.loading import read_capabilities
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.session.settings import read_settings
from pytest_spokenbench.session.sources import from_keywords

_NOT_FOR_AN_OBJECT = {
    **dict.fromkeys(("checkpoint", "model-option"), "it is loaded already"),
    **dict.fromkeys(
        ("model-python", "model-cwd", "model-env", "devices", "replicas", "ray", "unload-model"),
        "it stays in your process",
    ),
    "resume": "its weights may have changed since the run began",
}


def evaluate(model: object, *, keep_loaded: bool = True, **options: Any) -> Results:
    """Scores a model as `pytest bench/` would, and returns the run.

    `model` is what `--model` takes, or an object with `respond`, which stays in this process. The keywords are pytest's
    options, as in `limit=25` and `max_drop={"mos": 0.05}`. The measuring models stay loaded for the next call, unless
    `keep_loaded` is false.

    Raises InputError for a run that could not start, and StopRun for one that had to stop. A failed gate raises
    nothing: its verdict is the result's `gate.verdict`.
    """
    for_pytest = {name: value for name in PYTESTS_OWN if (value := options.pop(name, None)) is not None}
    settings = _settings(model, options)
    for name in for_pytest.keys() & {"html", "junitxml"}:
        require_writable(Path(os.path.expandvars(for_pytest[name])).expanduser(), name)
    driver = partial(InPytest, keywords=for_pytest) if for_pytest else Directly
    ending = run_for_caller(settings, driver, model, keep_loaded=keep_loaded)
    if ending.why_stopped:
        raise StopRun(f"{printable(ending.why_stopped)}\nWhat was finished is in {ending.folder}.")
    if not ending.has_run:
        raise InputError("No sample was selected. Check `data`, `datasets`, `k` and `m`.")
    results = Results(ending.folder, settings.corrections)
    for caveat in _caveats(results._run):
        warnings.warn(f"{ending.folder}: {caveat}", stacklevel=2)
    if results._gate and results.gate.verdict == "failed":
        warnings.warn(f"{ending.folder}: the gate failed.\n{results.gate}", stacklevel=2)
    return results


def _settings(model: object, keywords: dict[str, Any]) -> Settings:
    keywords = {name: value.path if isinstance(value, Results) else value for name, value in keywords.items()}
    if isinstance(model, str | os.PathLike):
        if os.fspath(model).startswith(OBJECT):
            raise InputError(f"{model} stands for an object in an earlier run. Pass the object itself.")
        return read_settings(from_keywords({"model": model, **keywords}))
    options = from_keywords({"model": _object_spec(model), **keywords}, ignoring=_NOT_FOR_AN_OBJECT)
    for name in options.typed.keys() & _NOT_FOR_AN_OBJECT:
        keyword = name.replace("-", "_")
        raise InputError(f"{keyword} does not apply to a model object, since {_NOT_FOR_AN_OBJECT[name]}. Leave it out.")
    return read_settings(options)


def _object_spec(model: object) -> str:
    if isinstance(model, type):
        raise TypeError(f"evaluate() was given the class {model.__name__}. Pass an instance of it.")
    if not any(callable(getattr(model, method, None)) for method in ("respond", "respond_batch", "converse")):
        raise TypeError(
            f"evaluate() was given a {type(model).__name__}. Pass an object with respond(conversation), or a model's "
            "name as --model takes it."
        )
    read_capabilities(model)
    return OBJECT + type(model).__name__


def _caveats(run: Run) -> Iterator[str]:
    """What makes the scores of a finished run other than they seem. pytest shows each in red, or in its summary."""
    if pending := sum(record.pending for record in run.records.values()):
        raise StopRun(f"{run.folder}: the run ended with {counted(pending, 'sample')} still to be scored.")
    losses = [loss for record in run.records.values() if (loss := loss_of(None, record))]
    effects = {"failed": "failed, and count as 0", "unscored": "are unscored", "unmeasured": "lack a metric"}
    for kind, effect in effects.items():
        if found := [loss for loss in losses if loss.kind == kind]:
            first = one_line(f"{found[0].id}: {found[0].reason}", 500)
            yield f"{len(found):,} of {counted(len(run.records), 'sample')} {effect}. The first is {first}"
    if run.records and all(record.status == "skipped" for record in run.records.values()):
        yield f"every sample was skipped: {one_line(next(iter(run.records.values())).reason)}"
    if stop := run.manifest.stopped_early:
        yield f"the run stopped early, with {counted(stop.left, 'sample')} left. {stop.reason}"
