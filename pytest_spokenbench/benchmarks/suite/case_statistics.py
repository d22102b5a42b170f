"""The figures over a run's cases beside each suite's score: by tag, and `pass_all`, which is known as pass^k."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from pytest_spokenbench.benchmarks.breakdowns import score_statistic
from pytest_spokenbench.benchmarks.suite.loader import NAME
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import under
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.repeats import item_of, without_repeats
from pytest_spokenbench.runs.summary import AggregateStatistic, change_over
from pytest_spokenbench.stats.intervals import Stratum

TAG = f"{NAME}/tag/"
PASS_ALL = "pass_all"


def case_statistics(run: Run) -> dict[str, AggregateStatistic]:
    """The mean of the cases that have each tag, whichever suite they are in, and with repeats, each suite's `pass_all`.

    Each is given once for every condition and voice.
    """
    tagged: dict[tuple[str, str], list[Record]] = defaultdict(list)
    repeated: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in run.records.values():
        dataset = run.manifest.datasets[record.dataset].dataset
        if dataset.benchmark != NAME:
            continue
        for tag in record.tags:
            tagged[TAG + tag, dataset.condition].append(record)
        if run.manifest.selection.repeats > 1:
            repeated[f"{dataset.clean.key}/{PASS_ALL}", dataset.condition].append(record)
    # The mean score of a case's repeats is 100 only if none of them broke a check.
    return _means(dict(sorted(tagged.items())), float) | _means(repeated, lambda score: 100.0 if score == 100 else 0.0)


def is_pass_all(key: str) -> bool:
    return key.startswith(f"{NAME}/") and key.endswith(f"/{PASS_ALL}") and not key.startswith(TAG)


def _means(
    groups: dict[tuple[str, str], list[Record]], value_of: Callable[[float], float]
) -> dict[str, AggregateStatistic]:
    """A statistic for each key and condition, over a value that follows from the mean score of each case's repeats."""
    stats = {}
    scored = {group: _values(records, group[1], value_of) for group, records in groups.items()}
    for (key, condition), cases in scored.items():
        if not cases:
            continue
        partial = any(each.score is None for each in groups[key, condition])
        stat = score_statistic([_stratum(cases.values())], partial=partial)
        clean = scored.get((key, ""), {}) if condition else {}
        changes = _stratum((value - clean[name][0], item) for name, (value, item) in cases.items() if name in clean)
        stats[under(key, condition)] = replace(stat, condition=condition, change=change_over([changes]))
    return stats


def _values(records: list[Record], condition: str, value_of: Callable[[float], float]) -> dict[str, tuple[float, str]]:
    """The value and the item of each case that has a score, by its id without the condition."""
    return {
        each.id.removesuffix(f"@{condition}"): (value_of(each.score), item_of(each))
        for each in without_repeats(records)
        if each.score is not None
    }


def _stratum(cases: Iterable[tuple[float, str]]) -> Stratum:
    pairs = list(cases)
    return Stratum(1, [value for value, _ in pairs], [item for _, item in pairs])
