"""A baseline that an earlier version of our scorers measured."""

import json
import re
import shlex
import shutil

import pytest

from pytest_spokenbench.core.signatures import Difference
from tests.support.project import CHEAP, STARTER

DATA = ("--model=counter", "--data=data")


@pytest.mark.parametrize(
    ("before", "after", "is_upgrade"),
    [
        ("en/1", "en/2", True),
        ("openai/whisper-small@973afd2", "openai/whisper-small@973afd2+decoding/2", True),
        ("distill-mos@0.9.1+speech/2", "distill-mos@0.9.1+speech/3", True),
        ("local/1+MiniLM@1", "local/2+SmolLM2@2", True),
        ("en/1; zh/1", "en/2", True),
        ("qa@06b35a5f", "qa@8f2188b0", True),
        ("qa@06b35a5f", "open@9a79ace7", False),
        ("en/1", "zh/2", False),
        ("openai/whisper-small@973afd2", "openai/whisper-tiny@169d4a4+decoding/2", False),
        ("openai/whisper-small@973afd2", "openai/whisper-small@1111111+decoding/2", False),
        ("local/2+SmolLM2@2", "local/2+Qwen@3", False),
        ("local/1+MiniLM@1", "openai:gpt-4o", False),
        ("openai:org/1", "openai:org/2", False),
        ("distill-mos@0.9.1", "none", False),
        ("qa@11111111", "qa@22222222", False),
    ],
)
def test_only_our_own_versions_make_an_upgrade(before, after, is_upgrade):
    assert Difference("part", before, after).is_upgrade is is_upgrade
    assert Difference("part", after, before).is_upgrade is is_upgrade
    if is_upgrade:
        assert (Difference("", before, after).is_downgrade, Difference("", after, before).is_downgrade) == (False, True)


def made_earlier(folder, score):
    """Makes the run look as if an earlier normaliser had measured it, and given every sample this score."""
    manifest = folder / "run.json"
    manifest.write_text(re.sub(r'"en/\d+"', '"en/0"', manifest.read_text()))
    records = [json.loads(line) | {"score": score} for line in (folder / "samples.jsonl").read_text().splitlines()]
    (folder / "samples.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def old(project):
    """The right answers, stored with a score of 10."""
    project.counting_dataset(12)
    project.counting_model(before="row += 100 * bool(os.environ.get('WORSE'))")
    folder = project.run(*DATA, out="runs/old").ok().folder
    made_earlier(folder, 10)
    return folder


def test_pytest_scores_the_stored_replies_again(project, old):
    stored = contents(old)
    worse = project.run(*DATA, f"--baseline={old}", "-v", "-n2", env={"WORSE": "1"}).ok(1)
    assert "replies to 12 samples were scored again" in worse.output
    assert re.search(r"uro/MLC +100.0 +0.0 .* failed", worse.output)
    assert contents(old) == stored


@pytest.mark.parametrize("as_file", [False, True])
def test_the_commands_in_the_message_mend_it(project, old, as_file):
    baseline = "base.json" if as_file else "runs/old"
    if as_file:
        project.spokenbench("baseline", old, "--out=base.json").ok()
    project.run(*DATA, out="runs/new").ok()
    thresholds = ["--max-drop=1.5", "--max-drop=uro/MLC=3.0", "--min-score=uro/MLC=50.0", "--strict-gate"]
    refusal = project.spokenbench("compare", baseline, "runs/new", *thresholds).ok(1).output
    commands = [shlex.split(line) for line in re.findall(r"^  \$ (.*)", refusal, re.MULTILINE)]
    assert (len(commands), commands[-1][4:]) == (2 + as_file, thresholds)
    for program, *arguments in commands:
        output = getattr(project, program)(*arguments).ok().output
    assert "Gate passed" in output
    assert project.spokenbench("compare", old, old).ok()


def test_a_new_run_under_the_baselines_name_is_not_taken_for_it(project, old):
    project.spokenbench("baseline", old, "--out=base.json").ok()
    shutil.rmtree(old)
    output = project.run(*DATA, "--baseline=base.json", out="runs/old", env={"WORSE": "1"}).ok(4).output
    assert set(re.findall(r"replay:(\S+)", output)) == {"BASELINE_RUN"}


@pytest.mark.models
@pytest.mark.slow
def test_speech_is_measured_again_and_lost_audio_is_named(project):
    options = ("--model=parrot", f"--data={STARTER / 'uro'}", "--datasets=Repeat", "--limit=2", *CHEAP)
    first = project.run(*options).ok()
    made_earlier(first.folder, 1)
    assert "Gate passed" in project.run(*options, f"--baseline={first.folder}", "--strict-gate").ok().output
    next((first.folder / "audio").rglob("*.wav")).unlink()
    output = project.run(*options, f"--baseline={first.folder}").ok(1).output
    assert re.search(r"could not be scored again. uro/Repeat/\d.*cannot be read", " ".join(output.split()))


def test_a_file_from_before_an_upgrade_is_refused_at_once_with_the_commands_that_mend_it(project, old):
    project.spokenbench("baseline", old, "--out=base.json").ok()
    asked = len(project.calls)
    refusal = project.run(*DATA, "--baseline=base.json", out="runs/new").ok(4).output
    assert project.calls[asked:] == ["load"]
    for program, *arguments in map(shlex.split, re.findall(r"^  \$ (.*)", refusal, re.MULTILINE)):
        getattr(project, program)(*arguments).ok()
    assert "Gate passed" in project.run(*DATA, "--baseline=base.json", out="runs/new").ok().output
