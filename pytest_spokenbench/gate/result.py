"""What the gate found."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

GateVerdict = Literal["passed", "inconclusive", "failed"]


class SampleDrop(NamedTuple):
    """One sample that got worse."""

    id: str
    before: float
    after: float
    reason: str


@dataclass(frozen=True)
class Drop:
    """A paired comparison, in the key's own unit."""

    before: float
    after: float
    amount: float
    """Positive when the run is worse, whichever way the measure points."""
    allowed: float
    detectable: float | None
    """The smallest drop that these samples would show 4 times in 5. None when no sample differs; may be infinite."""
    p_value: float
    pairs: int
    metric: str
    """Empty for the score."""
    unit: str


@dataclass(frozen=True)
class Check:
    """One test of the gate."""

    name: str
    verdict: GateVerdict
    message: str
    details: tuple[str, ...] = ()
    drop: Drop | None = None
    falls: tuple[SampleDrop, ...] = ()
    """Worst first."""


@dataclass(frozen=True)
class GateResult:
    checks: tuple[Check, ...]
    notes: tuple[str, ...] = ()
    """What was not compared, and why."""

    @property
    def verdict(self) -> GateVerdict:
        found = {check.verdict for check in self.checks}
        return "failed" if "failed" in found else "inconclusive" if "inconclusive" in found else "passed"
