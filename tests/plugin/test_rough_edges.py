"""Runs in awkward surroundings: escape codes, an impatient user, an ASCII locale and a read-only cache."""

import os
import signal
import subprocess

import pytest

from tests.support.processes import wait_until, wait_until_none_left
from tests.support.project import CHEAP

RUN = ("--model=counter", "--data=data")
CODES = r"'\x1b[31mred\x1b[0m \x1b]0;title\x07 \x9b2J'"
SHOWN = r"red \x1b]0;title\x07 \x9b2J"


def has_codes(text):
    return any(code in text for code in "\x1b\x07\x9b")


def test_escape_codes_that_a_model_raises_prints_or_writes_are_shown_as_text(project):
    project.counting_dataset(2)
    project.counting_model(
        f"print('printed', {CODES})\nif row == 1: raise ValueError({CODES})\nreturn Reply(text={CODES})"
    )
    project.write(
        "bench/test_mine.py",
        """
        def test_mine(model):
            reply = model.respond("../data/MLC/audio/2.wav")
            assert "two" in reply.transcript
        """,
    )
    result = project.run(*RUN, "-rA", "-v", "--junitxml=junit.xml").ok(1)
    assert f"the model raised ValueError: {SHOWN}" in result.output
    assert f"printed {SHOWN}" in result.output
    assert not has_codes(result.output + (project.path / "junit.xml").read_text())
    project.spokenbench("report", result.folder, "--out=report").ok()
    tables = [path for path in (project.path / "report").iterdir() if path.suffix in (".csv", ".md", ".tex")]
    assert "samples.csv" in [path.name for path in tables]
    assert not any(has_codes(path.read_text()) for path in tables)


def test_escape_codes_in_a_failure_to_load_are_shown_as_text(project):
    project.counting_dataset(1)
    project.counting_model(load=f"print({CODES}); raise ValueError({CODES})")
    output = project.run(*RUN).ok(4).output
    assert f"ValueError: {SHOWN}" in output
    assert not has_codes(output)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_ctrl_c_again_and_again_is_a_clean_exit(project, workers):
    project.counting_dataset(3)
    project.counting_model("if row == 2: time.sleep(600)")
    project.write(
        "conftest.py",
        """
        import pathlib, time

        def pytest_sessionfinish():
            pathlib.Path("finishing").touch()
            time.sleep(600)

        def pytest_unconfigure():
            pathlib.Path("leaving").touch()
            time.sleep(0.5)
        """,
    )
    command, folder = project.command(*RUN, "-n", workers)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # A shell starts a background job, such as a CI script, with SIGINT ignored.
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, cwd=project.path, env=project.env, start_new_session=True, **pipes) as process:
        try:
            for stage in (lambda: "2" in project.calls, *((project.path / n).exists for n in ("finishing", "leaving"))):
                wait_until(stage)
                os.killpg(process.pid, signal.SIGINT)
            output = process.communicate(timeout=60)[0]
        finally:
            process.kill()
    assert process.returncode == 2, output
    assert "Traceback" not in output
    assert "--resume" in output
    assert (folder / "run.json").exists()
    wait_until_none_left(project)


def test_chinese_names_work_in_the_c_locale_and_are_refused_where_utf8_is_switched_off(project):
    folder = project.dataset([{"target_text": 1, "source_wav": "audio/问题.wav"}], root="数据")
    (folder / "audio/1.wav").rename(folder / "audio/问题.wav")
    project.counting_model()
    ascii_only = {"LC_ALL": "C"}
    refused = project.run("--model=counter", "--data=数据", env=ascii_only | {"PYTHONUTF8": "0"}).ok(4)
    assert "is not text in this locale. Set PYTHONUTF8=1." in refused.output
    result = project.run("--model=counter", "--data=数据", "-n1", out="结果", env=ascii_only).ok()
    assert result.scores == {"uro/MLC/1": 100}
    assert result.manifest["name"] == "结果"
    assert "into 合并" in project.spokenbench("merge", "结果", "--out=合并", env=ascii_only).ok().output


def test_a_name_that_is_not_text_is_a_plain_error(project):
    project.counting_model()
    output = project.run("--model=counter", out=os.fsdecode("结果".encode("gbk"))).ok(4).output
    assert "is not text in this locale. Rename it in UTF-8." in output


@pytest.mark.models
def test_a_cache_that_cannot_be_written_is_a_plain_message(project):
    """A file stands where the folder should be, since permissions do not stop root."""
    project.counting_dataset(1)
    blocked = {"SPOKENBENCH_CACHE": str(project.write("blocked", ""))}
    output = project.run("--model=parrot", "--data=data", *CHEAP, env=blocked).ok(2).output
    assert "cannot be written (Not a directory). Free space, or move SPOKENBENCH_CACHE." in output
    assert "Traceback" not in output
