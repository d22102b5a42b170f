"""`--repeats`: the replies to one sample under several seeds, which the statistics count once."""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

import numpy as np
from msgspec.structs import replace

from pytest_spokenbench.core.records import Record

_WORTH_REPEATING = 0.5


def item_of(record: Record) -> str:
    """The record's cluster in an interval. A sample's repeats and variants share it, as do the replies of one test."""
    return record.item or record.first_id


def repeats_of(records: Iterable[Record]) -> list[list[Record]]:
    """The records of each sample."""
    grouped: dict[str, list[Record]] = {}
    for record in records:
        grouped.setdefault(record.first_id, []).append(record)
    return list(grouped.values())


def without_repeats(records: Sequence[Record]) -> Sequence[Record]:
    """One record for each sample, with the mean score and metrics of its repeats."""
    return [_mean(group) for group in repeats_of(records)] if any(each.repeat > 1 for each in records) else records


def randomness(weights: Mapping[str, float], grouped: Mapping[str, Sequence[Record]]) -> float | None:
    """The share of the variance of a weighted score that comes from the model's sampling, rather than the samples'."""
    within, total, measured = 0.0, 0.0, False
    for key, weight in weights.items():
        samples = [[r.score for r in group if r.score is not None] for group in repeats_of(grouped[key])]
        repeated = [scores for scores in samples if len(scores) > 1]
        if len(repeated) > 1:
            scale = weight**2 / len(repeated)
            within += scale * float(np.mean([np.var(scores, ddof=1) / len(scores) for scores in repeated]))
            total += scale * float(np.var([np.mean(scores) for scores in repeated], ddof=1))
            measured = True
    return within / max(total, within, 1e-12) if measured else None


def advice(key: str, share: float) -> str:
    """What `randomness` means for someone who wants a narrower interval."""
    if share < 1e-9:
        return f"{key}: every repeat scored alike, so more repeats would not help. More samples would."
    gain = 1 - math.sqrt(1 - share / 2)
    verdict = "More repeats would help." if share >= _WORTH_REPEATING else "More samples would help more than repeats."
    return (
        f"{key}: {share:.0%} of the variance is the model's own randomness. "
        f"Twice the repeats would narrow the interval by {gain:.0%}, and twice the samples by 29%. {verdict}"
    )


def _mean(group: Sequence[Record]) -> Record:
    counted = [record for record in group if record.counts] or group
    scores = [record.score for record in counted if record.score is not None]
    names = sorted({name for record in group for name in record.metrics})
    metrics = {name: fmean([each.metrics[name] for each in group if name in each.metrics]) for name in names}
    first = counted[0]
    return replace(first, id=first.first_id, repeat=1, score=fmean(scores) if scores else None, metrics=metrics)
