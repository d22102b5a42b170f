"""Makes a run's verdict, stores it with its thresholds in `gate.json`, and finds the one that a report is to show."""

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.core.records import FORMAT, Manifest, Record
from pytest_spokenbench.core.settings import Thresholds
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.gate.result import Check, GateResult
from pytest_spokenbench.runs.corrections import corrected_scores
from pytest_spokenbench.runs.folder import Run, read_stored, write_stored
from pytest_spokenbench.runs.summary import Summary
from pytest_spokenbench.session.sources import from_arguments
from pytest_spokenbench.session.thresholds import read_thresholds

GATE_FILE = "gate.json"


class RunName(Struct, frozen=True):
    """Names a run wherever it lies, and whether as a folder or as a baseline file."""

    name: str
    created: str

    @classmethod
    def of(cls, manifest: Manifest) -> "RunName":
        return cls(manifest.name, manifest.created)


class StoredGate(Struct, frozen=True, kw_only=True):
    """`gate.json`. It is written as the run starts, and again with the result as it ends."""

    format: int = FORMAT
    thresholds: Thresholds = Thresholds()
    baseline: RunName | None = None
    result: GateResult | None = None
    """None if the run had no gate, or has not ended."""
    failed_tests: int = 0
    """How many tests pytest failed, beside the gate's checks."""
    other_failures: tuple[str, ...] = ()
    """The ids of those whose failure the records do not show, as when a user's `assert` fails."""
    corrected: dict[str, float | None] = {}
    corrected_in_baseline: dict[str, float | None] = {}
    """The scores that corrections had changed when the result was made, by id."""

    def is_outdated(self, run: Run, baseline: Run | None = None) -> bool:
        """Whether the corrections have changed one of these scores since."""
        return self.corrected != corrected_scores(run) or bool(
            baseline and self.corrected_in_baseline != corrected_scores(baseline)
        )

    @classmethod
    def merged(cls, parts: Iterable[Run]) -> "StoredGate | None":
        """For a run that joins these: their thresholds, and the failures that gating it would not find again."""
        if not (found := [stored for part in parts if (stored := cls.read(part.folder))]):
            return None
        failures = tuple(sorted({test for stored in found for test in stored.other_failures}))
        return cls(thresholds=found[0].thresholds, failed_tests=len(failures), other_failures=failures)

    def write(self, folder: Path) -> None:
        write_stored(folder / GATE_FILE, _with_infinities(msgspec.to_builtins(self, enc_hook=lambda n: n.item())))

    @classmethod
    def read(cls, folder: Path) -> "StoredGate | None":
        """None for a run that stored none, as one of version 0.2 or earlier did not."""
        return read_stored(folder / GATE_FILE, cls) if (folder / GATE_FILE).is_file() else None


def decide(gate: Gate, run: Run, summary: Summary | None = None, notes: tuple[str, ...] = ()) -> StoredGate:
    """The verdict on a run that has ended. `notes` go before the gate's own."""
    result, thresholds = gate.check(run, summary), gate.thresholds
    if not gate.baseline and (thresholds.by_metric or thresholds.by_key or thresholds.strict):
        notes += ("No drop was checked, since there is no --baseline.",)
    baseline = RunName.of(gate.baseline.manifest) if gate.baseline else None
    return StoredGate(
        thresholds=thresholds,
        baseline=baseline,
        result=replace(result, notes=(*notes, *result.notes)),
        corrected=corrected_scores(run),
        corrected_in_baseline=corrected_scores(gate.baseline) if gate.baseline else {},
    )


def shows_failure(record: Record) -> bool:
    """Whether the gate can tell from the record why its test failed. A user's own test may have other reasons."""
    return not record.made_by_tests and bool(record.status != "scored" or record.broken or record.metric_errors)


def check_finished(gate: Gate, run: Run) -> GateResult:
    """The gate's result with no pytest around it, so that it must itself fail for the tests that pytest failed."""
    result, stored = gate.check(run), StoredGate.read(run.folder)
    if not (failures := stored and stored.other_failures):
        return result
    check = Check("tests", "failed", f"{counted(len(failures), 'test')} failed in pytest: {listed(failures)}.")
    return replace(result, checks=(*result.checks, check))


def verdict_to_show(baseline: Run | None, run: Run, summary: Summary) -> StoredGate:
    """The verdict that the run stored. For another baseline or other corrections, one made with its thresholds."""
    stored = StoredGate.read(run.folder)
    stored = stored or StoredGate(thresholds=read_thresholds(from_arguments(run.manifest.command)))
    if stored.result and (baseline is None or stored.baseline == RunName.of(baseline.manifest)):
        if not stored.is_outdated(run, baseline):
            return stored
        if stored.baseline and baseline is None:
            return msgspec.structs.replace(stored, result=as_outdated(stored.result))
        note = f"The corrections have changed since the run, whose own gate was {stored.result.verdict}."
        made = decide(Gate(stored.thresholds, baseline), run, summary, (note,))
        return msgspec.structs.replace(made, failed_tests=stored.failed_tests)
    if baseline is None and not stored.thresholds.has_limits:
        return stored
    options = " ".join(stored.thresholds.as_options()) or "the default thresholds"
    notes = [f"This verdict is not the run's own. It was made with {options}."]
    if stored.result and stored.baseline:
        notes.append(f"Against its own baseline, {stored.baseline.name}, the run's gate was {stored.result.verdict}.")
    made = decide(Gate(stored.thresholds, baseline), run, summary, tuple(notes))
    # The run may have had a baseline, so meeting its floors does not make it pass here.
    if baseline is None and made.result and made.result.verdict == "passed":
        return stored
    return msgspec.structs.replace(made, failed_tests=stored.failed_tests)


def as_outdated(result: GateResult) -> GateResult:
    note = "The corrections have changed since this verdict. For a new one, compare the run with its baseline again."
    return replace(result, notes=(note, *result.notes))


def _with_infinities(node: Any) -> Any:
    """JSON has no infinite number, so one is stored as the text "inf"."""
    if isinstance(node, dict):
        return {name: _with_infinities(child) for name, child in node.items()}
    if isinstance(node, list | tuple):
        return list(map(_with_infinities, node))
    return str(node) if isinstance(node, float) and not math.isfinite(node) else node
