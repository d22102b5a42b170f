"""Decides whether a suite's case fails, from the checks that it broke here, in the baseline and when asked again."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_spokenbench.benchmarks import benchmarks_in
from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.core.records import IN_DOUBT, NO_REPLY, CheckKind, Record
from pytest_spokenbench.core.samples import benchmark_of
from pytest_spokenbench.gate.asking_again import TRIES
from pytest_spokenbench.gate.result import Check
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.pairing import same_question

CASES = "cases"
_MOST_LISTED = 10
_CASES_PER_MISS = 6
"""A suite's baseline is reliable if at most one in so many of its cases missed a demand."""
_MISSES, _HITS = 4, 7
"""There, a newly missed demand is asked again until it has been missed or met this often."""


class CaseOutcome(NamedTuple):
    """What became of a case's checks, each by its label."""

    failed: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    """Broken in the baseline too."""
    by_chance: tuple[str, ...] = ()
    """Demands that were newly missed, and met when the case was asked again."""
    mended: tuple[str, ...] = ()
    """Broken in the baseline, and met now."""
    is_open: bool = False
    """Whether asking again could still change whether it fails."""


class Cases:
    """The cases of a baseline, or of none."""

    def __init__(self, baseline: Run | None) -> None:
        self._records = baseline.records if baseline else {}
        cases = [record for record in self._records.values() if record.broken is not None]
        missed = [record for record in cases if "demand" in (record.broken or {}).values()]
        sizes, misses = (Counter(record.dataset for record in each) for each in (cases, missed))
        self._reliable = {key for key in sizes if misses[key] * _CASES_PER_MISS <= sizes[key]}
        self._unreliable = {record.first_id for record in missed}

    def counterpart(self, record: Record) -> Record | None:
        """The baseline's record of the same case. A repeat that the baseline lacks gets the first."""
        before = self._records.get(record.id) or self._records.get(record.first_id)
        return before if before and before.counts and same_question(before, record) else None

    def outcome(self, after: Record, again: Sequence[Record] = (), before: Record | None = None) -> CaseOutcome:
        """`before` takes the place of the baseline's record. With none at all, every broken check fails.

        So it does in a call that is in doubt, where an accepted fault would hide the checks that were set aside.
        """
        broken = after.broken or {}
        if (before := before or self.counterpart(after)) is None or IN_DOUBT in after.flags:
            return CaseOutcome(tuple(broken))
        earlier = before.broken or {}
        had_no_reply = before.status == "failed" or NO_REPLY in earlier

        def is_known(label: str, kind: CheckKind) -> bool:
            return label in earlier or (had_no_reply and (kind == "demand" or label == NO_REPLY))

        new = {label: kind for label, kind in broken.items() if not is_known(label, kind)}
        # What must never happen counts in whichever reply it happens.
        for label, kind in (check for each in again for check in (each.broken or {}).items()):
            if kind == "prohibition" and label != NO_REPLY and not is_known(label, kind):
                new[label] = kind
        # A call in doubt does not show that a demand was met.
        replies = [each.broken for each in again if each.broken is not None and IN_DOUBT not in each.flags]
        misses = {
            label: sum(label in each or NO_REPLY in each for each in replies) for label in new if new[label] == "demand"
        }
        # A model that seldom missed a demand may not now miss one often. Any other need only show that it can meet it.
        is_reliable = before.dataset in self._reliable and before.first_id not in self._unreliable
        most_misses, fewest_hits = (_MISSES, _HITS) if is_reliable else (TRIES, 1)
        by_chance = tuple(label for label, count in misses.items() if count < min(most_misses, len(replies)))
        is_open = [len(replies) - count < fewest_hits for count in misses.values()]
        return CaseOutcome(
            failed=tuple(label for label in new if label not in by_chance),
            known=tuple(label for label in broken if label not in new),
            by_chance=by_chance,
            mended=() if NO_REPLY in broken else tuple(label for label in earlier if label not in broken),
            is_open=any(is_open) and len(misses) == len(new) and max(misses.values()) < most_misses,
        )


def why_failed(outcome: CaseOutcome, record: Record, again: Sequence[Record]) -> str:
    """The reason of the reply that fails the case. A prohibition may have been broken only when it was asked again."""
    if only_later := set(outcome.failed).difference(record.broken or ()):
        return "Asked again: " + next(each.reason for each in again if only_later.intersection(each.broken or ()))
    missed = sum(not set(outcome.failed).isdisjoint(each.broken or ()) for each in again)
    return record.reason + (f" Asked again {counted(len(again), 'time')}, it broke a check in {missed}." * bool(again))


def suites_of(run: Run) -> dict[str, list[Record]]:
    """The records of each of the run's suites, under all its conditions."""
    found = defaultdict(list)
    with_cases = {each.name for each in benchmarks_in(run.manifest, run.manifest.datasets) if each.has_cases}
    for record in run.records.values():
        if benchmark_of(record.dataset) in with_cases:
            found[run.manifest.datasets[record.dataset].dataset.clean.key].append(record)
    return found


def check_cases(baseline: Run | None, run: Run) -> Iterator[Check]:
    """The check `cases`, for a run that has any, and one that does not pass for each suite with skipped cases."""
    for suite, records in suites_of(run).items():
        if all(record.status == "skipped" for record in records):
            yield Check(suite, "failed", f"Every case was skipped, so nothing was checked: {records[0].reason}")
        elif skipped := [each for each in records if each.status == "skipped" and each.dataset == suite]:
            message = f"Skipped, and so not checked: {listed([each.id for each in skipped])}. {skipped[0].reason}"
            yield Check(f"{suite}:skipped", "inconclusive", message)
    cases = [record for record in run.records.values() if record.broken is not None and not record.made_by_tests]
    if not cases:
        return
    earlier = Cases(baseline)
    outcomes = {each.id: earlier.outcome(each, run.asked_again.get(each.id, ())) for each in cases}
    failed = [name for name, outcome in outcomes.items() if outcome.failed]
    newly = "newly " if baseline else ""
    broke, of = (len({run.records[name].first_id for name in names}) for names in (failed, outcomes))
    message = f"{broke:,} of {counted(of, 'case')} {newly}broke a check."
    for field, what in (
        ("known", "Broken in the baseline too"),
        ("by_chance", "Missed a demand, and met it when asked again"),
        ("mended", "Now meeting a check that the baseline broke"),
    ):
        # A case that fails is not excused, whatever became of its other checks.
        if names := [name for name, each in outcomes.items() if getattr(each, field) and not each.failed]:
            message += f" {what}: {listed(names)}."
    details = [f"{name} broke {'; '.join(outcomes[name].failed)}" for name in failed[:_MOST_LISTED]]
    details += [f"and {len(failed) - _MOST_LISTED:,} more"] if len(failed) > _MOST_LISTED else []
    if failed and all(outcomes[name].is_open and name not in run.asked_again for name in failed):
        details.append(how_to_settle(run))
    yield Check(CASES, "failed" if failed else "passed", message, tuple(details))


def how_to_settle(run: Run) -> str:
    return (
        "To learn whether it is chance, have the model asked again: repeat the run's pytest command with "
        f"--baseline, --resume and --out={run.folder}."
    )
