import pytest

from tests.support.dialogues import rows, write_parquet


def test_the_three_dimensions_are_printed_gated_and_reported(project, judge_server):
    project.counting_model(before="assert len(conversation) % 2 and conversation[-1].text in (None, '')")
    options = ("--model=counter", "--datasets=mtalk/*", f"--judge={judge_server.spec()}")
    good = project.run(*options, "-v", env=judge_server.env).ok()
    assert list(good.summary["datasets"]) == ["mtalk/semantic", "mtalk/paralinguistic", "mtalk/ambient"]
    assert good.summary["aggregates"]["mtalk/overall"]["score"] == pytest.approx(100)
    for words in (*good.summary["datasets"], "by scenario", "Each reply is relevant", "Starter set"):
        assert words in good.output

    project.counting_model(before="return Reply(text='No.')")
    judge_server.answer = lambda request: request.verdict(met=lambda name: name == "criteria_s_1")
    worse = project.run(*options, f"--baseline={good.folder}", env=judge_server.env).ok(1)
    assert set(worse.statuses.values()) == {"scored"}
    assert "mtalk/overall: " in worse.output.partition("Gate failed.")[2]

    project.spokenbench("report", worse.folder).ok()
    page = "".join(path.read_text() for path in worse.folder.rglob("*") if path.suffix in (".html", ".js"))
    assert "MTalk-Bench by criterion" in page
    assert "criteria_d_1: No dessert that it suggests contains nuts." in page


def test_silence_and_crashes_count_against_their_own_scenario_and_criteria(project, judge_server):
    listed = [*rows("1-1"), *rows("1-2", turns=3), *rows("2-1", turns=1), *rows("1-1", "amb")]
    listed[5]["audio"] = rows(turns=4)[3]["audio"]
    for row, wording in zip(listed[2:6], ["Is kind."] * 3 + ["Is brief."], strict=True):
        row["rubric_prompt_general"] = row["rubric_prompt_general"].replace("Is true.", wording)
    write_parquet(project.path / "set", listed)
    project.counting_model(before="assert row != 3\nif row == 4: return Reply(text='')")
    judge_server.answer = lambda request: request.verdict(met=lambda name: name != "criteria_d_1")
    floors = (f"--min-score=mtalk/{key}=50" for key in ("semantic/scenario/1", "ambient/criterion/criteria_m_1"))
    args = ("--model=counter", "--data=set", f"--judge={judge_server.spec()}", *floors)
    result = project.run(*args, "-v", env=judge_server.env).ok(1)
    assert "40.00 points is below the floor of 50" in result.output
    assert "100.00 points meets the floor of 50" in result.output
    assert list(result.scores.values()) == [80, 0, 0, 80]
    assert len(judge_server.requests) == 2, "silence costs no call, and equal requests are made once"
    figures = result.summary["aggregates"]
    expected = {
        "overall": (80 / 3 + 80) / 2,
        "semantic/scenario/1": 40,
        "semantic/scenario/2": 0,
        "scenario/1": 60,
        "semantic/criterion/criteria_s_1": 100 / 3,
        "semantic/criterion/own": 200 / 9,
        "ambient/criterion/criteria_m_1": 100,
    }
    assert {key: figures[f"mtalk/{key}"]["score"] for key in expected} == pytest.approx(expected)
    worded = {each["criterion"]: each["score"] for key, each in figures.items() if "criteria_m_1-" in key}
    assert worded == {"Is true.": 100, "Is kind.": 0, "Is brief.": 0}
    assert figures["mtalk/overall"]["partial"]
    assert figures["mtalk/ambient/criterion/criteria_m_1"]["criterion"] == "Is true."


@pytest.mark.models
def test_the_local_judge_skips_criteria_about_sound_and_the_aggregates_say_so(project):
    project.counting_model()
    options = ("--model=counter", "--datasets=mtalk/*", "--limit=1", "--min-score=mtalk/ambient=2")
    result = project.run(*options).ok(1)
    assert "mtalk/ambient is partial" in result.output
    assert "without their criteria about sound (pass --audio-judge=SPEC)" in result.output
    assert result.summary["aggregates"]["mtalk/overall"]["partial"]
    for sample_id, record in result.records.items():
        judged = " ".join(verdict["label"] for verdict in record["verdicts"])
        assert "grammatical" in judged
        assert not any(word in judged for word in ("pitch", "other sounds", "can be heard"))
        assert ("--audio-judge" in record["reason"]) == ("semantic" not in sample_id)
