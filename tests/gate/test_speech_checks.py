"""The speech checks under the gate, and what it says first."""

import pytest

from pytest_spokenbench.core.metrics import BUILT_IN_METRICS
from pytest_spokenbench.core.speech_checks import SPEECH_CHECKS
from pytest_spokenbench.report.terminal import console
from pytest_spokenbench.report.terminal.gate import blocks, explain, markdown
from tests.support.gating import A1, check, failed, judge
from tests.support.runs import make_run

GOOD = {"loudness": -20.0, "pitch": 150.0, "longest_pause": 0.3, "cut_off": 0.0, "duration": 3.0, "mos": 4.0}


def run_of(size, changed=lambda number: {}, score=lambda number: {"score": 100}):
    samples = [score(n) | {"metrics": GOOD | changed(n)} for n in range(size)]
    return make_run({A1: samples}, metrics=BUILT_IN_METRICS | SPEECH_CHECKS)


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ({"loudness": -26.0}, {"loudness"}),
        ({"loudness": -14.0}, {"loudness"}),
        ({"loudness": -40.0}, {"loudness", "loudness:outside"}),
        ({"pitch": 120.0}, {"pitch"}),
        ({"longest_pause": 3.0}, {"longest_pause:outside"}),
        ({"cut_off": 100.0}, {"cut_off"}),
        ({"loudness": -21.0, "longest_pause": 1.0, "duration": 9.0}, set()),
    ],
)
def test_a_fault_in_every_reply_fails_its_own_check(values, names):
    result = judge(run_of(24), run_of(24, lambda _: values), strict=True)

    assert failed(result) == {f"toy/overall/{name}" for name in names}
    assert len(result.lead) == bool(names)


def test_a_stall_in_one_reply_of_twenty_fails_though_the_mean_hardly_moves():
    result = judge(run_of(400), run_of(400, lambda n: {} if n % 20 else {"longest_pause": 3.0}))

    assert failed(result) == {"toy/overall/longest_pause:outside"}
    assert result.lead == ("Longest pause out of range went from 0.0 to 5.0% of replies.",)
    assert "0.30 to 3.00 Longest pause (s)" in explain(check(result, "toy/overall/longest_pause:outside"))


def test_a_check_is_inconclusive_only_when_a_threshold_names_it():
    runs = run_of(24), run_of(24, lambda n: {} if n else {"longest_pause": 3.0})

    unnamed = judge(*runs, strict=True)
    assert unnamed.verdict == "passed"
    assert "may be chance: toy/overall/longest_pause:outside" in check(unnamed, "speech_checks").message
    assert judge(*runs, max_drop=("longest_pause:outside=1",)).verdict == "inconclusive"


def test_duration_is_gated_when_named():
    assert failed(judge(run_of(24), run_of(24, lambda _: {"duration": 9.0}), max_drop=("duration=1",))) == {
        "toy/overall/duration"
    }


def test_an_older_baseline_is_said_to_lack_the_checks():
    old, quiet = make_run({A1: [{"score": 100, "metrics": {"mos": 4.0}}] * 24}), run_of(24, lambda _: {"loudness": -50})

    result = judge(old, quiet, strict=True)
    assert result.verdict == "passed"
    assert any("since the baseline lacks them: loudness" in note for note in result.notes)
    assert check(judge(old, quiet, max_drop=("loudness=1",)), "loudness").verdict == "inconclusive"


def test_the_checks_take_no_power_from_the_scores():
    def worse(number):
        return {"score": 100 * (number > 6)}

    with_checks = judge(run_of(40), run_of(40, score=worse))
    without = judge(
        *(
            make_run({A1: [s(n) | {"metrics": {"mos": 4.0}} for n in range(40)]})
            for s in (lambda _: {"score": 100}, worse)
        )
    )

    assert check(with_checks, "toy/a").message == check(without, "toy/a").message


def test_the_gate_leads_with_why_samples_fell():
    def lost(number):
        return {"score": 0, "cause": "cut_off" if number < 17 else "wrong_answer"} if number < 19 else {"score": 100}

    result = judge(run_of(24), run_of(24, score=lost))

    sentence = "19 samples fell: 17 cut off, 2 wrong answers."
    shown = console.render(blocks(result)).splitlines()
    assert shown[0] == sentence
    assert max(map(len, shown)) <= console.COLUMNS
    assert explain(check(result, "toy/a")).startswith(sentence)
    assert "toy/a-1/1 100.0 to 0.0 points, cut off" in markdown(result, "a", "b")


def test_a_constant_change_has_no_float_noise_in_its_detectable_drop():
    before = run_of(24, lambda n: {"loudness": -20 - n / 7})
    after = run_of(24, lambda n: {"loudness": -26.02 - n / 7})

    assert check(judge(before, after), "toy/overall/loudness").drop.detectable == 0
