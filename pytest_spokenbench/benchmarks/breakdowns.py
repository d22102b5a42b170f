"""The figures that any benchmark can have beside its scores: parts of a dataset, and the gap from text to speech."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from pytest_spokenbench.benchmarks.tables import Grid
from pytest_spokenbench.core.metrics import SCORE_UNIT, TEXT_SCORE
from pytest_spokenbench.core.records import Aggregate, Record
from pytest_spokenbench.runs.repeats import item_of, without_repeats
from pytest_spokenbench.runs.summary import AggregateStatistic, Summary, counts_in_text_score, is_partial
from pytest_spokenbench.stats.intervals import Stratum, difference_interval, score_interval, weighted_mean

PART = "part"
TEXT_GAP = "text_gap"
Value = tuple[str, Record, float]
"""The name of a part, a record, and a value that it adds to that part's mean."""


def part_statistics(key: str, values: Iterable[Value], summary: Summary) -> dict[str, AggregateStatistic]:
    """The mean of each part of a dataset. The values of one sample count as one in its interval."""
    parts: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for name, record, value in values:
        parts[name].append((float(value), item_of(record)))
    partial = is_partial([key], summary.datasets)
    return {
        f"{key}/{PART}/{name}": score_statistic([Stratum(1, *zip(*found, strict=True))], partial)
        for name, found in sorted(parts.items())
    }


def text_statistics(
    datasets: Mapping[str, Sequence[Record]], aggregates: Iterable[Aggregate], summary: Summary
) -> dict[str, AggregateStatistic]:
    """For a model that speaks: the text score less the score, paired by sample, for each dataset and aggregate.

    A dataset with neither a text nor a word has the text score 0, and one with words but no text has none.
    """
    written = {key for key, records in datasets.items() if any(TEXT_SCORE in each.metrics for each in records)}
    mute = {key for key, records in datasets.items() if key not in written and all(map(_is_mute, records))}
    if not written and len(mute) < len(datasets):
        return {}
    stats = {}
    for group in [*(Aggregate(key, {key: 1}, frozenset([key])) for key in datasets), *aggregates]:
        if not group.is_mean or not (weights := group.weights_over(written | mute)):
            continue
        known = {key: list(filter(counts_in_text_score, without_repeats(datasets[key]))) for key in weights}
        if not all(known.values()):
            continue
        texts = [_stratum(weights[key], records, less_score=False) for key, records in known.items()]
        gaps = [_stratum(weights[key], records, less_score=True) for key, records in known.items()]
        partial = (
            is_partial(group.members, summary.datasets)
            or len(weights) < len(group.weights)
            or any(TEXT_SCORE in summary.datasets[key].unmeasured for key in weights)
        )
        if group.key in mute or group.key not in datasets:
            stats[f"{group.key}/{TEXT_SCORE}"] = score_statistic(texts, partial)
        stats[f"{group.key}/{TEXT_GAP}"] = AggregateStatistic(
            score=weighted_mean(gaps),
            ci95=difference_interval(gaps),
            unit=SCORE_UNIT,
            higher_is_better=False,
            partial=partial,
        )
    return stats


def text_grid(title: str, keys: Sequence[str], summary: Summary) -> Iterator[Grid]:
    """Both scores of these datasets and aggregates, with the gap. Nothing if there is no text score."""
    if any(f"{key}/{TEXT_GAP}" in summary.aggregates for key in keys):
        rows = [(key, [key, f"{key}/{TEXT_SCORE}", f"{key}/{TEXT_GAP}"]) for key in keys if summary.statistic(key)]
        yield Grid(title, ("Speech", "Text", "Text less speech"), rows)


def _is_mute(record: Record) -> bool:
    unheard = record.status == "failed" or not {"silent", "no_audio"}.isdisjoint(record.flags)
    return unheard and TEXT_SCORE not in record.metric_errors


def _stratum(weight: float, records: Sequence[Record], *, less_score: bool) -> Stratum:
    values = [each.metrics.get(TEXT_SCORE, 0.0) - less_score * (each.score or 0.0) for each in records]
    return Stratum(weight, values, [item_of(each) for each in records])


def score_statistic(strata: Sequence[Stratum], partial: bool) -> AggregateStatistic:
    """The weighted mean of 0 to 100 scores, with its 95% interval."""
    return AggregateStatistic(
        score=weighted_mean(strata),
        ci95=score_interval(strata),
        unit=SCORE_UNIT,
        higher_is_better=True,
        partial=partial,
    )
