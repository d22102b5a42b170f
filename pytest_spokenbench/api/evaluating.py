"""`evaluate`: a run, started from Python."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pytest_spokenbench.api.pytest_process import Finished, run_pytest
from pytest_spokenbench.api.results import Comparison, GatedResults, Results
from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.core.formatting import counted, one_line, printable
from pytest_spokenbench.gate.pairing import loss_of
from pytest_spokenbench.models.host.loading import read_capabilities
from pytest_spokenbench.models.lookup import OBJECT
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.session.python_call import Call, OptionValue

_PASSED, _FAILED, _USAGE_ERROR, _NO_TESTS = 0, 1, 4, 5
"""pytest's exit codes."""


def evaluate(model: object, *, keep_loaded: bool = True, **options: Any) -> Results:
    """Scores a model as `pytest bench/` would, and returns the run.

    `model` is what `--model` takes, or an object with `respond`, which stays in this process. The keywords are pytest's
    options, as in `limit=25` and `max_drop={"mos": 0.05}`. The measuring models stay loaded for the next call, unless
    `keep_loaded` is false.

    Raises InputError for a run that could not start, and StopRun for one that had to stop. A failed gate raises
    nothing: its verdict is the result's `gate.verdict`.
    """
    is_spec = isinstance(model, str | os.PathLike)
    spec = _text(model) if is_spec else _object_spec(model)
    if is_spec and spec.startswith(OBJECT):
        raise InputError(f"{spec} stands for an object in an earlier run. Pass the object itself.")
    call = Call(spec, {keyword: _value(value) for keyword, value in options.items()})
    finished = run_pytest(call, None if is_spec else model, keep_loaded=keep_loaded)
    _require_finished(finished)
    folder, gate = finished.outcome.folder, finished.outcome.gate
    results = Results(folder) if gate is None else GatedResults(folder, Comparison(gate))
    for caveat in _caveats(results._run):
        warnings.warn(f"{folder}: {caveat}", stacklevel=2)
    if gate and gate.verdict == "failed":
        warnings.warn(f"{folder}: the gate failed.\n{results.gate}", stacklevel=2)
    return results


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


def _value(value: object) -> OptionValue:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Mapping):
        return [f"{key}={_text(each)}" for key, each in value.items()]
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | os.PathLike):
        return list(map(_text, value))
    return _text(value)


def _text(value: object) -> str:
    value = value.path if isinstance(value, Results) else value
    return os.fsdecode(value) if isinstance(value, bytes | os.PathLike) else str(value)


def _require_finished(finished: Finished) -> None:
    code, outcome, errors, output = finished
    if outcome.wrong_keyword:
        raise TypeError(outcome.wrong_keyword)
    if code == _USAGE_ERROR:
        raise InputError(printable(errors.partition("ERROR: ")[2] or errors or output))
    if outcome.stopped:
        raise StopRun(f"{printable(outcome.stopped)}\nWhat was finished is in {outcome.folder}.")
    if code not in (_PASSED, _FAILED, _NO_TESTS) or not outcome.folder:
        how = f"was killed by signal {-code}" if code < 0 else f"exited with {code}"
        raise StopRun(printable(f"pytest {how} before the run was finished.\n{output}\n{errors}".strip()))
    if code == _NO_TESTS or not outcome.ran:
        raise InputError("No sample was selected. Check `data`, `datasets`, `k` and `m`.")


def _caveats(run: Run) -> Iterator[str]:
    """What makes the scores of a finished run other than they seem. pytest shows each in red, or in its summary."""
    if pending := sum(record.pending for record in run.records.values()):
        raise StopRun(f"{run.folder}: pytest ended with {counted(pending, 'sample')} still to be scored.")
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
