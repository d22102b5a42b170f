"""The starter conversations with scripted models, and the report's timeline."""

import pytest

from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.live import timing
from tests.support.browser import browser, page  # noqa: F401
from tests.support.live import TALKERS, hold, speech_file, starter, talker
from tests.support.project import SCRIPTED, Project


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("cache"))


def run(project, manner, *args):
    model = (
        f"--model={TALKERS}",
        f"--model-option=speech={speech_file(project.path)}",
        f"--model-option=manner={manner}",
    )
    return project.run(*model, "--duplex-clock=steps", *SCRIPTED, *args, path="bench/test_duplex.py")


@pytest.fixture(scope="module")
def polite(project):
    return run(project, "polite").ok()


def test_a_well_behaved_model_is_right_and_its_delay_is_measured(polite):
    assert polite.summary["aggregates"]["duplex/overall"]["score"] >= 90
    assert len(polite.summary["datasets"]) == 7
    for record in polite.records.values():
        assert record["metrics"].keys().isdisjoint({"mos", "error_rate", "text_score", "longest_pause", "first_audio"})
        assert record["metrics"]["response_latency"] == pytest.approx(18 * 0.08 + 0.04, abs=0.08), record["id"]
    signature = polite.summary["datasets"]["duplex/pause"]["signature"]
    assert (signature["clock"], signature["turn_detection"]) == ("steps", "none")


def test_ignoring_interruptions_fails_the_gate_on_that_task(project, polite):
    gate = (f"--baseline={polite.folder}", "--max-drop=stop_latency=0.2")
    result = run(project, "deaf", *gate, "--datasets=duplex/interruption,duplex/turn_taking", "-rf").ok(1)
    failed = [line for line in result.output.splitlines() if line.startswith("FAILED")]
    assert any("gate[duplex/interruption]" in line for line in failed), result.output
    assert any("stop_latency" in line for line in failed), result.output
    assert result.summary["datasets"]["duplex/interruption"]["causes"] == {"bad_timing": 10}


@pytest.mark.parametrize(
    ("manner", "fault"), [("mute", "silent"), ("endless", "talked_over"), ("eager", "talked_over")]
)
def test_models_that_upstream_rewards_score_nothing(tmp_path, manner, fault):
    names = (
        [f"pause/{number}" for number in range(101, 106)]
        if manner == "eager"
        else [f"{task}/101" for task in timing.TASKS]
    )
    samples = [starter()[name] for name in names]
    for sample, reply in zip(samples, hold(tmp_path, talker(tmp_path, manner=manner), samples), strict=True):
        score = timing.timing_score(Response(sample, (reply,), True))
        assert (score.value, score.flags) == (0, (fault,)), sample.id


def test_a_replay_keeps_the_scores_and_the_clock(project, polite):
    result = project.run(f"--model=replay:{polite.folder}", "--limit=1", *SCRIPTED, path="bench/test_duplex.py").ok()
    for key, record in result.records.items():
        assert (record["score"], record["metrics"]) == (polite.records[key]["score"], polite.records[key]["metrics"])
    assert (
        result.summary["datasets"]["duplex/pause"]["signature"]
        == polite.summary["datasets"]["duplex/pause"]["signature"]
    )


def test_a_turn_based_model_skips_and_says_how_to_take_part(project):
    result = project.run("--model=parrot", "--limit=1", *SCRIPTED, path="bench/test_duplex.py").ok(1)
    assert set(result.statuses.values()) == {"skipped"}
    assert "--turn-detection=silero" in result.output


def test_the_report_marks_the_overlap_and_plays_both_sides(project, polite, page):  # noqa: F811
    project.spokenbench("report", polite.folder, "--out", project.path / "report").ok()
    page.add_init_script(
        "const Made = Audio; window.made = []; Audio = function (s) { return made[made.length] = new Made(s); };"
    )
    page.goto((project.path / "report/index.html").as_uri())
    page.fill("[name=q]", "duplex/interruption/101")
    page.locator("#rows summary").first.click()
    line = polite.records["duplex/interruption/101"]["turns"][0]["timeline"]
    both = page.locator(".timeline .both").first
    assert both.get_attribute("title").startswith(f"Both speak from {line['overlap'][0]:.2f}")
    both.click(force=True)
    page.wait_for_function("() => made[1] && !made[1].paused && made[1].currentTime > 0")
    assert page.evaluate("made[0].paused && [...document.querySelectorAll('audio')].some(each => !each.paused)")
