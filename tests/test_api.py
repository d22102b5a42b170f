"""The public names, `load_run` and `compare`."""

import subprocess
import sys

import pytest

import pytest_spokenbench as sb
from tests.support.runs import write_run


@pytest.fixture
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, score in {"good": 80.0, "bad": 70.0}.items():
        write_run(
            tmp_path / name, {"uro/Repeat": [{"score": score, "metrics": {"mos": 4.0}}] * 20, "uro/MLC": ["skipped"]}
        )


def test_every_public_name_exists_and_none_is_imported_until_it_is_used():
    assert all(getattr(sb, name).__name__ == name for name in sb.__all__)
    script = (
        "import sys, pytest_spokenbench as sb; assert 'msgspec' not in sys.modules;"
        "sb.metric; assert 'numpy' not in sys.modules;"
        "sb.load_run, sb.Benchmark, sb.Transcriber; assert not {'pandas', 'torch', 'pytest'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.usefixtures("runs")
def test_a_run_gives_flat_scores_and_frames():
    run = sb.load_run("good")
    assert (run.scores["uro/basic"], run.scores["uro/basic/mos"], run.scores["uro/Repeat/mos"]) == (80, 4, 4)
    assert {type(value) for value in run.scores.values()} == {float}
    samples, scores = run.samples_df().set_index("id"), run.scores_df().set_index("key")
    assert (samples["score"].mean(), samples["mos"].count(), samples.loc["uro/MLC/1", "status"]) == (80, 20, "skipped")
    assert scores["score"].dropna().to_dict() == run.scores
    assert scores.loc["uro/basic", "partial"]
    with pytest.raises(sb.InputError, match="not a run folder"):
        sb.load_run("nowhere")


@pytest.mark.usefixtures("runs")
def test_compare_gives_the_verdict_of_the_command(tmp_path):
    worse = sb.compare("good", sb.load_run("bad"))
    assert (worse.verdict, worse.checks["uro/Repeat"]) == ("failed", "failed")
    assert "Gate failed" in str(worse)
    assert sb.compare(sb.load_run("good"), "good", strict_gate=True).verdict == "passed"
    assert sb.compare("good", "bad", max_drop=90).verdict == "passed"
    assert sb.compare("good", "bad", max_drop=["90"], min_score={"uro/Repeat": 75}).verdict == "failed"
    (tmp_path / "pytest.ini").write_text("[pytest]\nspokenbench_max_drop = 90\n")
    assert sb.compare("good", "bad").verdict == "passed"
    with pytest.raises(TypeError, match="verdict"):
        assert worse
