"""Options, selection, and living beside a project's own pytest set-up."""

import pytest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.plugin import options
from pytest_spokenbench.session.settings import read_settings
from pytest_spokenbench.session.sources import from_arguments

OWNS_MODEL = """
    def pytest_addoption(parser):
        parser.addoption("--model")
        parser.addoption("--data")
"""


def collected(result):
    return [line.rpartition("[")[2].rstrip("]") for line in result.ok().output.splitlines() if "::" in line]


def test_with_no_model_named_nothing_is_imported_and_bench_is_skipped(project):
    project.write("conftest.py", OWNS_MODEL)
    project.write(
        "test_mine.py",
        """
        import sys

        def test_mine(request):
            assert request.config.getoption("--model") == "resnet"
            ours = {name.partition(".")[2] for name in sys.modules if name.startswith("pytest_spokenbench.")}
            assert {name for name in ours if not name.startswith("bench")} == {
                "core", "core.errors", "models", "models.contract", "plugin", "plugin.options", "session",
                "session.options",
            }
            assert not {"numpy", "torch", "msgspec"} & set(sys.modules)
        """,
    )
    result = project.pytest("--model=resnet", "-rs", "--strict-markers").ok()
    assert "1 passed" in result.output
    assert "no model is named" in result.output
    assert not (project.path / "runs").exists()


def test_a_project_that_owns_an_option_selects_ours_by_its_prefix(project):
    project.counting_dataset(2)
    project.counting_model()
    project.write("conftest.py", OWNS_MODEL)
    lost = project.run("--spokenbench-model=counter", "--data=data").ok(pytest.ExitCode.USAGE_ERROR)
    assert "--data belongs to this project" in lost.output
    result = project.run("--spokenbench-model=counter", "--model=resnet", "--spokenbench-data=data", "-n", "2").ok()
    assert len(result.records) == 2


def test_a_gate_with_no_model_is_an_error(project):
    assert "needs a model" in project.pytest("bench", "--spokenbench-baseline=old").ok(4).output


def test_a_replaced_fixture_stops_the_built_in_tests(project):
    project.write("conftest.py", "import pytest\n\n@pytest.fixture\ndef model():\n    raise SystemError('loaded')")
    result = project.run("--model=parrot", "-n", "2").ok(pytest.ExitCode.USAGE_ERROR)
    assert result.output.count("`model` fixture, which a conftest") == 1


def test_the_model_may_be_wrapped_and_a_late_request_is_an_error_and_not_a_hang(project):
    project.counting_dataset(1)
    project.counting_model()
    ask = ".respond('data/MLC/audio/1.wav').text == 'It is 1.'"
    project.write(
        "test_wrapped.py",
        f"import pytest\n@pytest.fixture\ndef model(model): return model\ndef test_it(model): assert model{ask}",
    )
    project.write("test_late.py", f"def test_it(request): assert request.getfixturevalue('model'){ask}")
    assert "1 passed" in project.run("--model=counter", path="test_wrapped.py", timeout=120).ok().output
    assert "among its arguments" in project.run("--model=counter", path="test_late.py", timeout=120).ok(2).output


def test_an_own_test_that_matches_no_sample_does_not_vanish(project):
    source = "import pytest\n@pytest.mark.samples('uro', {})\ndef test_it(sample): assert sample.references"
    outputs = []
    for facet, code in (("dataset='MLC'", 0), ("language='fr'", 0), ("lang='en'", 4)):
        project.write("test_mine.py", source.format(facet))
        outputs.append(project.pytest("test_mine.py", "--model=parrot").ok(code).output)
    for output, expected in zip(outputs, ("4 passed", "1 skipped", "has no 'lang' here"), strict=True):
        assert expected in output


def test_limit_takes_the_same_samples_whatever_the_hash_seed_and_order(project):
    manifest = project.counting_dataset(30) / "test.jsonl"
    args = ("bench", "--model=parrot", "--data=data", "--limit=5", "--collect-only", "-q")
    first = collected(project.pytest(*args, env={"PYTHONHASHSEED": "1"}))
    assert collected(project.pytest(*args, env={"PYTHONHASHSEED": "2"})) == first
    manifest.write_text("".join(reversed(manifest.read_text().splitlines(keepends=True))))
    assert sorted(collected(project.pytest(*args))) == sorted(first)
    assert len(first) == 5


def test_markers_and_dataset_patterns_select_from_the_starter_set(project):
    args = ("bench", "--model=parrot", "--collect-only", "-q", "--strict-markers")
    by_marker = collected(project.pytest(*args, "-m", "uro and basic and zh and reasoning"))
    assert {name.split("/")[1] for name in by_marker} == {"SQuAD-zh", "OpenbookQA-zh", "APE-zh", "MLC-zh"}
    assert collected(project.pytest(*args, "--datasets=uro/basic/zh/reasoning")) == by_marker
    assert "Did you mean uro/Repeat" in project.pytest(*args, "--datasets=Repeet").ok(4).output


def test_an_empty_shard_still_leaves_a_run(project):
    project.counting_dataset(1)
    project.counting_model()
    runs = [project.run("--model=counter", "--data=data", f"--shard={index}/2").ok() for index in (1, 2)]
    assert sorted(len(run.records) for run in runs) == [0, 1]


@pytest.fixture(params=["pytest", "command"])
def settings(request, pytester):
    """The settings of these arguments, as pytest gathers them and as `spokenbench doctor` does."""

    def gather(args):
        if request.param == "pytest":
            return options.gather(pytester.parseconfig("--model=parrot", *args))
        return from_arguments(["--model=parrot", *args])

    return lambda *args: read_settings(gather(args))


def test_settings_can_live_in_pyproject_and_the_command_line_wins(pytester, settings, monkeypatch):
    pytester.makepyprojecttoml(
        """
        [tool.pytest.ini_options]
        spokenbench_limit = 7
        spokenbench_seed = 3
        spokenbench_data = ["corpus"]
        spokenbench_max_drop = ["1", "uro/basic=3"]
        spokenbench_model_option = ["voice = low", "speed=1"]
        """
    )
    monkeypatch.chdir(pytester.mkdir("deeper"))
    read = settings("--seed=0", "--max-drop=4", "--baseline=b", "--model-option=speed=2")
    assert (read.selection.limit, read.model.seed, read.data) == (7, 0, (str(pytester.path / "corpus"),))
    assert (read.thresholds.by_metric, read.thresholds.by_key) == ({"": 4}, {"uro/basic": 3})
    assert read.model.options == {"voice": "low", "speed": "2"}


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--limit=0", "at least 1"),
        ("--votes=0", "at least 1"),
        ("--judge-concurrency=0", "at least 1"),
        ("--limit=ten", "whole number"),
        ("--shard=0/4", "from 1 to N"),
        ("--shard=slurm", "job array"),
        ("--baseline=", "unset variable"),
        ("--preset=fast", "quick or paper"),
        ("--model-option=temperature", "KEY=VALUE"),
        ("--timeout-per-reply=nan", "seconds above 0"),
        ("--devices=first", "not a GPU"),
        ("--model-python=/no/such/env", "no Python"),
    ],
)
def test_a_bad_value_is_named(settings, monkeypatch, argument, message):
    monkeypatch.delenv("SLURM_ARRAY_TASK_ID", raising=False)
    with pytest.raises(InputError, match=message):
        settings(argument)


@pytest.mark.parametrize(
    ("task", "first", "last", "step", "shard"), [(0, 0, 3, 1, 1), (4, 1, 4, 1, 4), (4, 0, 6, 2, 3)]
)
def test_slurm_arrays_may_start_anywhere(settings, monkeypatch, task, first, last, step, shard):
    for name, value in {"ID": task, "MIN": first, "MAX": last, "STEP": step, "COUNT": 4}.items():
        monkeypatch.setenv(f"SLURM_ARRAY_TASK_{name}", str(value))
    assert settings("--shard=slurm").selection.shard == (shard, 4)
