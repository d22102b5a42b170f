"""The outcome of one check of a case, and how a case's checks add up to its score."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from pytest_spokenbench.benchmarks.context import Score
from pytest_spokenbench.core.formatting import counted, one_line
from pytest_spokenbench.core.records import CheckKind, VerdictRecord

LABEL_CHARS = 80


class Check(NamedTuple):
    label: str
    """It is this check's alone, and does not depend on the case's other checks."""
    holds: bool
    finding: str
    """What the model did, in a few words."""
    kind: CheckKind = "demand"
    share: str = ""
    """The share of the score that it earns, together with any other check that names the same one.

    A check that a model can meet without helping the caller has none, and breaking it scores the case 0.
    """
    estimate: bool = False
    explanation: str = ""
    """The judge's own words."""
    excusable: bool = True
    """False if this very break is one that no slip of a simulated caller can have caused."""

    @property
    def reason(self) -> str:
        return f"{self.finding[0].upper()}{self.finding[1:]}. {self.explanation}".strip()


def total(checks: Sequence[Check], flags: tuple[str, ...] = ()) -> Score:
    """The case's score, whose reason names the broken checks, with the prohibitions first."""
    broken = sorted((each for each in checks if not each.holds), key=lambda c: (c.kind == "demand", bool(c.share)))
    shares: dict[str, bool] = defaultdict(lambda: True)
    for each in checks:
        if each.share:
            shares[each.share] &= each.holds
    value = 100 * fmean(shares.values() or [True]) if all(each.share for each in broken) else 0.0
    named = "; ".join(f"{each.label} ({each.finding}{', an estimate' if each.estimate else ''})" for each in broken)
    tally = f"Passed {len(checks) - len(broken)} of {counted(len(checks), 'check')}."
    return Score(
        value,
        f"Broke {named}. {tally}" if broken else tally,
        tuple(VerdictRecord(each.label, 100.0 * each.holds, each.reason) for each in checks),
        ("estimate", *flags) if any(each.estimate for each in checks) else flags,
        broken={each.label: each.kind for each in broken},
    )


def label_of(key: str, *texts: str) -> str:
    return f"{key} " + " or ".join(f'"{shortened(text)}"' for text in sorted(texts))


def shortened(text: str) -> str:
    """The text for a label. One that had to be cut ends in a hash, so that two that start alike still differ."""
    shown = one_line(text, LABEL_CHARS)
    return text if shown == text else f"{shown} #{hashlib.sha256(text.encode()).hexdigest()[:6]}"


def in_turn(number: int, turns: int) -> str:
    return f" in turn {number}" if turns > 1 else ""
