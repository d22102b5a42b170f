import os
import signal
import subprocess

import pytest

from tests.support.processes import wait_until, wait_until_none_left
from tests.support.project import SIDE_BY_SIDE

RUN = ("--model=counter", "--data=data")


def test_a_killed_run_resumes_to_the_scores_of_an_unbroken_one(project):
    project.counting_dataset(20)
    project.counting_model(
        "while row > 10 and os.path.exists('hold'): time.sleep(0.05)\nif random.random() < 0.5: row += 100",
        load="import subprocess; subprocess.Popen(['sleep', '600'])",
    )
    unbroken = project.run(*RUN).ok()
    (project.path / "hold").touch()
    command, folder = project.command(*RUN, "-n", "4", "--maxschedchunk=1", *SIDE_BY_SIDE, out="killed")
    run = subprocess.Popen(
        command, cwd=project.path, env=project.env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    lines = folder / "samples.jsonl"
    wait_until(lambda: lines.exists() and len(lines.read_bytes().splitlines()) >= 8)
    assert "another run is writing" in project.run(*RUN, "--resume", out="killed").ok(4).output
    os.kill(run.pid, signal.SIGKILL)
    run.wait()
    wait_until_none_left(project)
    lines.write_bytes(lines.read_bytes()[:-40])
    (project.path / "hold").unlink()
    (project.path / "calls.txt").unlink()

    resumed = project.run(*RUN, "--resume", "-n", "2", out="killed").ok()

    assert sorted(int(row) for row in project.calls if row != "load") == list(range(11, 21))
    assert "20 passed" in resumed.output
    assert resumed.scores == unbroken.scores
    assert len(lines.read_text().splitlines()) == 20
    assert resumed.summary["aggregates"]["uro/overall"] == unbroken.summary["aggregates"]["uro/overall"]


def test_failed_samples_stand_and_unscored_ones_are_retried(project):
    folder = project.counting_dataset(4)
    project.counting_model("assert row != 1 or os.path.exists('mended')")
    (folder / "audio/2.wav").rename(folder / "away.wav")
    project.run(*RUN, out="run").ok(1)
    (folder / "away.wav").rename(folder / "audio/2.wav")
    (project.path / "mended").touch()
    (project.path / "calls.txt").unlink()

    assert list(project.run(*RUN, "--resume", out="run").ok(1).scores.values()) == [0, 100, 100, 100]
    assert project.calls == ["load", "2"]

    narrowed = project.run(*RUN, "--resume", "-k", "MLC/3", out="run").ok()
    assert narrowed.summary["datasets"]["uro/MLC"]["score"] == 75, "a narrower selection loses nothing"
    assert project.calls == ["load", "2"], "a finished run does not load the model"


def test_other_data_is_refused_but_a_broken_row_may_be_removed(project):
    folder = project.counting_dataset(3)
    (folder / "audio/3.wav").unlink()
    project.counting_model()
    project.run(*RUN, out="run").ok(1)
    assert (
        "uro/MLC is not in the data, or is another edition" in project.run(RUN[0], "--resume", out="run").ok(4).output
    )
    project.dataset([{"target_text": 1}, {"target_text": 22}])
    assert "uro/MLC/2 is gone from the data, or has another" in project.run(*RUN, "--resume", out="run").ok(4).output
    project.counting_dataset(2)
    figure = project.run(*RUN, "--resume", out="run").ok().summary["datasets"]["uro/MLC"]
    assert (figure["scored"], figure["unscored"]) == (2, 0)


def test_a_skip_by_the_project_is_looked_at_again(project):
    project.counting_dataset(2)
    project.counting_model()
    conftest = project.write("conftest.py", "import pytest\ndef pytest_runtest_setup(): pytest.skip('no GPU')")
    assert set(project.run(*RUN, out="run").ok(1).statuses.values()) == {"skipped"}
    conftest.unlink()
    assert set(project.run(*RUN, "--resume", out="run").ok().scores.values()) == {100}


def test_resume_refuses_another_model_and_a_used_folder_is_never_overwritten(project):
    project.counting_dataset(2)
    project.counting_model()
    weights = project.write("checkpoint/weights.bin", "good")
    same = (*RUN, "--checkpoint=checkpoint")
    stored = (project.run(*same, out="run").ok().folder / "samples.jsonl").read_bytes()

    def refusal(*args):
        return project.run(*same, *args, out="run").ok(pytest.ExitCode.USAGE_ERROR).output

    assert "already in use" in refusal()
    assert "its options changed" in refusal("--resume", "--model-option=top_k=1")
    assert "its --model-env changed" in refusal("--resume", "--model-env=PYTHONPATH=other")
    assert "signature of uro/MLC changed: its judge" in _with_other_judge(project, lambda: refusal("--resume"))
    before = weights.stat()
    weights.write_text("evil")
    os.utime(weights, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "its checkpoint changed" in refusal("--resume")
    weights.write_text("good")
    project.counting_model("row += 1")
    assert "its adapter changed" in refusal("--resume")
    assert (project.path / "run/samples.jsonl").read_bytes() == stored


def test_a_worse_checkpoint_under_the_old_name_never_gets_the_old_score(project):
    project.counting_dataset(12)
    project.counting_model("row += ERROR", load="global ERROR; ERROR = int(open(checkpoint).read())")
    project.write("weights.txt", "0")
    project.run(*RUN, "--checkpoint=weights.txt", out="good").ok()
    project.write("weights.txt", "100")
    worse = project.run(*RUN, "--checkpoint=weights.txt", "--baseline=good").ok(1)
    assert set(worse.scores.values()) == {0}
    assert "Gate failed" in worse.output


def test_without_out_each_run_gets_a_folder_and_resume_takes_the_latest(project):
    project.counting_dataset(2)
    project.counting_model()
    assert "has no run of this model" in project.pytest("bench", *RUN, "--resume").ok(4).output
    project.pytest("bench", *RUN, "--limit=1").ok()
    project.pytest("bench", *RUN, "--limit=1").ok()
    project.pytest("bench", *RUN, "--resume").ok()
    runs = sorted((project.path / "runs").iterdir())
    assert [len((run / "samples.jsonl").read_text().splitlines()) for run in runs] == [1, 2]


def _with_other_judge(project, attempt):
    manifest = project.path / "run/run.json"
    written = manifest.read_text()
    manifest.write_text(written.replace('"judge": "local', '"judge": "other'))
    try:
        return attempt()
    finally:
        manifest.write_text(written)


def test_changed_weights_and_modules_stop_a_resume_and_a_merge(project):
    project.counting_dataset(4)
    project.counting_model(
        "import helper; open('prompt.txt').read()", load="open(options['notes'], 'a').write('loaded')"
    )
    same = (*RUN, "--model-option=weights=w.txt", "--model-option=notes=notes.txt", "--model-option=root=.")
    first = (*same, "--shard=1/2")
    for name in ("w.txt", "helper.py", "prompt.txt"):
        project.write(name, "1")
    project.run(*first, out="one").ok()
    for name in ("w.txt", "helper.py", "prompt.txt"):
        project.write(name, "2")
        assert f"since {name} (from" in project.run(*first, "--resume", out="one").ok(4).output
        project.write(name, "1")

    project.path = project.path.rename(project.path.with_name(f"{project.path.name}-moved"))
    assert "--model-option=notes" not in project.run(*first, "--resume", out="one").ok().manifest["model"]["files"]
    assert project.calls.count("load") == 1

    project.write("helper.py", "2")
    project.run(*same, "--shard=2/2", out="two").ok()
    assert "helper.py (from imports) differs" in project.spokenbench("merge", "one", "two", "--out=both").ok(2).output
