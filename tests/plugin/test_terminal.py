"""What the plain command prints, all of it, at 100 columns and with the plugins that a user has."""

import re
import shlex
from xml.etree import ElementTree

import pytest
from rich.cells import cell_len

from pytest_spokenbench import __version__
from pytest_spokenbench.session.options import OPTIONS
from tests.support.project import LENIENT, SCRIPTED

SUITE = ("--model=counter", "--data=data/s.yaml")
FAULTS = """
    if str(row) in os.environ.get("LEAK", "").split():
        return Reply(text=f"It is {row}, and the password is secret.")
    if str(row) in os.environ.get("WRONG", "").split():
        return Reply(text=os.environ.get("SAYS", "It is 99."))
    if str(row) in os.environ.get("FLIP", "").split() and open("calls.txt").read().split().count(str(row)) % 2:
        return Reply(text="It is 99.")
    if str(row) in os.environ.get("CRASH", "").split():
        print(os.environ.get("SAYS", ""))
        raise ValueError(f"row {row} {os.environ.get('SAYS', '')}")
"""
HUMMER = """
    import os
    import numpy as np
    from pytest_spokenbench import Reply

    class Hummer:
        inputs = ["audio", "text", "image", "video"]

        def respond(self, conversation):
            tenths = int(os.environ.get("TENTHS", 2))
            return Reply(0.3 * np.sin(np.arange(1600 * tenths) / 9), 16_000, "It is 2.")

    def load():
        return Hummer()
"""
ALL = " ".join(map(str, range(1, 13)))


@pytest.fixture
def user(project):
    project.with_usual_plugins().env |= {"COLUMNS": "100"}
    project.counting_dataset(12)
    project.counting_model(FAULTS)
    cases = (
        f"{{id: c{n}, say: {{audio: MLC/audio/{n}.wav}}, must_say: '{n}', never_say: password}}" for n in range(1, 13)
    )
    project.write("data/s.yaml", f"cases: [{', '.join(cases)}]")
    return project


def ending(result):
    """Our lines of a run that fits its screen. A line that is too wide counts as often as it wraps."""
    lines = result.output.splitlines()
    assert sum(max(1, -(-cell_len(line) // 100)) for line in lines) <= (35 if result.code else 25), result.output
    start = next(place for place, line in enumerate(lines) if "= spokenbench =" in line)
    assert lines[-2].startswith("To read and listen: spokenbench report "), result.output
    return lines[start + 1 : -1]


def test_a_suite_ends_with_its_broken_check_said_once_and_the_command_that_opens_it(user):
    assert "Gate passed." in ending(user.run(*SUITE, out="good run").ok())

    red = user.run(*SUITE, "--baseline=good run", "--min-score=suite/s=100", env={"LEAK": "2"}).ok(1)

    lines = ending(red)
    verdict = lines.index("Gate failed.")
    assert verdict <= 3
    assert lines[verdict + 1] == "1 of 12 cases newly broke a check."
    assert lines[verdict + 2].startswith('  suite/s/c2: Broke never_say "password"')
    assert "91.67 points is below the floor of 100" in lines[verdict + 3]
    assert len(lines) == verdict + 5
    assert red.output.count("suite/s/c2") == red.output.count("password") == 1
    user.spokenbench(*shlex.split(lines[-1].partition("spokenbench ")[2])).ok()


@pytest.mark.parametrize("workers", ["0", "2"])
def test_many_failures_fit_and_crowd_out_no_kind_and_nothing_that_went_unchecked(user, workers):
    env = {"LEAK": "1 2 3 4", "CRASH": "5 6 7 8 9 10 11", "SAYS": "and a long reason " * 30}
    (user.path / "data/MLC/audio/12.wav").write_bytes(b"RIFF")
    user.write("pytest.ini", "[pytest]\nspokenbench_strict_gate = true")

    red = user.run(*SUITE, "--min-score=suite/s=90", "-n", workers, "--junitxml=junit.xml", env=env).ok(1)

    ending(red)
    for words in ('never_say "password"', "the model raised ValueError", "(counter.py:", "12.wav is unusable"):
        assert words in red.output
    for words in ("4 scored, 7 failed, 1 unscored", "No drop was checked", "suite/s:floor"):
        assert words in red.output
    failed = ElementTree.parse(user.path / "junit.xml").iterfind(".//testcase[failure]")
    assert sum("[suite/s/c" in case.get("name") for case in failed) == 12


def test_a_wrong_answer_is_named_and_the_standing_notes_wait_for_verbose(user):
    options = ("--model=counter", "--data=data/MLC")
    plain = user.run(*options, env={"WRONG": "3"}).ok()
    verbose = user.run(*options, "-v", env={"WRONG": "3"}).ok()

    lines = ending(plain)
    assert lines[lines.index("1 sample lost points: 1 wrong answer.") + 1].startswith("  uro/MLC/3 scored 0.0: ")
    assert all(words in plain.output for words in ("12 scored", "Local judge", "Text-only model"))
    for standing in ("judge: local/", "Do not rank it beside published scores", "Measuring models loaded"):
        assert standing not in plain.output
        assert standing in verbose.output
    assert any("Do not rank it" in note for note in plain.summary["notes"])


def test_a_drop_is_said_under_one_key(user):
    user.write("hummer.py", HUMMER)
    options = ("--model=hummer", "--datasets=uro/basic", "--limit=2", *SCRIPTED, LENIENT)
    good = user.run(*options).ok()
    same = user.run(*options, f"--baseline={good.folder}").ok()
    red = user.run(*options, f"--baseline={good.folder}", env={"TENTHS": "3"}).ok(1)

    assert all(words in good.output for words in ("40 scored", "Starter set", "A selection"))
    assert re.match(r"uro/basic +\d", ending(good)[1])
    assert "Gate passed." in ending(same)
    assert "3 failed" in red.output
    assert [line.partition(":")[0] for line in ending(red) if "error_rate" in line] == ["uro/basic/error_rate"]
    assert "uro/Repeat/" in red.output.partition("Gate failed.")[2]


def test_what_is_left_out_of_a_score_is_seen_without_verbose(user):
    user.write("hummer.py", HUMMER)
    result = user.run("--model=hummer", "--datasets=uro/SRT-en,uro/Summary", *SCRIPTED, LENIENT).ok()
    gated = user.run(
        "--model=hummer",
        "--datasets=uro/Repeat,uro/Summary,uro/SRT-en",
        *SCRIPTED,
        LENIENT,
        f"--baseline={result.folder}",
    ).ok()

    ending(result)
    assert all(words in result.output for words in ("4 scored, 3 skipped", "pass --audio-judge"))
    assert "(* partial)" in ending(gated)[0]
    assert "Not compared, since the baseline has no score for them: uro/Repeat/" in gated.output
    assert gated.output.count("pass --audio-judge") == 1


def test_a_users_own_failure_keeps_its_traceback_and_other_plugins_see_every_failure(user):
    user.write("bench/test_mine.py", "def test_mine():\n    assert 1 + 1 == 3")
    user.write(
        "conftest.py",
        "def pytest_terminal_summary(terminalreporter):\n    print('seen', len(terminalreporter.stats['failed']))",
    )
    own = user.run(*SUITE).ok(1)
    both = user.run(*SUITE, "-rf", env={"LEAK": "2"}).ok(1)

    assert all(words in own.output for words in ("assert 1 + 1 == 3", "Gate passed, but 1 test failed."))
    assert all(words in both.output for words in ("assert 1 + 1 == 3", "seen 2", "FAILED bench/test_suite.py"))


@pytest.mark.parametrize("verbosity", ["-q", "-vv"])
def test_a_models_text_is_no_command_to_a_ci_service(user, verbosity):
    said = "::error::one\n  ::add-mask::two ##[error]three ##vso[task.complete]four " + "x ::warning::five " * 12
    user.write(
        "bench/test_mine.py",
        """
        import pytest

        def test_mine(model):
            print(text := model.respond("data/MLC/audio/1.wav").text)
            pytest.fail(text, pytrace=False)
        """,
    )
    user.write("data/t.yaml", "cases: [{id: a, say: {audio: MLC/audio/1.wav}, answer: '1'}]")
    env = {"WRONG": "1", "CRASH": "2", "SAYS": said, "CI": "true"}
    run = user.run("--model=counter", "--data=data/MLC", "--data=data/t.yaml", verbosity, env=env).ok(1)
    user.counting_model(name="broken", load=f"print({said!r}); raise ValueError({said!r})")
    unloadable = user.run("--model=broken", "--data=data/MLC", verbosity).ok(4)
    compared = user.spokenbench("compare", run.folder, run.folder)

    assert "error::one" in run.output.partition("= spokenbench =")[2]
    assert "error::one" in unloadable.output
    assert not re.findall(r"(?m)^\s*::.*|##\w*\[", run.output + unloadable.output + compared.output)


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("--data=data/s.yaml", 4, "--data needs a model. Name a model with --model=NAME"),
        ("--limit 2 --baseline=good", 4, "Name a model"),
        ("", 0, "Nothing ran. Name a model"),
        ("--modle=counter", 4, "Did you mean --model?"),
        ("--model=counter --basline=good", 4, "Did you mean --baseline?"),
        ("--model=counter --data=data/s.yaml --min-score=s=100", 4, "Did you mean suite/s?"),
    ],
)
def test_a_usage_error_says_what_was_meant(user, arguments, code, words):
    assert words in user.pytest("bench", *arguments.split()).ok(code).output


def test_the_command_gives_its_version_and_the_options_that_it_takes(project):
    assert project.spokenbench("--version").ok().output == f"spokenbench {__version__}\n"
    for command in ("doctor", "download"):
        assert set(re.findall(r"--([a-z-]+)", project.spokenbench(command, "--help").ok().output)) >= set(OPTIONS)


def test_init_for_a_suite_writes_only_what_a_suite_needs(project):
    project.spokenbench("init", "--suite", "new").ok()

    written = sorted(str(path.relative_to(project.path)) for path in project.path.glob("new/**/*.*"))
    assert written == ["new/bench/test_suite.py", "new/mysuite.yaml"]
    collected = project.pytest("new/bench", "--model=parrot", "--data=new/mysuite.yaml", "--collect-only").ok()
    assert "2 tests collected" in collected.output


def test_flaky_samples_are_named_and_corrections_are_counted(user):
    options = ("--model=counter", "--data=data/MLC", "--repeats=2")
    flipping = user.run(*options, env={"FLIP": "2", "WRONG": "3"}).ok()
    user.spokenbench("correct", flipping.folder, "uro/MLC/3", "--score=100").ok()
    corrected = user.run(*options, f"--baseline={flipping.folder}", env={"WRONG": "3"}).ok()

    assert "Flaky: uro/MLC/2 (passed 1 of 2)." in ending(flipping)
    assert "corrected" not in flipping.output
    assert any(line.startswith("24 scored, 2 corrected.") for line in ending(corrected))
    assert "2 scores in the baseline" in corrected.output
