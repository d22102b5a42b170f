import json

import pytest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.settings import Selection
from pytest_spokenbench.runs.baseline import open_baseline, write_baseline
from tests.support.gating import A1, A2, judge
from tests.support.runs import DESELECTED, make_run

SPOKEN = {"score": 100 / 3, "item": "one", "metrics": {"mos": 4.123456789, "error_rate": 200 / 7}}


@pytest.fixture
def path(tmp_path):
    write_baseline(make_run({A1: [SPOKEN, 50, "skipped"], A2: [DESELECTED]}), tmp_path / "new" / "base.json")
    return tmp_path / "new" / "base.json"


def test_the_file_stands_for_its_run(path):
    result = judge(open_baseline(path), make_run({A1: [SPOKEN, 50, "skipped"]}), strict=True)
    assert result.verdict == "passed"
    assert [each.drop.detectable for each in result.checks if each.drop] == [None] * 3
    assert open_baseline(path).records[f"{A1}/1"].item == "one"
    assert "reply 1" not in path.read_text()


def test_one_changed_sample_is_one_changed_line(path):
    before = path.read_text().splitlines()
    write_baseline(make_run({A1: [SPOKEN, 60, "skipped"], A2: [DESELECTED]}), path)
    (changed,) = (new for old, new in zip(before, path.read_text().splitlines(), strict=True) if old != new)
    assert changed.startswith(f' "{A1}/2"')
    assert before[1] == '"format": 1,'


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_reads_the_same(path, encoding):
    records = open_baseline(path).records
    path.write_text(json.dumps(json.loads(path.read_text()), indent=4), encoding=encoding, newline="\r\n")
    assert open_baseline(path).records == records


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"format": 1', '"format": 2', "is in format 2"),
        ('"score":50', '"score":500', f"{A1}/2 is scored with a score of 500"),
        ('"score":50', '"score":null', "score of None"),
        ('"score":50', '"score":NaN', "score of nan"),
        ('"mos":4.1235', '"mos":NaN', "not a possible number: mos is nan"),
        (f'{{"dataset":"{A1}"', '{"dataset":"toy/z"', "does not list"),
        ('"samples": {', '<<<<<<< HEAD\n"samples": {', "not valid JSON"),
    ],
)
def test_a_damaged_file_is_refused_by_name(path, old, new, said):
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=said) as refusal:
        open_baseline(path)
    assert str(path) in str(refusal.value)


def test_only_a_complete_run_is_written(tmp_path):
    path = tmp_path / "base.json"
    with pytest.raises(InputError, match="is shard 1 of 2"):
        write_baseline(make_run({A1: [50]}, selection=Selection(shard=(1, 2))), path)
    broken = make_run({A1: [50, "unscored", "failed"]})
    with pytest.raises(InputError, match="--allow-lost=2"):
        write_baseline(broken, path, allow_lost=1)
    assert not path.exists()
    write_baseline(broken, path, allow_lost=2)
    assert judge(open_baseline(path), broken).verdict == "passed"


def test_a_file_that_is_no_baseline_is_never_overwritten(tmp_path):
    (path := tmp_path / "notes.json").write_text("{}")
    with pytest.raises(InputError, match="exists and is not a baseline"):
        write_baseline(make_run({A1: [50]}), path)
    assert path.read_text() == "{}"
