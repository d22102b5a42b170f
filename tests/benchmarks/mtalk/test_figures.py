import json

import pytest

from pytest_spokenbench.benchmarks import benchmark, summary_of
from pytest_spokenbench.benchmarks.mtalk.criteria import criteria_of
from pytest_spokenbench.core.records import VerdictRecord
from tests.support.dialogues import rows, write_parquet
from tests.support.runs import make_run

LONG = "The model keeps to what was said earlier in the dialogue, and above all to the "


def dialogue(score, **criteria):
    verdicts = tuple(VerdictRecord(f"{name}: {text}", score) for name, text in criteria.items())
    return {"score": score, "verdicts": verdicts, "details": {"shared_criteria": list(criteria)}}


def by_wording(summary):
    return {(stat.criterion, stat.score): key for key, stat in summary.aggregates.items() if "/criterion/" in key}


def test_each_wording_of_an_id_has_its_own_key_and_row():
    names, dates = (
        dialogue(score, criteria_s_1="Is fluent.", criteria_m_1=LONG + end)
        for score, end in ((100, "names."), (0, "dates."))
    )
    summary = summary_of(make_run({"mtalk/semantic": [names, dates], "mtalk/ambient": [names]}))
    *_, grid = benchmark("mtalk").grids(summary)
    assert {label: [summary.aggregates[key].score if key else None for key in keys] for label, keys in grid.rows} == {
        "Is fluent.": [50, None, 100],
        LONG + "names.": [100, None, 100],
        LONG + "dates.": [0, None, None],
    }
    assert {
        "mtalk/semantic/criterion/criteria_s_1",
        "mtalk/ambient/criterion/criteria_m_1",
    } <= summary.aggregates.keys()
    more = summary_of(make_run({"mtalk/semantic": [dialogue(40, criteria_m_1="Another."), dates, names]}))
    assert by_wording(more)[LONG + "dates.", 0] == by_wording(summary)[LONG + "dates.", 0]


def test_a_crash_that_does_not_list_its_criteria_raises_no_wording_s_figure():
    listed = [dialogue(100, criteria_m_1="One."), dialogue(100, criteria_m_1="Two.")]
    summary = summary_of(make_run({"mtalk/semantic": [*listed, "failed"]}))
    assert by_wording(summary).keys() == {("One.", 50), ("Two.", 50)}


def test_the_real_prompts_give_a_row_for_each_wording(project, judge_server, reference_data):
    lines = (reference_data / "mtalk-sample/rubric-prompts.jsonl").read_text(encoding="utf-8").splitlines()
    real = [json.loads(line) for line in lines]
    listed = [
        rows(each["number"], each["type"], 1, rubric_prompt_general=each["rubric_prompt_general"])[0] for each in real
    ]
    write_parquet(project.path / "set", listed)
    project.counting_model()
    judge_server.answer = lambda request: request.verdict(met=lambda name: True)
    floor = "--min-score=mtalk/ambient/criterion/criteria_m_1=50"
    args = ("--model=counter", "--data=set", f"--judge={judge_server.spec()}", floor)
    result = project.run(*args, env=judge_server.env)
    assert result.code == 1, "a floor on an id that names several criteria is not passed over"
    figures = {key: each for key, each in result.summary["aggregates"].items() if "/criterion/criteria_" in key}
    wordings = {text for each in real for text in criteria_of(each["rubric_prompt_general"]).values()}
    assert {each["criterion"] for each in figures.values()} == wordings
    assert (len(wordings), len(figures)) == (13, 16)
    assert [each["score"] for each in figures.values()] == pytest.approx([100] * 16)
    assert "mtalk/paralinguistic/criterion/criteria_m_1" in figures
    assert "mtalk/semantic (2; the full set has 90)" in " ".join(result.summary["notes"])


def test_repeats_of_a_dialogue_do_not_narrow_a_criterions_interval():
    def interval(repeats):
        records = [
            dialogue(100 * (number % 2), criteria_s_1="Is fluent.") | {"item": f"mtalk/1-{number}"}
            for number in range(10)
            for _ in range(repeats)
        ]
        return (
            summary_of(make_run({"mtalk/semantic": records})).aggregates["mtalk/semantic/criterion/criteria_s_1"].ci95
        )

    assert interval(5) == pytest.approx(interval(1), abs=2)
