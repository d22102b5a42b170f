"""`load_run` and `compare`: finished runs, from Python."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.gate.result import GateResult, GateVerdict
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.export import spreadsheet
from pytest_spokenbench.report.terminal import console, gate
from pytest_spokenbench.runs.baseline import open_baseline
from pytest_spokenbench.runs.corrections import corrected_alike, corrected_scores
from pytest_spokenbench.runs.flaky import flaky_samples
from pytest_spokenbench.runs.folder import open_run
from pytest_spokenbench.session.corrections import named_file
from pytest_spokenbench.session.sources import from_keywords
from pytest_spokenbench.session.thresholds import read_thresholds
from pytest_spokenbench.session.verdict import StoredGate, as_outdated, check_finished

if TYPE_CHECKING:
    import pandas

PathLike = str | os.PathLike[str]
Limits = float | str | Iterable[str] | Mapping[str, float]


class Results:
    """One run's scores and samples, as `load_run` gives them."""

    def __init__(self, path: PathLike, corrections: PathLike | None = None) -> None:
        self.path = Path(path).expanduser().absolute()
        self._stored = open_baseline(self.path) if self.path.is_file() else open_run(self.path)
        self._corrections = named_file(corrections, self._stored)
        (self._run,) = corrected_alike(self._corrections, self._stored)
        self.name = self._run.manifest.name

    @property
    def scores(self) -> dict[str, float]:
        """Every score and metric that has a value, by key, such as `uro/basic` and `uro/Repeat/mos`."""
        return self._summarised.summary.flat()

    @property
    def notes(self) -> list[str]:
        """What a reader of the scores must know."""
        return list(self._summarised.summary.notes)

    @property
    def corrected(self) -> list[str]:
        """The ids of the samples whose score a correction changed."""
        return list(corrected_scores(self._run))

    @property
    def flaky(self) -> dict[str, tuple[int, int]]:
        """The samples whose verdict flips between repeats: by id, how many replies passed, and how many there were."""
        return self.flaky_since()

    def flaky_since(self, *earlier: "PathLike | Results") -> dict[str, tuple[int, int]]:
        """As `flaky`, over earlier runs too, which come oldest first."""
        opened = [each if isinstance(each, Results) else Results(each, self._corrections) for each in earlier]
        stored = {each.path.resolve(): each._stored for each in opened if each.path.resolve() != self.path.resolve()}
        runs = corrected_alike(self._corrections, *stored.values(), self._stored) if stored else [self._run]
        return {each.id: (each.passed, each.total) for each in flaky_samples(*runs)}

    @property
    def gate(self) -> "Comparison":
        """The verdict that the run stored. One with no baseline and no floor raises InputError, and so never passes."""
        if self._gate is None:
            raise InputError(f"{self.path}: has no verdict. Give it a `baseline` or a `min_score`, or use compare().")
        return Comparison(self._gate)

    def samples_df(self) -> "pandas.DataFrame":
        """A row for each sample, with the columns of the report's `samples.csv`."""
        header, rows = spreadsheet.sample_table([self._summarised])
        return _frame(header, rows, numbers=["score", *self._run.manifest.metrics])

    def scores_df(self) -> "pandas.DataFrame":
        """A row for each score and metric, with its interval, counts and signature, as in the report's `scores.csv`."""
        header, rows = spreadsheet.score_table([self._summarised])
        frame = _frame(header, rows, numbers=["score", "ci95_low", "ci95_high"])
        return frame.assign(partial=frame["partial"].map({"yes": True, "no": False}).astype("boolean"))

    def __repr__(self) -> str:
        verdict = f"; gate {self._gate.verdict}" if self._gate else ""
        return f"<run {self.name!r}: {len(self._run.records):,} samples, at {self.path}{verdict}>"

    def __bool__(self) -> bool:
        """Refused for a gated run, since `assert evaluate(..., baseline=...)` would pass whatever the verdict."""
        if self._gate:
            raise TypeError('A gated run is not true or false. Write: run.gate.verdict == "passed"')
        return True

    @cached_property
    def _gate(self) -> GateResult | None:
        """Thresholds that wait for a baseline have checked nothing, so they give no verdict."""
        stored = StoredGate.read(self.path)
        result = stored.result if stored else None
        if stored and result and stored.is_outdated(self._run):
            result = as_outdated(result)
        return result if result and (len(result.checks) > 1 or result.verdict == "failed") else None

    @cached_property
    def _summarised(self) -> SummarisedRun:
        return SummarisedRun(self.name, self._run, summary_of(self._run))


class Comparison:
    """The gate's result, as `compare` gives it. Printing it shows the gate's table."""

    def __init__(self, result: GateResult) -> None:
        self.verdict: GateVerdict = result.verdict
        """One of "passed", "failed" and "inconclusive"."""
        self.checks: dict[str, GateVerdict] = {check.name: check.verdict for check in result.checks}
        """The verdict of each check, by its name."""
        self.notes = list(result.notes)
        """What was not compared, and why."""
        self._result = result

    def __repr__(self) -> str:
        return console.render(gate.blocks(self._result)).rstrip()

    def __bool__(self) -> bool:
        """Refused, since `assert compare(...)` would otherwise pass whatever the verdict."""
        raise TypeError('A comparison is not true or false. Write: compare(...).verdict == "passed"')


def load_run(path: PathLike, *, corrections: PathLike | None = None) -> Results:
    """Opens a run folder or a baseline file. It needs no model and none of the run's plugins."""
    return Results(path, corrections)


def compare(
    baseline: PathLike | Results,
    run: PathLike | Results,
    *,
    max_drop: Limits = (),
    min_score: Limits = (),
    max_value: Limits = (),
    allow_lost: int | None = None,
    strict_gate: bool = False,
    corrections: PathLike | None = None,
) -> Comparison:
    """Gates a run against a baseline, as `spokenbench compare` does, on top of the thresholds in pytest's settings.

    The three kinds of limit take what their options take, or a mapping such as `{"uro/basic": 1, "mos": 0.05}`.
    Raises InputError for a path or a threshold that is wrong.
    """
    keywords = {
        "max_drop": max_drop,
        "min_score": min_score,
        "max_value": max_value,
        "allow_lost": allow_lost,
        "strict_gate": strict_gate or None,
    }
    thresholds = read_thresholds(from_keywords(keywords))
    path = baseline.path if isinstance(baseline, Results) else Path(baseline).expanduser()
    stored, run = open_baseline(path), run if isinstance(run, Results) else Results(run, corrections)
    earlier, later = corrected_alike(named_file(corrections) if corrections else run._corrections, stored, run._stored)
    return Comparison(check_finished(Gate(thresholds, earlier, path), later))


def _frame(header: list[str], rows: Iterable[list[spreadsheet.Cell]], numbers: list[str]) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(rows, columns=header).astype(dict.fromkeys(numbers, float))
