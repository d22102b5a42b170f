"""Decides whether a suite's case fails, from the checks that it broke here, in the baseline and when asked again."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.core.records import NO_REPLY, CheckKind, Record
from pytest_spokenbench.gate.result import Check
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.pairing import same_question

CASES = "cases"
_MOST_LISTED = 10


class CaseOutcome(NamedTuple):
    """What became of a case's checks, each by its label."""

    failed: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    """Broken in the baseline too."""
    by_chance: tuple[str, ...] = ()
    """Demands that were newly missed, and met when the case was asked again."""
    mended: tuple[str, ...] = ()
    """Broken in the baseline, and met now."""
    may_be_chance: bool = False
    """Whether asking again could still clear it."""


def counterpart(baseline: Run | None, record: Record) -> Record | None:
    """The baseline's record of the same case. A repeat that the baseline lacks gets the first."""
    before = baseline and (baseline.records.get(record.id) or baseline.records.get(record.first_id))
    return before if before and before.counts and same_question(before, record) else None


def case_outcome(before: Record | None, after: Record, again: Sequence[Record] = ()) -> CaseOutcome:
    """With no record `before`, every broken check fails."""
    broken = after.broken or {}
    if before is None:
        return CaseOutcome(tuple(broken))
    earlier = before.broken or {}
    had_no_reply = before.status == "failed" or NO_REPLY in earlier

    def is_known(label: str, kind: CheckKind) -> bool:
        return label in earlier or (had_no_reply and (kind == "demand" or label == NO_REPLY))

    new = {label: kind for label, kind in broken.items() if not is_known(label, kind)}
    replies = [each.broken for each in again if each.broken is not None and NO_REPLY not in each.broken]
    by_chance = [label for label in new if new[label] == "demand" and any(label not in each for each in replies)]
    # What must never happen counts in whichever reply it happens.
    new |= {
        label: kind
        for each in replies
        for label, kind in each.items()
        if kind != "demand" and not is_known(label, kind)
    }
    failed = tuple(label for label in new if label not in by_chance)
    return CaseOutcome(
        failed=failed,
        known=tuple(label for label in broken if label not in new),
        by_chance=tuple(by_chance),
        mended=() if NO_REPLY in broken else tuple(label for label in earlier if label not in broken),
        may_be_chance=bool(failed) and all(new[label] == "demand" for label in failed),
    )


def check_cases(baseline: Run | None, run: Run) -> Iterator[Check]:
    """The check `cases`, for a run that has any."""
    cases = [record for record in run.records.values() if record.broken is not None and not record.made_by_tests]
    if not cases:
        return
    outcomes = {
        each.id: case_outcome(counterpart(baseline, each), each, run.asked_again.get(each.id, ())) for each in cases
    }
    failed = [name for name, outcome in outcomes.items() if outcome.failed]
    newly = "newly " if baseline else ""
    message = f"{len(failed):,} of {counted(len(cases), 'case')} {newly}broke a check."
    for field, what in (
        ("known", "Broken in the baseline too"),
        ("by_chance", "Missed a demand, and met it when asked again"),
        ("mended", "Now meeting a check that the baseline broke"),
    ):
        if names := [name for name, outcome in outcomes.items() if getattr(outcome, field)]:
            message += f" {what}: {listed(names)}."
    details = [f"{name} broke {'; '.join(outcomes[name].failed)}" for name in failed[:_MOST_LISTED]]
    details += [f"and {len(failed) - _MOST_LISTED:,} more"] if len(failed) > _MOST_LISTED else []
    if any(outcomes[name].may_be_chance and name not in run.asked_again for name in failed):
        details.append(how_to_settle(run))
    yield Check(CASES, "failed" if failed else "passed", message, tuple(details))


def how_to_settle(run: Run) -> str:
    return (
        "To learn whether it is chance, have the model asked again: repeat the run's pytest command with "
        f"--baseline, --resume and --out={run.folder}."
    )
