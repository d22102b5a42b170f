"""The version of a user's extension follows whatever can change its results, and nothing else."""

import asyncio
import sys

import pytest

from pytest_spokenbench import Judge
from pytest_spokenbench.core.plugins import resolve
from pytest_spokenbench.core.versions import instance_version
from pytest_spokenbench.metrics import Metric

METRICS = """
from statistics import mean as average, mode
from pytest_spokenbench import metric
LIMIT = 3
UNUSED = 1

def helper(text):
    return average(map(len, text.split())) > LIMIT

@metric(max_drop=1)
def long(reply):
    "Whether it is long."
    return helper(reply.transcript)

def times(factor):
    def measure(reply):
        return factor * len(reply.transcript)
    return measure

made = metric(name="made", max_drop=1)(times(1))
"""
JUDGES = """
from pytest_spokenbench import Judge

class Hashed(Judge):
    def __init__(self, score=0):
        self.score = score

    def judge(self, case):
        return 1

class Declared(Hashed):
    version = "1"

    def judge(self, case):
        return 2

class Heir(Declared):
    def judge(self, case):
        return 3

class HashedHeir(Hashed):
    pass

strict, lax = Hashed(20), Declared(100)
"""


@pytest.fixture
def before_and_after(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def paths(source, old, new):
        assert old in source
        for number, text in enumerate((source, source.replace(old, new))):
            (path := tmp_path / str(number) / f"{tmp_path.name}_{number}.py").parent.mkdir()
            path.write_text(text)
            yield path

    return paths


@pytest.mark.parametrize(
    ("name", "old", "new", "same"),
    [
        ("long", "UNUSED = 1", "UNUSED = 2  # and a comment", True),
        ("long", "max_drop=1", "max_drop=2", True),
        ("long", "Whether it is", "If it is", True),
        ("long", "helper(reply.transcript)", "helper(  reply.transcript,)", True),
        ("long", ", mode", ", stdev", True),
        ("long", "LIMIT = 3", "LIMIT = 4", False),
        ("long", "> LIMIT", ">= LIMIT", False),
        ("long", "UNUSED = 1", "if True: LIMIT += 1", False),
        ("long", "reply.transcript", "reply.text", False),
        ("long", "mean as", "median as", False),
        ("made", "max_drop=1", "max_drop=2", True),
        ("made", "times(1)", "times(2)", False),
    ],
)
def test_a_metric(before_and_after, name, old, new, same):
    metrics = [resolve("metric", f"{path}:{name}", Metric) for path in before_and_after(METRICS, old, new)]
    before, after = (asyncio.run(each.version(None, spoken=True)) for each in metrics)
    assert (before == after) is same


@pytest.mark.parametrize(
    ("name", "old", "new", "same"),
    [
        ("Hashed", "return 1", "return 9", False),
        ("Hashed", "return 2", "return 9", True),
        ("HashedHeir", "return 1", "return 9", False),
        ("Declared", "return 2", "return 9", True),
        ("Declared", '"1"', '"2"', False),
        ("Heir", "return 3", "return 9", False),
        ("Heir", "return 2", "return 9", True),
        ("strict", "Hashed(20)", "Hashed(21)", False),
        ("lax", "Declared(100)", "Declared(99)", False),
        ("lax", "return 2", "return 9", True),
    ],
)
def test_a_judge(before_and_after, name, old, new, same):
    judges = [resolve("judge", f"{path}:{name}", Judge) for path in before_and_after(JUDGES, old, new)]
    before, after = (instance_version(each, Judge) for each in judges)
    assert (before == after) is same


def test_two_instances_of_one_class_differ(before_and_after):
    _, path = before_and_after(JUDGES, "Declared(100)", "Hashed(100)")
    assert len({instance_version(resolve("judge", f"{path}:{name}", Judge), Judge) for name in ("strict", "lax")}) == 2
