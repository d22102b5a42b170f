"""The gate over a toy benchmark, whose datasets are `toy/<group>-<name>`."""

from unittest import mock

from pytest_spokenbench import Aggregate, Benchmark
from pytest_spokenbench.benchmarks import benchmarks, summary_of
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.session.sources import from_keywords
from pytest_spokenbench.session.thresholds import read_thresholds

A1, A2, B1, B2 = ALL = ("toy/a-1", "toy/a-2", "toy/b-1", "toy/b-2")


class Toy(Benchmark):
    name = "toy"
    load = score = None

    def aggregates(self, present):
        keys = [dataset.key for dataset in present]
        yield Aggregate.mean("toy/overall", ALL, keys, has_metrics=True)
        yield Aggregate.mean("toy/a", [A1, A2], keys)
        yield Aggregate.mean("toy/b", [B1, B2], keys)
        if {A1, B1} <= set(keys):
            yield Aggregate("toy/gap", {A1: 1, B1: -1}, frozenset([A1, B1]))


def toy_summary(run):
    with mock.patch.dict(benchmarks(), toy=Toy()):
        return summary_of(run)


def judge(baseline, run, **settings):
    with mock.patch.dict(benchmarks(), toy=Toy()):
        return Gate(thresholds(**settings), baseline).check(run)


def check(result, name):
    (found,) = (each for each in result.checks if each.name == name)
    return found


def failed(result):
    return {each.name for each in result.checks if each.verdict == "failed"}


def thresholds(strict=False, **keywords):
    """As `compare` reads them."""
    return read_thresholds(from_keywords({**keywords, "strict_gate": strict}))
