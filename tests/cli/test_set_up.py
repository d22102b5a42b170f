"""`doctor` and `download models`, and what a run records so that it can be repeated."""

import shutil
from importlib.metadata import version

import pytest

from pytest_spokenbench.core.records import ModelInfo
from pytest_spokenbench.engine.provenance import storable_command
from tests.support.project import LENIENT, SCRIPTED, STARTER

OPTIONS = (
    "--model=parrot",
    f"--data={STARTER / 'uro'}",
    "--datasets=Repeat,MLC,uro/AlpacaEval",
    "--asr=openai/whisper-tiny",
)


@pytest.mark.models
def test_after_download_models_an_offline_run_works(project, tmp_path):
    empty = {"HF_HUB_CACHE": str(tmp_path / "hub"), "SPOKENBENCH_CACHE": str(tmp_path / "ours")}
    offline = empty | {"HF_HUB_OFFLINE": "1"}
    for refusal in (project.run(*OPTIONS, env=offline).ok(4), project.spokenbench("doctor", *OPTIONS, env=empty).ok(1)):
        assert all(name in refusal.output for name in ("whisper-tiny", "MiniLM", "spokenbench download models"))
    project.spokenbench("download", "models", *OPTIONS[1:], env=empty).ok()
    assert "All is ready" in project.spokenbench("doctor", *OPTIONS, env=offline).ok().output
    assert set(project.run(*OPTIONS, "--limit=1", env=offline).ok().statuses.values()) == {"scored"}
    shutil.rmtree(tmp_path / "hub")


def test_doctor_names_each_problem_with_its_fix_and_loads_no_model(project):
    project.dataset([{"target_text": "seven"}], "Repeat")
    project.counting_model()
    project.write("broken.py", "import no_such_library")
    project.write("file", "")
    project.write("mine.py", "import pytest_spokenbench as sb\nclass Deaf(sb.Transcriber):\n  transcribe = print")
    common = ("--data=data", "--mos=none", "--asr=mine:Deaf")
    project.spokenbench("doctor", "--model=counter", *common).ok()
    assert project.calls == []
    options = ("--model=broken", "--out=file/run", "--measure-device=3")
    output = project.spokenbench("doctor", *options, *common, env={"CUDA_VISIBLE_DEVICES": ""}).ok(1).output
    assert all(words in output for words in ("no_such_library", "Change --out", "nvidia-smi"))


def test_doctor_refuses_what_the_run_would_refuse_and_always_with_1(project):
    project.counting_dataset(1)
    common = ("doctor", "--data=data", *SCRIPTED, LENIENT)
    output = project.spokenbench(*common, "--model=replay:gone", "--baseline=lost.json", "--out=data").ok(1).output
    assert all(words in output for words in ("gone: there is no such", "lost.json", "already in use", "3 problems"))
    assert "'MLD' matches no dataset" in project.spokenbench(*common, "--datasets=MLC,MLD").ok(1).output
    assert "--no-such-option" in project.spokenbench(*common, "--no-such-option").ok(1).output


@pytest.mark.models
def test_the_voice_of_a_written_suite_is_checked_and_downloaded(project, tmp_path):
    project.spokenbench("init").ok()
    options, empty = ("--data=mysuite.yaml", LENIENT, *SCRIPTED), {"HF_HUB_CACHE": str(tmp_path / "hub")}
    output = project.spokenbench("doctor", *options, env=empty).ok(1).output
    assert "en_US-ljspeech-medium is not in the Hugging Face cache. Where there is a network" in output
    assert "The voices for en: ready" in project.spokenbench("download", "models", *options, env=empty).ok().output
    project.spokenbench("doctor", *options, env=empty).ok()


@pytest.mark.parametrize("command", [["doctor"], ["download", "models"]])
def test_a_command_runs_none_of_the_projects_test_code(project, command):
    project.counting_dataset(1)
    for conftest in ("conftest.py", "tests/conftest.py"):
        project.write(conftest, "import a_library_that_only_the_tests_need")
    assert "All is ready" in project.spokenbench(*command, "--data=data", *SCRIPTED, LENIENT).ok().output


def test_download_of_data_still_refuses_an_unknown_option(project):
    assert "--mimi" in project.spokenbench("download", "uro", "--mimi").ok(2).output


def test_a_run_records_its_command_and_libraries_without_keys_even_if_the_adapters_device_raises(project):
    project.counting_dataset(1)
    project.counting_model(load="Counter.device = property(lambda self: next(iter(())))")
    secret = ("--model-option", "pwd=made-up-9f8e7d6c", "--model-env=GITHUB_PAT=made-up-1a2b3c4d")
    manifest = project.run("--model=counter", "--data=data", "--model-option=temperature=0.7", *secret).ok().manifest
    assert {"bench", "--model=counter", "--data=data", "--model-option=temperature=0.7"} < set(manifest["command"])
    assert "made-up" not in str(manifest)
    assert manifest["libraries"]["ctranslate2"] == version("ctranslate2")
    assert "model" not in manifest["devices"]


@pytest.mark.parametrize(
    "words",
    [["-o", "spokenbench_model_env=A=hunter2"], ["-ospokenbench_model_env=A=hunter2"], ["--model", "x:hunter2"]],
)
def test_no_form_of_a_setting_is_stored_as_typed(words):
    command = storable_command([*words, "-q"], ModelInfo("x"))
    assert (len(command), command[-1], "hunter2" in str(command)) == (2, "-q", False)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("--api-key=hunter2 --hf-token hunter2 bench", "--api-key=[redacted] --hf-token [redacted] bench"),
        ("--env=DB_PASSWORD=hunter2 --env TOKEN=hunter2", "--env=DB_PASSWORD=[redacted] --env TOKEN=[redacted]"),
        ("-qo spokenbench_model_env=A=hunter2", "-q --override-ini=..."),
        ("--max-tokens 9 --use-token -k key --min-score=uro/MLC=5", None),
    ],
)
def test_a_key_in_an_option_of_the_project_is_not_stored_either(typed, stored):
    assert " ".join(storable_command(typed.split(), ModelInfo("x"))) == (stored or typed)
