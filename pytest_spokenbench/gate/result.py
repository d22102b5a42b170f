"""What the gate found."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from pytest_spokenbench.core.formatting import number
from pytest_spokenbench.core.metrics import SCORE_DEFINITION, MetricDefinition

GateVerdict = Literal["passed", "inconclusive", "failed"]


class SampleDrop(NamedTuple):
    """One sample that got worse."""

    id: str
    before: float
    after: float
    reason: str
    cause: str = ""
    definition: MetricDefinition = SCORE_DEFINITION
    """Of the two values. For a share outside a range, they are the speech check's own."""
    size: float = 0.0
    """In multiples of the allowed drop, so that scores and metrics can share one list."""


@dataclass(frozen=True)
class Drop:
    """A paired comparison, in the key's own unit."""

    before: float
    after: float
    amount: float
    """Positive when the run is worse, whichever way the metric points."""
    allowed: float
    detectable: float | None
    """The minimum detectable drop, at 80% power. None when no sample differs; it may be infinite."""
    p_value: float
    pairs: int
    metric: str
    """Empty for the score."""
    definition: MetricDefinition

    def in_full(self, value: float) -> str:
        """One of its values for a sentence, with enough digits to tell the amount from the allowed one."""
        return number(value, self.definition.unit, least_decimals=max(2, self.decimals))

    @property
    def direction(self) -> str:
        return "changed" if self.definition.higher_is_better is None else "worse" if self.amount > 0 else "better"

    @property
    def decimals(self) -> int:
        """The fewest decimal places at which the amount stays on its side of the allowed one."""
        is_over = self.amount > self.allowed
        return next(
            (n for n in range(1, 10) if all((round(self.amount, m) > self.allowed) == is_over for m in range(n, 10))),
            10,
        )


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
    commands: tuple[str, ...] = ()
    """What to run to put it right."""
    always_shown: bool = False
    """Whether it has a row however many checks there are, as the score of a user's own dataset does."""
    to_ask: tuple[str, ...] = ()
    """The ids of the samples whose next replies could change the verdict."""


@dataclass(frozen=True)
class GateResult:
    """Every check of one run."""

    checks: tuple[Check, ...]
    notes: tuple[str, ...] = ()
    """What was not compared, and why."""
    lead: tuple[str, ...] = ()
    """What changed for the worse and why, in a sentence or two."""
    to_ask: tuple[str, ...] = ()
    """The ids of the samples that the gate would have asked once more."""

    @property
    def verdict(self) -> GateVerdict:
        found = {check.verdict for check in self.checks}
        return "failed" if "failed" in found else "inconclusive" if "inconclusive" in found else "passed"
