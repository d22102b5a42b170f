"""Puts a team's corrections in the place of the judge's scores. Nothing else changes a score once it is given."""

import math
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.core.metrics import TEXT_SCORE
from pytest_spokenbench.core.records import CORRECTED, Corrected, Manifest, Record
from pytest_spokenbench.runs.correction_file import (
    Correction,
    read_corrections,
    sample_name,
    write_corrections,
)
from pytest_spokenbench.runs.flaky import passes
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.reply_keys import UNKNOWN, Exchange, reply_key, why_not_correctable, words

_KEPT = "corrections-used.jsonl"
_LOWERED = "a correction"
"""The label of the check that a case breaks when a correction lowers its score."""


class Corrections:
    """Whatever they are applied to ends up with these corrections and no others."""

    def __init__(self, corrections: Iterable[Correction] = ()) -> None:
        self._all = list(corrections)
        self._by_sample: dict[str, dict[tuple[str, str], Correction]] = defaultdict(dict)
        for each in self._all:
            self._by_sample[each.sample][each.hash, each.reply_key] = each

    @classmethod
    def read(cls, file: str | Path | None) -> "Corrections":
        return cls(read_corrections(Path(file)).values() if file else ())

    @classmethod
    def kept_in(cls, folder: Path) -> "Corrections":
        return cls.read(folder / _KEPT if (folder / _KEPT).is_file() else None)

    def keep_in(self, folder: Path) -> None:
        """Stores them beside a run, for readers that lack the team's file."""
        if self._all:
            write_corrections(folder / _KEPT, self._all)
        else:
            (folder / _KEPT).unlink(missing_ok=True)

    def for_record(self, record: Record, manifest: Manifest) -> Record:
        record = uncorrected(record)
        if candidates := self._all and self._by_sample.get(sample_name(record)):
            info = manifest.datasets.get(record.dataset)
            key = reply_key(record, info.signature if info else {})
            # Other checks or another voice may undo a pardon, but they do not make a wrong reply right.
            lowering = (
                each
                for (_, other), each in reversed(candidates.items())
                if other == key and each.score < min(each.judge_score, record.score or 0)
            )
            if found := candidates.get((record.question_hash, key)) or next(lowering, None):
                return _corrected(record, found)
        return record

    def for_reply_in_call(self, so_far: Record) -> Record:
        """For the last reply of a test's open call. A call that was corrected to 0 or 100 gives that to each reply."""
        so_far = uncorrected(so_far)
        if (candidates := self._by_sample.get(sample_name(so_far))) and not why_not_correctable(so_far):
            said = list(map(Exchange.of, so_far.turns))
            for each in reversed(candidates.values()):
                if each.score in (0, 100) and _starts_with(each.exchanges, said):
                    return _corrected(so_far, each)
        return so_far

    def for_run(self, run: Run) -> Run:
        records = {name: self.for_record(record, run.manifest) for name, record in run.records.items()}
        again = {name: [self.for_record(r, run.manifest) for r in found] for name, found in run.asked_again.items()}
        notes = tuple(filter(None, [self._doubt(run)]))
        return Run(run.folder, replace(run.manifest, notes=run.manifest.notes + notes), records, again)

    def for_comparing(self, run: Run) -> Run:
        """As `for_run`, but raises InputError if the run could then differ from another only by a correction."""
        if doubt := self._doubt(run):
            raise InputError(doubt)
        return self.for_run(run)

    def _doubt(self, run: Run) -> str:
        """Names the samples of an old baseline file that a correction may or may not change."""
        names = [
            record.id
            for record in run.records.values()
            if record.reply_key == UNKNOWN
            and any(
                each.hash == record.question_hash and not _is_same(each.score, record.score)
                for each in self._by_sample.get(sample_name(record), {}).values()
            )
        ]
        return (
            f"The baseline file of {run.manifest.name} is from a version that did not store which replies it scored, "
            f"so it cannot take the corrections of {listed(names)}. Write it again from its run folder, or from a "
            "new run: spokenbench baseline RUN --out=FILE"
            if names
            else ""
        )


def in_force(file: str | None, runs: Sequence[Run]) -> Corrections:
    """The corrections in the team's file. Where there is none, those with which the newest of the runs was made."""
    if file:
        return Corrections.read(file)
    folders = [run for run in runs if not any(record.reply_key for record in run.records.values())]
    newest = max(reversed(folders), key=lambda run: run.manifest.created, default=None)
    return Corrections.kept_in(newest.folder) if newest else Corrections()


def corrected_alike(file: str | None, *runs: Run) -> list[Run]:
    """Stored runs, all under the same corrections. Raises InputError."""
    corrections = in_force(file, runs)
    return list(map(corrections.for_comparing if len(runs) > 1 else corrections.for_run, runs))


def uncorrected(record: Record) -> Record:
    """The record as its judge left it."""
    if not (was := record.corrected):
        return record
    return replace(
        record,
        score=was.judge_score,
        reason=was.judge_reason,
        broken=was.judge_broken,
        cause=was.judge_cause,
        metrics=record.metrics | ({TEXT_SCORE: was.judge_score} if was.with_text_score else {}),
        flags=tuple(flag for flag in record.flags if flag != CORRECTED),
        corrected=None,
    )


def corrected_scores(run: Run) -> dict[str, float | None]:
    """The score of each sample that a correction changed, by its id."""
    return {record.id: record.score for record in run.records.values() if record.corrected}


def usage_note(runs: dict[str, Run]) -> tuple[str, ...]:
    """A sentence on how many samples corrections changed in each of these runs, by name, if they changed any."""
    counts = {name: len(corrected_scores(run)) for name, run in runs.items()}
    parts = [f"{counted(count, 'score')} in {name}" for name, count in counts.items() if count]
    return (f"Corrections changed {', and '.join(parts)}.",) if parts else ()


def correct_command(folder: Path, record: Record) -> str:
    """The command that turns the record's verdict round."""
    return shlex.join(["spokenbench", "correct", str(folder), record.id, f"--score={0 if passes(record) else 100}"])


def _corrected(record: Record, correction: Correction) -> Record:
    judged, score = record.score, correction.score
    if judged is None or _is_same(score, judged):
        return record
    broken = record.broken
    if broken is not None:
        broken = {} if score == 100 else broken | {_LOWERED: "demand"} if score < judged else broken
    # A text that was judged as the speech was is taken to be the same words.
    with_text_score = _is_same(judged, record.metrics.get(TEXT_SCORE))
    return replace(
        record,
        score=score,
        reason=f"Corrected from {judged:.4g} to {score:.4g}" + (f": {correction.why}" if correction.why else "."),
        broken=broken,
        cause=None if score == 100 else record.cause or "wrong_answer",
        metrics=record.metrics | ({TEXT_SCORE: score} if with_text_score else {}),
        flags=(*record.flags, CORRECTED),
        corrected=Corrected(judged, record.reason, correction.why, record.broken, record.cause, with_text_score),
    )


def _starts_with(call: Sequence[Exchange], said: Sequence[Exchange]) -> bool:
    """Only the last of `said` is being scored, so only it has its question and references."""
    start = call[: len(said)]
    same_words = [words(each.reply) for each in start] == [words(each.reply) for each in said]
    return same_words and start[-1].normalised() == said[-1].normalised()


def _is_same(score: float, other: float | None) -> bool:
    """A baseline file keeps only the first few decimals."""
    return other is not None and math.isclose(score, other, abs_tol=0.005)
