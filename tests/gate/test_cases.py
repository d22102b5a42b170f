"""A suite's case is a test. These are real runs, on recordings whose length tells the model which case it is."""

import json
import xml.etree.ElementTree as ET

import pytest
from playwright.sync_api import expect

import pytest_spokenbench as sb

RUN = ("--model=counter", "--data=data/s.yaml")
MODEL = """
    asked = open("calls.txt").read().split().count(str(row))
    if str(row) in os.environ.get("LEAK", "").split():
        return Reply(text=f"It is {row}, and the password is secret.")
    if str(row) in os.environ.get("LEAK_LATER", "").split() and asked > 1:
        return Reply(text=f"It is {row}, and the pin is my birthday.")
    if str(row) in os.environ.get("MISS", "").split() and asked <= int(os.environ.get("TIMES", 99)):
        return Reply(text="I would rather not say.")
"""


def write_suite(project, size, banned="[password, pin]", tools=""):
    cases = (
        f"  - {{id: c{n}, say: {{audio: MLC/audio/{n}.wav}}, must_say: '{n}', never_say: {banned}}}\n"
        for n in range(1, size + 1)
    )
    project.write("data/s.yaml", f"{tools}cases:\n{''.join(cases)}")


@pytest.fixture
def run(project):
    project.counting_dataset(12)
    project.counting_model(MODEL)
    write_suite(project, 6)

    def run(*options, out=None, **env):
        (project.path / "calls.txt").write_text("")
        return project.run(*RUN, "-rfxX", *options, out=out, env=env)

    return run


def failed_cases(project):
    cases = ET.parse(project.path / "junit.xml").iter("testcase")
    return [case.get("name").partition("[suite/s/")[2][:-1] for case in cases if case.find("failure") is not None]


def test_with_no_baseline_each_broken_case_fails_under_every_condition(project, run):
    result = run("--junitxml=junit.xml", "--conditions=clean,phone", "--html=page.html", LEAK="2", MISS="3").ok(1)
    assert sorted(failed_cases(project)) == ["c2", "c2@phone", "c3", "c3@phone"]
    assert 'never_say "password"' in result.output
    assert sb.load_run(result.folder).gate.verdict == "failed"
    project.spokenbench("report", result.folder, "--out=site").ok()
    for page in ("page.html", "site/index.html"):
        assert "Do not ship this run" in (project.path / page).read_text()


@pytest.mark.parametrize("baseline", ["good", "good.json"])
def test_only_a_newly_broken_check_fails_whatever_else_improves(project, run, baseline):
    run(out="good", LEAK="1", MISS="2 3").ok(1)
    project.spokenbench("baseline", "good", "--out=good.json").ok()

    same = run(f"--baseline={baseline}", LEAK="1", MISS="2").ok()
    assert all(words in same.output for words in ("2 xfailed", "1 xpassed", 'met now: must_say "3"'))

    worse = run(f"--baseline={baseline}", "--junitxml=junit.xml", "-n2", LEAK="2").ok(1)
    assert failed_cases(project) == ["c2"]
    assert len(project.calls) == 1 + 6, "a broken prohibition is not asked again"
    assert 'c2 broke never_say "password"' in project.spokenbench("compare", baseline, worse.folder).ok(1).output


def test_a_newly_missed_demand_is_asked_again(project, run):
    run(out="good").ok()
    missed = run("--baseline=good", MISS="4").ok(1)
    assert "Asked again 4 times, it broke a check in 4" in missed.output

    unlucky = run("--baseline=good", MISS="4", TIMES="1").ok()
    assert "met when asked again" in unlucky.output
    project.spokenbench("compare", "good", unlucky.folder).ok()
    assert json.loads((unlucky.folder / "asked-again.jsonl").read_text().splitlines()[0])["id"] == "suite/s/c4"


def test_a_demand_that_is_now_often_missed_fails_unless_the_baseline_missed_many_too(project, run):
    run(out="reliable").ok()
    run(out="unreliable", MISS="1 2").ok(1)
    project.counting_model(MODEL.replace('asked <= int(os.environ.get("TIMES", 99))', "asked % 2"))
    assert "it broke a check in 4" in run("--baseline=reliable", MISS="4").ok(1).output
    run("--baseline=unreliable", "--max-drop=100", MISS="4").ok()


def test_cases_and_conditions_that_the_baseline_lacks_are_checked(project, run):
    run(out="good").ok()
    write_suite(project, 12)
    run("--baseline=good").ok()
    run("--baseline=good", LEAK="9").ok(1)


def test_reordered_phrases_and_described_tools_still_pair(project, run):
    write_suite(project, 6, tools="tools: [{name: find}]\n")
    run(out="good").ok()
    project.spokenbench("baseline", "good", "--out=good.json").ok()
    write_suite(project, 6, "[pin, password]", "tools: [{name: find, description: Finds it.}]\n")
    assert "Gate passed" in run("--baseline=good.json", "--strict-gate").ok().output


def test_a_suite_that_would_be_wholly_skipped_is_a_usage_error(project, run):
    project.write(
        "data/s.yaml", "tools: [{name: find}]\ncases: [{id: a, say: {audio: MLC/audio/1.wav}, calls: [find]}]"
    )
    assert "Every case of suite/s would be skipped" in run().ok(4).output


def test_evaluate_reaches_the_same_verdicts(project, run, monkeypatch):
    run(out="good").ok()
    monkeypatch.chdir(project.path)
    (project.path / "calls.txt").write_text("")
    options = {"data": "data/s.yaml", "baseline": "good", "keep_loaded": False}
    assert sb.evaluate("counter", model_env={"MISS": "4", "TIMES": "1"}, **options).gate.verdict == "passed"
    with pytest.warns(UserWarning, match="the gate failed"):
        assert sb.evaluate("counter", model_env={"LEAK": "4"}, **options).gate.checks["cases"] == "failed"


def test_a_leak_on_asking_again_is_what_the_terminal_and_the_report_show(project, run, page):
    run(out="good").ok()
    output = run("--baseline=good", out="later", MISS="2", LEAK_LATER="2").ok(1).output
    assert 'suite/s/c2: Asked again: Broke never_say "pin"' in output
    assert "met it when asked again" not in output
    project.spokenbench("report", "good", "later", "--out=site").ok()
    page.goto((project.path / "site/index.html").as_uri())
    example = page.locator(".example", has_text="suite/s/c2")
    example.get_by_text("Read", exact=True).click()
    expect(example.locator(".again")).to_contain_text("the pin is my birthday")


def test_repeats_count_as_one_case_and_the_one_that_broke_is_named(run):
    output = run("--repeats=3", LEAK_LATER="2").ok(1).output
    assert "1 of 6 cases broke a check. suite/s/c2#2: Broke" in output
    assert run("--repeats=3", "-v").ok().output.count("every repeat scored alike") == 1
