"""Answers "were these two runs measured alike?" for the gate, the reports, `--resume`, `merge` and the arena."""

import re
from typing import NamedTuple

from pytest_spokenbench.core.metrics import OUTSIDE, SCORE
from pytest_spokenbench.core.records import Manifest, Signature, made_by_tests

NONE = "none"
"""The value of a part that a signature lacks, and of one that the user switched off, as with `--mos=none`."""
CONCURRENCY = "concurrency"
REPLY_JUDGE = "reply_judge"
"""The part that names the judge of a suite's `replies` or of a refusal, which earlier scorers did without."""
_PREFIX = "metric:"
_OUR_VERSION = re.compile(r"(?P<name>(?:^|\+)[a-z-]+)/(?P<number>\d+)(?=$|\+)")
"""A version of our own code: a whole part such as `en/1`, or a suffix to a model's name such as `+decoding/2`."""
_EARLIER_RUBRICS = {"qa@06b35a5f", "sf@c67e0d4c"}
"""Our own rubrics' texts in earlier releases, which a hash alone cannot tell from a user's."""


class Difference(NamedTuple):
    """One way in which two runs were measured differently."""

    part: str
    before: str
    after: str

    @property
    def is_upgrade(self) -> bool:
        """Whether only the version of our own code differs, and nothing that the user chose."""
        sides = [_values(self.before), _values(self.after)]
        if not _EARLIER_RUBRICS.isdisjoint(sides[0] ^ sides[1]):
            return len({frozenset(value.partition("@")[0] for value in side) for side in sides}) == 1
        # Which models the local judge uses by default is part of its version.
        if all(value.startswith("local/") for side in sides for value in side):
            return len({frozenset(value.partition("+")[0] for value in side) for side in sides}) > 1
        old, new = ({_OUR_VERSION.sub(_unversioned, value) for value in side} for side in sides)
        return old <= new or new <= old

    @property
    def is_downgrade(self) -> bool:
        """For such a difference, whether `after` has the earlier version."""
        old, new = (
            max(sum(int(found["number"]) for found in _OUR_VERSION.finditer(value)) for value in _values(side))
            for side in (self.before, self.after)
        )
        return new < old or not _EARLIER_RUBRICS.isdisjoint(_values(self.after))


def part_for(metric: str) -> str:
    """The part of a signature that names what measured this metric. It bears on that metric alone."""
    return metric if metric == "mos" else _PREFIX + metric.removesuffix(OUTSIDE)


def differences(before: Manifest, after: Manifest, dataset: str, metric: str | None = SCORE) -> list[Difference]:
    """How two runs differ in measuring a dataset's score or one of its metrics. With None, in its whole signature."""
    old, new = _method(before, dataset, metric), _method(after, dataset, metric)
    found = [Difference(part, old.get(part) or NONE, new.get(part) or NONE) for part in sorted(old.keys() | new.keys())]
    if made_by_tests(dataset):
        # A user's own test is signed with just what its replies needed, so a selection of it has a subset.
        found = [each for each in found if not _nested(old.get(each.part, ""), new.get(each.part, ""))]
    if metric and metric in before.metrics and metric in after.metrics:
        # Only the unit changes what a value means. A new direction or allowance applies to old values as well.
        found.append(Difference(f"unit of {metric}", *(repr(each.metrics[metric].unit) for each in (before, after))))
        if after.metrics[metric].is_latency:
            found.append(Difference(CONCURRENCY, str(before.concurrency), str(after.concurrency)))
    return [each for each in found if each.before != each.after]


def upgrades(before: Manifest, after: Manifest) -> dict[str, list[Difference]]:
    """By dataset, the versions of our own code that differ, where nothing else stops its scores being compared."""
    found = {}
    for key in before.selected:
        if key in after.selected:
            changes = differences(before, after, key, None)
            new_scorer = any(each.part == "scorer" and each.is_upgrade for each in changes)
            ours = [each for each in changes if each.is_upgrade or (new_scorer and _is_new_part(each))]
            if all(each in ours for each in differences(before, after, key)):
                found[key] = ours
    return {key: changes for key, changes in found.items() if changes}


def combined(one: Signature, other: Signature) -> Signature:
    """A signature that has the values of both, as that of a user's own test has those of all its replies."""
    return {part: "; ".join(sorted(_values(one.get(part, "")) | _values(other.get(part, "")))) for part in one | other}


def _is_new_part(difference: Difference) -> bool:
    return difference.part == REPLY_JUDGE and NONE in (difference.before, difference.after)


def _method(manifest: Manifest, dataset: str, metric: str | None) -> Signature:
    return {
        part: value
        for part, value in manifest.datasets[dataset].signature.items()
        if metric is None or part == part_for(metric) or part != part_for(part.removeprefix(_PREFIX))
    }


def _unversioned(version: re.Match[str]) -> str:
    return "" if version["name"].startswith("+") else version["name"]


def _nested(one: str, other: str) -> bool:
    return _values(one) <= _values(other) or _values(other) <= _values(one)


def _values(part: str) -> set[str]:
    return set(part.split("; ")) - {""}
