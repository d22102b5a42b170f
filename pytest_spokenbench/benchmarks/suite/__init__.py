"""A team's own tests, written as YAML: questions in text or recordings, and checks on the replies."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.breakdowns import score_statistic
from pytest_spokenbench.benchmarks.suite import behaviours, calls, loader, rules
from pytest_spokenbench.benchmarks.tables import Grid
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import Dataset, Sample, benchmark_of
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.repeats import item_of
from pytest_spokenbench.runs.summary import AggregateStatistic, Summary
from pytest_spokenbench.stats.intervals import Stratum

_TAG = f"{loader.NAME}/tag/"


class Suites(Benchmark):
    name = loader.NAME
    title = "Suites"
    layout = "a .yaml file with `cases`, each with `say` and a check"
    rubrics = (behaviours.BEHAVIOUR,)
    has_cases = True

    load = staticmethod(loader.load)
    signature = staticmethod(rules.signature)
    score = staticmethod(rules.score)

    def essence(self, sample: Sample) -> Sample:
        """The case with its lists sorted, except those whose order counts: its turns, its calls and `in_order`."""
        details = {key: sorted(each) if key in loader.TEXT_CHECKS else each for key, each in sample.details.items()}
        if "calls" in details:
            details["calls"] = [calls.sorted_lists(call) for call in details["calls"]]
        turns = tuple(replace(turn, references=tuple(sorted(turn.references))) for turn in sample.turns)
        return replace(super().essence(sample), turns=turns, details=details)

    def extra_statistics(self, run: Run, summary: Summary) -> dict[str, AggregateStatistic]:
        """The mean of the cases that have each tag, whichever suite they are in."""
        tagged: dict[str, list[Record]] = defaultdict(list)
        for record in run.records.values():
            for tag in record.tags if benchmark_of(record.id) == self.name else ():
                tagged[tag].append(record)
        stats = {}
        for tag, records in sorted(tagged.items()):
            if scores := [record.score for record in records if record.score is not None]:
                stats[_TAG + tag] = score_statistic(
                    [Stratum(1, scores, [item_of(each) for each in records if each.score is not None])],
                    partial=len(scores) < len(records),
                )
        return stats

    def extra_keys(self, present: Sequence[Dataset]) -> Iterable[str]:
        return [f"{_TAG}*"]

    def grids(self, summary: Summary) -> Iterable[Grid]:
        if (overall := f"{self.name}/overall") in summary.aggregates:
            keys = [*(key for key in summary.aggregates if key.startswith(_TAG)), overall]
            yield Grid("Suites by tag" if keys[1:] else "Suites together", ("Score",), [(key, [key]) for key in keys])
