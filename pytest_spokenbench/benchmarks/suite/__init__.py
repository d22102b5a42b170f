"""A team's own tests, written as YAML: questions in text or recordings, and checks on the replies."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.breakdowns import score_statistic
from pytest_spokenbench.benchmarks.suite import behaviours, loader, rules
from pytest_spokenbench.benchmarks.suite.pass_all import PASS_ALL, pass_all
from pytest_spokenbench.benchmarks.tables import Grid
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import Dataset, Sample, benchmark_of
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.repeats import item_of
from pytest_spokenbench.runs.summary import AggregateStatistic, Summary, by_dataset
from pytest_spokenbench.stats.intervals import Stratum
from pytest_spokenbench.world.matching import sorted_lists

_TAG = f"{loader.NAME}/tag/"


class Suites(Benchmark):
    name = loader.NAME
    title = "Suites"
    layout = "a .yaml file with `cases`, each with `say` or `caller`, and a check"
    rubrics = (behaviours.BEHAVIOUR, behaviours.IN_OTHER_LANGUAGES, rules.ANSWER)
    has_cases = True

    load = staticmethod(loader.load)
    signature = staticmethod(rules.signature)
    score = staticmethod(rules.score)

    def essence(self, sample: Sample) -> Sample:
        """The case with its lists sorted, except those whose order counts: its turns, its calls and `in_order`."""
        details = {key: sorted(each) if key in loader.TEXT_CHECKS else each for key, each in sample.details.items()}
        if "calls" in details:
            details["calls"] = [sorted_lists(call) for call in details["calls"]]
        turns = tuple(replace(turn, references=tuple(sorted(turn.references))) for turn in sample.turns)
        # The world's code, like the tools, is part of what is tested.
        world = sample.world and replace(sample.world, source_hash="", state=sorted_lists(sample.world.state))
        return replace(super().essence(sample), turns=turns, details=details, world=world)

    def extra_statistics(self, run: Run, summary: Summary) -> dict[str, AggregateStatistic]:
        """The mean of the cases that have each tag, whichever suite they are in, and with repeats, `pass_all`."""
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
        for key, cases in by_dataset(run.records.values()).items() if run.manifest.selection.repeats > 1 else ():
            if benchmark_of(key) == self.name and (stat := pass_all(key, list(cases), summary)):
                stats[f"{key}/{PASS_ALL}"] = stat
        return stats

    def extra_keys(self, present: Sequence[Dataset]) -> Iterable[str]:
        return [f"{_TAG}*", *(f"{each.key}/{PASS_ALL}" for each in present)]

    def grids(self, summary: Summary) -> Iterable[Grid]:
        if (overall := f"{self.name}/overall") in summary.aggregates:
            keys = [*(key for key in summary.aggregates if key.startswith(_TAG)), overall]
            yield Grid("Suites by tag" if keys[1:] else "Suites together", ("Score",), [(key, [key]) for key in keys])
        passes = [key for key in summary.aggregates if key.endswith(f"/{PASS_ALL}") and not key.startswith(_TAG)]
        if passes := [key for key in passes if benchmark_of(key) == self.name]:
            yield Grid("Cases that pass in every repeat", ("Share",), [(key, [key]) for key in passes])
