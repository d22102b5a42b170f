"""`--early-stop`: looks at a run's first samples, and says when the gate is sure to fail.

The looks are planned before the run, and each gets an equal part of the false-alarm budget that is set aside for them.
So the chance of a false alarm holds however many are made. Estimates from a few samples overshoot, so a look asks
whether the drop is beyond the allowed one, where the final test asks whether it is beyond none.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from pytest_spokenbench.benchmarks import aggregates_over
from pytest_spokenbench.core.formatting import counted, number
from pytest_spokenbench.core.records import Manifest, Record, Scope
from pytest_spokenbench.core.signatures import upgrades
from pytest_spokenbench.gate.cases import Cases
from pytest_spokenbench.gate.comparisons import EARLY_SHARE, significance_levels
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.gate.pairing import check_signatures, loss_of, pair_up
from pytest_spokenbench.gate.series import KeySeries
from pytest_spokenbench.runs.folder import Run

_FIRST_LOOK = 16
_GROWTH = 1.3


def plan_looks(samples: int, datasets: int) -> list[int]:
    """After how many samples to look. The first look waits for two samples of every dataset."""
    looks = [max(_FIRST_LOOK, 2 * datasets)]
    while looks[-1] < samples:
        looks.append(math.ceil(looks[-1] * _GROWTH))
    return looks[:-1]


class Watch:
    """Takes a run's records in their planned order."""

    def __init__(
        self, gate: Gate, manifest: Manifest, planned: Sequence[Record], metrics: Collection[str], *, retries: bool
    ) -> None:
        """`metrics` are those that a record has before its test runs. With `retries`, a lost sample may come back."""
        self._gate = gate
        self._manifest = manifest
        self._metrics = metrics
        self._retries = retries
        self._sizes = Counter(record.dataset for record in planned if not record.made_by_tests)
        self._looks = plan_looks(self._sizes.total(), len(self._sizes))
        self._records: list[Record] = []
        self._lost = 0
        self._cases = Cases(gate.baseline)
        self._is_upgraded = bool(gate.baseline and upgrades(gate.baseline.manifest, manifest))
        self._points_lost: dict[str, float] = dict.fromkeys(self._sizes, 0.0)
        means = {each.key: each.weights for each in aggregates_over(manifest, self._sizes) if each.is_mean}
        weights = {key: {key: 1.0} for key in self._sizes} | means
        self._floors = [(key, floor, weights[key]) for key, floor in gate.thresholds.floors.items() if key in weights]

    @property
    def is_due(self) -> bool:
        """Whether a look is planned after the records so far."""
        return self._gate.baseline is not None and len(self._records) in self._looks

    def add(self, record: Record) -> str:
        """Takes the next record. Returns why the gate must now fail whatever follows, or ""."""
        self._records.append(record)
        before = self._gate.baseline.records.get(record.id) if self._gate.baseline else None
        if self._retries and (record.status != "scored" or record.metric_errors):
            self._records[-1] = record.with_status("skipped")
            return ""
        self._lost += loss_of(before, record) is not None
        if self._lost > self._gate.thresholds.allow_lost:
            return f"It lost {counted(self._lost, 'sample')}, which is more than --allow-lost allows."
        if record.broken and not self._is_upgraded:
            outcome = self._cases.outcome(record)
            if outcome.failed and not outcome.is_open:
                return f"{record.id} broke {outcome.failed[0]}."
        self._points_lost[record.dataset] += 0 if record.score is None else 100 - record.score
        for key, floor, weights in self._floors:
            best = 100 - sum(weight * self._points_lost[name] / self._sizes[name] for name, weight in weights.items())
            if best < floor - 1e-6:
                return f"{key} cannot reach its floor of {floor:g}, even if every other sample scores 100."
        return ""

    def look(self) -> str:
        """Tests the records so far. Returns why the gate is sure to fail, or ""."""
        baseline = self._gate.baseline
        assert baseline
        # A test that asks for no score leaves its record without one until the test has run.
        records = {each.id: each for each in self._records if each.score is not None}
        run = Run(baseline.folder, replace(self._manifest, selected={}, scope=Scope()), records)
        pairing = pair_up(baseline, run)
        signatures = check_signatures(pairing, self._gate.gated(pairing))
        if signatures.verdict == "failed" and not self._is_upgraded:
            return "It is measured differently from the baseline."
        comparisons, series = self._gate.plan(run, pairing)
        found = []
        for comparison, alpha in zip(comparisons, significance_levels(comparisons), strict=True):
            definition, ways = pairing.definitions[comparison.metric], series[comparison.metric]
            # The first replies of a run are slow for reasons that pass.
            if definition.is_latency or comparison.metric.partition(":")[0] not in ("", *self._metrics):
                continue
            level = alpha * EARLY_SHARE / len(self._looks) / len(ways)
            for way in (KeySeries(each, comparison.weights, definition) for each in ways):
                amount = way.figures()[2]
                if amount > comparison.allowed and way.test(level, beyond=comparison.allowed).p_value <= level:
                    size = f"{number(amount, definition.unit)} {definition.unit}".strip()
                    text = f"{comparison.key} is worse by {size} so far, so the gate is sure to fail."
                    found.append((bool(comparison.metric), -len(way.series), text))
        return min(found)[2] if found else ""
