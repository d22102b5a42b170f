"""The latency checks that need no significance test: the default one, and a limit on a 95th percentile."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from pytest_spokenbench.core.formatting import counted, without_float_noise
from pytest_spokenbench.core.metrics import P95, join_key
from pytest_spokenbench.core.samples import benchmark_of, under
from pytest_spokenbench.core.settings import Thresholds
from pytest_spokenbench.gate.pairing import Pairing
from pytest_spokenbench.gate.result import Check, Drop, SampleDrop
from pytest_spokenbench.runs.folder import Run

_RATIO = 2
_LONGER_S = 0.5
_ONE_REPLY_S = 5.0
"""One slow reply may be the machine's doing, so by itself it must be this much longer."""
_MOST_FALLS = 5
_NOTICEABLE = 0.1
"""A sample is named only if it got slower by this share of what the figure did."""


def check_latencies(
    pairing: Pairing,
    baseline: Run,
    run: Run,
    thresholds: Thresholds,
    members: Mapping[str, Sequence[str]],
    own: Collection[str],
) -> Iterator[Check]:
    """A check for each named percentile, and for each figure that has doubled. `members` has each key's datasets."""
    groups: dict[str, list[str]] = defaultdict(list, {key: [key] for key in pairing.pairs if key in own})
    for key in pairing.pairs:
        groups[under(f"{benchmark_of(key)}/overall", run.manifest.datasets[key].dataset.condition)].append(key)
    widest = list({frozenset(keys): group for group, keys in reversed(groups.items())}.values())
    named = thresholds.by_metric | thresholds.by_key
    unused = {key for key in named if key.endswith(P95)}
    unlike = _why_unlike(baseline, run)
    for metric in (name for name, each in pairing.definitions.items() if each.is_latency):
        # A longer answer takes longer to say. Only where there is no sound is the whole time the user's wait.
        is_wait = metric != "rtf" and not (metric == "total_time" and run.manifest.spoken)
        for group in dict.fromkeys([*widest, *(each for each in members if join_key(each, metric + P95) in named)]):
            datasets = groups.get(group) or [key for key in members[group] if key in pairing.pairs]
            for name in (metric, metric + P95):
                key = join_key(group, name)
                allowed = named.get(key, named.get(name))
                if allowed is not None and name != metric:
                    if check := _compare(key, name, datasets, pairing, allowed, by_ratio=False):
                        unused -= {key, name}
                        yield as_measured(check, baseline, run)
                elif allowed is None and is_wait and group in widest:
                    allowed = max(_LONGER_S, named.get(join_key(group, metric), named.get(metric, 0)))
                    check = _compare(key, name, datasets, pairing, allowed, by_ratio=True)
                    if check and check.verdict == "failed" and unlike:
                        pairing.notes.append(f"{key} is not gated, since {unlike}. It went from {check.message}")
                    elif check and check.verdict == "failed":
                        yield check
    for key in sorted(unused):
        if "/" not in key or not pairing.pairs.keys().isdisjoint(members.get(key.rpartition("/")[0], ())):
            yield Check(key, "failed", f"--max-drop names {key}, but the two runs have no such values to compare.")


def allowed_delay(before: float) -> float:
    """By how much a latency may grow when no threshold names it."""
    return max(_LONGER_S, (_RATIO - 1) * before)


def as_measured(check: Check, baseline: Run, run: Run) -> Check:
    """The check of a latency that a threshold names, given how the two runs were timed."""
    if not check.drop or not check.drop.definition.is_latency:
        return check
    if (before := baseline.manifest.concurrency) != (now := run.manifest.concurrency):
        message = f"Latency was measured with {before} replies in flight in the baseline, and {now} now."
        return Check(check.name, "failed", f"{message} Use the same --concurrency and --replicas.")
    if check.verdict == "passed" and check.drop.detectable is not None and baseline.manifest.shared_hardware:
        why = "Our scoring shared the model's hardware in the baseline, so a slower model could pass. Make it again."
        return replace(check, verdict="inconclusive", details=(why,))
    return check


def _why_unlike(baseline: Run, run: Run) -> str:
    before, now = baseline.manifest, run.manifest
    if not before.hardware or not now.hardware:
        return "one of the runs does not say what hardware it had"
    if before.hardware != now.hardware:
        return f"the baseline ran on {before.hardware}, and this run on {now.hardware}"
    return "the runs had different numbers of replies in flight" if before.concurrency != now.concurrency else ""


def _compare(
    key: str, name: str, datasets: Sequence[str], pairing: Pairing, allowed: float, *, by_ratio: bool
) -> Check | None:
    """None if no sample has the latency in both runs. With `by_ratio`, it fails only if it has also doubled."""
    metric = name.removesuffix(P95)
    definition = pairing.definitions[metric]
    pairs = [
        (old, new)
        for each in datasets
        for old, new in pairing.pairs[each]
        if metric in old.metrics and metric in new.metrics
    ]
    if not pairs:
        return None
    olds, news = np.array([[record.metrics[metric] for record in pair] for pair in pairs]).T
    before, after = (float(np.percentile(side, 50 if name == metric else 95)) for side in (olds, news))
    amount, rule = without_float_noise(after - before), f"{allowed:g} is allowed"
    if by_ratio:
        allowed = max(allowed, allowed_delay(before), _ONE_REPLY_S if (news - olds > allowed).sum() < 2 else 0)
        rule = f"it may not be both twice as long and {_LONGER_S:g} s longer"
    if name != metric:
        definition = msgspec.structs.replace(definition, title=f"{definition.title} (95th percentile)")
    drop = Drop(before, after, amount, round(allowed, 2), 0.0, 0.0, len(pairs), name, definition)
    old, new = (drop.in_full(each) for each in (before, after))
    message = f"{old} to {new} {definition.unit} over {counted(len(pairs), 'sample')}, and {rule}."
    if amount <= allowed:
        return Check(key, "passed", message, drop=drop)
    falls = tuple(
        SampleDrop(
            pairs[at][1].id, olds[at], news[at], "", "", pairing.definitions[metric], (news - olds)[at] / (allowed or 1)
        )
        for at in np.argsort(olds - news, kind="stable")[:_MOST_FALLS].tolist()
        if news[at] - olds[at] > _NOTICEABLE * amount
    )
    return Check(key, "failed", message, drop=drop, falls=falls)
