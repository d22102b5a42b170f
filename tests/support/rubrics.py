"""The built-in rubrics, by name."""

from pytest_spokenbench.benchmarks import BUILT_IN_BENCHMARKS
from pytest_spokenbench.judges.llm.verdict_parsers import PARSERS
from pytest_spokenbench.judges.rubrics import BATTLE, CORRECTNESS

RUBRICS = {
    rubric.name: rubric for each in BUILT_IN_BENCHMARKS.values() for rubric in (*each.rubrics, BATTLE, CORRECTNESS)
}


def parser_for(name):
    return PARSERS[RUBRICS[name].form]
