"""The gate over a toy benchmark, whose datasets are `toy/<group>-<name>`."""

from pytest_spokenbench.core.settings import GateSettings
from pytest_spokenbench.gate.checks import Gate
from pytest_spokenbench.gate.thresholds import parse_thresholds
from pytest_spokenbench.runs.summary import Aggregate, scored_datasets, summarise

A1, A2, B1, B2 = ALL = ("toy/a-1", "toy/a-2", "toy/b-1", "toy/b-2")


def toy_aggregates(present):
    keys = [dataset.key for dataset in present]
    found = [
        Aggregate.mean("toy/overall", ALL, keys, measures=True),
        Aggregate.mean("toy/a", [A1, A2], keys),
        Aggregate.mean("toy/b", [B1, B2], keys),
    ]
    if {A1, B1} <= set(keys):
        found.append(Aggregate("toy/gap", {A1: 1, B1: -1}, frozenset([A1, B1])))
    return [each for each in found if each.weights]


def toy_summary(run):
    return summarise(run, toy_aggregates([run.manifest.datasets[key].dataset for key in scored_datasets(run)]))


def judge(baseline, run, **settings):
    rules = Gate(parse_thresholds(GateSettings(**settings)), baseline, toy_aggregates)
    return rules.judge(run, lambda: toy_summary(run))


def check(result, name):
    (found,) = (each for each in result.checks if each.name == name)
    return found


def failed(result):
    return {each.name for each in result.checks if each.verdict == "failed"}
