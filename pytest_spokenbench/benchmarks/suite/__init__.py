"""A team's own tests, written as YAML: questions in text or recordings, and checks on the replies."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.suite import behaviours, loader, rules
from pytest_spokenbench.benchmarks.suite.case_statistics import PASS_ALL, TAG, case_statistics, is_pass_all
from pytest_spokenbench.benchmarks.tables import Grid
from pytest_spokenbench.core.samples import Dataset, Sample
from pytest_spokenbench.judges.rubrics import ANSWER
from pytest_spokenbench.runs.summary import Summary
from pytest_spokenbench.world.matching import sorted_lists


class Suites(Benchmark):
    name = loader.NAME
    title = "Suites"
    layout = "a .yaml file with `cases`, each with `say` or `caller`, and a check"
    rubrics = (behaviours.BEHAVIOUR, behaviours.IN_OTHER_LANGUAGES, ANSWER)
    has_cases = True

    load = staticmethod(loader.load)
    signature = staticmethod(rules.signature)
    score = staticmethod(rules.score)
    variant_statistics = staticmethod(case_statistics)

    def essence(self, sample: Sample) -> Sample:
        """The case with its lists sorted, except those whose order counts: turns, calls, `in_order` and `state`."""
        details = {key: sorted(each) if key in loader.TEXT_CHECKS else each for key, each in sample.details.items()}
        if "calls" in details:
            details["calls"] = [sorted_lists(call) for call in details["calls"]]
        turns = tuple(replace(turn, references=tuple(sorted(turn.references))) for turn in sample.turns)
        # The world's code, like the tools, is part of what is tested.
        world = sample.world and replace(sample.world, source_hash="")
        return replace(super().essence(sample), turns=turns, details=details, world=world)

    def extra_keys(self, present: Sequence[Dataset]) -> Iterable[str]:
        return [f"{TAG}*", *(f"{each.key}/{PASS_ALL}" for each in present)]

    def grids(self, summary: Summary) -> Iterable[Grid]:
        if (overall := f"{self.name}/overall") in summary.aggregates:
            keys = [*(key for key in summary.aggregates if key.startswith(TAG)), overall]
            yield Grid("Suites by tag" if keys[1:] else "Suites together", ("Score",), [(key, [key]) for key in keys])
        if passes := list(filter(is_pass_all, summary.aggregates)):
            yield Grid("Cases that pass in every repeat", ("Share",), [(key, [key]) for key in passes])
