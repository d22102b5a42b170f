"""The samples behind each figure of the static report, so that a click on the figure can list them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from pytest_spokenbench.benchmarks import benchmarks_in
from pytest_spokenbench.benchmarks.breakdowns import PART
from pytest_spokenbench.core.formatting import interval, number
from pytest_spokenbench.core.metrics import split_key
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import benchmark_of
from pytest_spokenbench.report.comparison import Change
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.runs.summary import by_dataset


class SampleGroup(NamedTuple):
    """The samples behind one key."""

    about: str
    """The figure, with its interval and its change."""
    link: str
    datasets: Sequence[str]
    ids: Sequence[str]
    """Empty where it is every sample of those datasets."""


def sample_groups(entry: SummarisedRun, keys: Iterable[str], changes: Mapping[str, Change]) -> dict[str, SampleGroup]:
    """A group for each of these keys that has a value."""
    grouped = by_dataset(entry.run.records.values())
    groups = {}
    for key in keys:
        if not (stat := entry.summary.statistic(key)):
            continue
        about = f"{key} is {number(stat.score, stat.unit)}"
        if stat.ci95:
            about += f", with a 95% interval of {interval(stat.ci95, stat.unit)}"
        if change := changes.get(key):
            about += f". {'Not compared' if change.amount is None else 'From the baseline'}: {change.detail}"
        parent, metric = split_key(key, entry.summary.metrics)
        whole = next((each for each in _wider(parent) if entry.weights(each)), "")
        datasets, ids = list(entry.weights(whole)), []
        if whole != parent:
            ids = _narrowed(entry, parent, [record for each in datasets for record in grouped[each]])
            about += "" if ids else f". These are all the samples of {whole}"
        link = urlencode({"in": key} | ({"sort": metric} if metric else {}))
        if datasets:
            groups[key] = SampleGroup(f"{about}.", f"#{link}", datasets, ids)
    return groups


def _wider(key: str) -> list[str]:
    """The key, and those that contain it, narrowest first."""
    parts = key.split("/")
    return [*("/".join(parts[:end]) for end in range(len(parts), 1, -1)), f"{benchmark_of(key)}/overall"]


def _narrowed(entry: SummarisedRun, key: str, records: Sequence[Record]) -> list[str]:
    """The samples of a figure that is not a sum of datasets: a part, a criterion, a tag, or the start of their ids."""
    dataset, is_part, part = key.partition(f"/{PART}/")
    if is_part and dataset in entry.summary.datasets:
        scored = [record for record in records if record.score is not None]
        for benchmark, (described,) in benchmarks_in(entry.run.manifest, [dataset]).items():
            return list(dict.fromkeys(r.id for name, r, _ in benchmark.parts(described, scored) if name == part))
    if criterion := getattr(entry.summary.statistic(key), "criterion", ""):
        return [each.id for each in records if any(verdict.label.endswith(criterion) for verdict in each.verdicts)]
    name = key.rpartition("/")[2]
    return [each.id for each in records if name in each.tags or each.id.rpartition("/")[2].startswith(f"{name}-")]
