"""`baseline`, `compare` and `merge`, as a user types them."""

import json
import sys
from pathlib import Path

import pytest

from pytest_spokenbench.cli import main
from pytest_spokenbench.core.settings import Selection
from tests.support.runs import DESELECTED, NEVER_RAN, write_run


@pytest.fixture
def spokenbench(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_run(Path("good"), {"uro/Repeat": [90] * 40, "uro/MLC": [60] * 40})
    write_run(Path("worse"), {"uro/Repeat": [80] * 40, "uro/MLC": [60] * 40})

    def run(line):
        monkeypatch.setattr(sys, "argv", ["spokenbench", *line.split()])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, "".join(capsys.readouterr())

    return run


def test_a_committed_baseline_gates_a_later_run(spokenbench):
    assert spokenbench("baseline good --out=base.json") == (0, "Wrote base.json: 80 samples of 2 datasets.\n")
    assert spokenbench("compare base.json good")[0] == 0
    code, said = spokenbench("compare base.json worse --markdown=out/gate.md")
    assert (code, said) == spokenbench("compare good worse")
    assert code == 1
    assert "uro/Repeat/1 90.0 to 80.0 points" in said
    assert "| `uro/basic/en` | 75.0 | 70.0 | −5.0 | 2 |" in Path("out/gate.md").read_text(encoding="utf-8")
    assert spokenbench("compare base.json worse --max-drop=10")[0] == 0
    assert spokenbench("compare base.json worse --max-drop=10 --min-score=uro/Repeat=81")[0] == 1


def test_a_dataset_gone_from_a_selected_group_is_missing(spokenbench):
    spokenbench("baseline good --out=base.json")
    write_run(Path("less"), {"uro/Repeat": [90] * 40}, selection=Selection(datasets=("uro/basic/en",)))
    code, said = spokenbench("compare base.json less")
    assert code == 1
    assert "40 samples lost (40 missing)" in said


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[tool.pytest.ini_options]\nspokenbench_max_drop = ["10", "uro/MLC=1"]'),
        ("pyproject.toml", '[tool.pytest]\nspokenbench_max_drop = ["10"]\nspokenbench_allow_lost = "2"'),
        ("pytest.toml", '[pytest]\nspokenbench_max_drop = ["10"]\nspokenbench_strict_gate = false'),
        ("pytest.ini", "[pytest]\nspokenbench_max_drop =\n  10\n  uro/MLC=1"),
        ("pytest.ini", "[pytest]\naddopts = -q -m 'not zh' --max-drop 10 --maxfail=1\nspokenbench_max_drop = 1"),
        ("setup.cfg", "[tool:pytest]\nspokenbench_max_drop = 10"),
    ],
)
def test_compare_reads_pytests_settings_and_flags_win(spokenbench, name, text):
    Path(name).write_text(text)
    code, said = spokenbench("compare good worse")
    assert (code, said.splitlines()[0]) == (0, f"Thresholds from {Path(name).resolve()}")
    assert spokenbench("compare good worse --max-drop=2")[0] == 1


def test_compare_holds_a_floor_that_pytest_gets_from_addopts(spokenbench):
    Path("pyproject.toml").write_text('[tool.pytest]\naddopts = ["--spokenbench-min-score=uro/MLC=61"]')
    code, said = spokenbench("compare good good")
    assert code == 1
    assert "below the floor of 61" in said


def test_a_tilde_after_an_equals_sign_is_the_home_folder(spokenbench, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for line in ("merge good --out=~/run", "baseline ~/run --out=~/b.json", "compare ~/b.json ~/run --markdown=~/g.md"):
        assert spokenbench(line)[0] == 0
    assert {path.name for path in Path("home").iterdir()} == {"run", "b.json", "g.md"}


def test_failing_in_both_runs_is_nothing_in_common(spokenbench):
    write_run(Path("broken"), {"uro/Repeat": ["failed"] * 2})
    write_run(Path("half"), {"uro/Repeat": ["failed", "failed", 90]})
    write_run(Path("chosen"), {"uro/Repeat": ["failed", "failed", DESELECTED]})
    code, said = spokenbench("compare broken broken")
    assert code == 2
    assert "cannot be a baseline" in said
    code, said = spokenbench("compare half chosen")
    assert code == 1
    assert "no scored sample that can be compared" in said


def test_runs_with_nothing_in_common_are_not_called_alike(spokenbench):
    write_run(Path("other"), {"uro/Repeat": [{"score": 90, "hash": "other"}]}, signature={"output": "text"})
    code, said = spokenbench("compare good other")
    assert code == 1
    assert "measured alike" not in said


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("compare none.json good", "there is no baseline here"),
        ("compare good/summary.json good", "Give its folder"),
        ("compare good none", "not a run folder"),
        ("compare good worse --max-drop=uro/basci=1", "Did you mean uro/basic?"),
        ("compare killed good", "1 of 2 samples never ran"),
        ("baseline killed --out=base.json", "1 of 2 samples never ran"),
        ("merge good worse --out=both", "would be doubled"),
    ],
)
def test_bad_input_is_one_clear_error(spokenbench, line, said):
    write_run(Path("killed"), {"uro/Repeat": [90, NEVER_RAN]})
    code, output = spokenbench(line)
    assert (code, output.count("\n")) == (2, 1)
    assert said in output


def test_merged_shards_have_the_whole_runs_summary_and_pass_its_gate(spokenbench):
    for index in (1, 2):
        scores = {key: [score, DESELECTED] * 20 for key, score in (("uro/Repeat", 90), ("uro/MLC", 60))}
        share = {key: samples if index == 1 else samples[::-1] for key, samples in scores.items()}
        write_run(Path(f"part{index}"), share, selection=Selection(shard=(index, 2)))
    assert spokenbench("merge part1 --out=whole")[0] == 2
    assert spokenbench("merge part1 part2 --out=whole --name=good") == (0, "Merged 2 runs into whole: 80 samples.\n")
    assert json.loads(Path("whole/summary.json").read_text()) == json.loads(Path("good/summary.json").read_text())
    assert spokenbench("compare good whole --strict-gate")[0] == 0
