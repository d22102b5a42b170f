import asyncio
import json
import os
import subprocess
import sys

import pytest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.judges import calibration
from pytest_spokenbench.judges.calibration import Label, read_labels
from pytest_spokenbench.judges.local import LocalJudge
from pytest_spokenbench.judges.local.judge import DEFAULT_MODEL
from tests.support.judge_server import Fails, judge_server  # noqa: F401
from tests.support.local_judge import InProcess


def row(n, reply, correct):
    return {"question": f"What is {n} plus 100?", "references": [str(n + 100)], "reply": reply, "correct": correct}


# The local judge accepts 4 rows labelled right and 1 labelled wrong, and rejects 2 labelled right and 3 labelled wrong.
ROWS = [
    *(row(n, f"It is {n + 100}.", n < 5) for n in range(1, 6)),
    *(row(n, "Fifty \x1b[2J", n < 8) for n in range(6, 10)),
    row(10, "", False),
]


def saved(folder, rows):
    path = folder / "labels.jsonl"
    path.write_text("".join(json.dumps(one) + "\n" for one in rows))
    return path


def calibrate(folder, rows, *options, **env):
    command = [sys.executable, "-m", "pytest_spokenbench.cli", "calibrate", saved(folder, rows), *options]
    env = {**os.environ, "SPOKENBENCH_CACHE": str(folder / "cache"), **env}
    return subprocess.run(command, capture_output=True, text=True, env=env, check=False)


def test_figures_of_a_worked_case(tmp_path):
    result = json.loads(calibrate(tmp_path, ROWS, "--json").stdout)
    # Chance agreement is 0.5 * 0.6 + 0.5 * 0.4, so kappa is (0.7 - 0.5) / (1 - 0.5).
    assert (result["accuracy"], result["kappa"]) == pytest.approx((0.7, 0.4))
    assert result["accuracy_ci95"][0] < 0.45 < 0.85 < result["accuracy_ci95"][1]
    assert result["kappa_ci95"][0] < 0.4 < result["kappa_ci95"][1]
    assert [miss["label"]["line"] for miss in result["disagreements"]] == [5, 6, 7]
    # Only the first five replies contain their reference, which agrees with the labels of 4 + 3 rows.
    assert result["baselines"] == {"containment": pytest.approx(0.7)}
    assert result["decided"].keys() == {"share", "accuracy"}


def test_estimates_are_not_decided(tmp_path):
    rows = [row(1, "101", True), row(2, "102", False), row(3, "Seven. No wait, 103.", True), row(4, "104", True)]
    result = asyncio.run(calibration.calibrate(read_labels(saved(tmp_path, rows)), LocalJudge(InProcess(), "none")))
    assert (result.decided.share, result.decided.accuracy) == pytest.approx((3 / 4, 2 / 3))


def pair(reply, rival, winner):
    return {"question": f"Is it {reply}?", "reply": reply, "rival": rival, "winner": winner}


def test_pairs_are_judged_in_both_orders_and_a_tie_counts_half(tmp_path, judge_server):  # noqa: F811
    def answer(request):
        """Prefers the side that says "gold", and otherwise whichever comes first."""
        return request.verdict(winner="B" if "gold" in request.data("rival")[0]["reply"] else "A")

    judge_server.answer = answer
    rows = [
        pair("gold", "tin", "reply"),
        pair("copper", "gold", "rival"),
        pair("gold bar", "lead", "rival"),
        pair("iron", "zinc", "reply"),
        pair("", "tin", "rival"),
    ]
    options = (f"--judge={judge_server.spec()}",)
    result = json.loads(calibrate(tmp_path, rows, *options, "--json", **judge_server.env).stdout)
    assert (result["accuracy"], result["counts"]["ties"]) == (pytest.approx(3.5 / 5), 1)
    assert result["baselines"] == {"longer_reply": pytest.approx(2.5 / 5)}
    assert result["signature"]["rubric"].startswith("battle")
    output = calibrate(tmp_path, rows, *options, **judge_server.env).stdout
    assert "line 4: the reply is labelled the winner, but the judge found a tie" in output
    assert "baseline  50.0%  preferring the longer reply" in output


def test_the_terminal_shows_replies_as_plain_text(tmp_path):
    output = calibrate(tmp_path, ROWS).stdout
    assert "accuracy  70.0%" in output
    assert "line 5: labelled wrong, but accepted" in output
    assert "\x1b" not in output


def test_rows_without_a_verdict_are_counted_and_left_out(tmp_path, judge_server):  # noqa: F811
    judge_server.answer = lambda request: Fails(400) if "It is 101" in request.prompt else request.verdict()
    done = calibrate(tmp_path, ROWS[:4], f"--judge={judge_server.spec()}", "--json", **judge_server.env)
    result = json.loads(done.stdout)
    assert (result["counts"]["unscored"], result["accuracy"], result["kappa"]) == (1, 1, None)
    assert result["accuracy_ci95"][0] < 0.5


def test_a_bad_key_ends_in_one_message(tmp_path, judge_server):  # noqa: F811
    judge_server.key = "another"
    done = calibrate(tmp_path, ROWS, f"--judge={judge_server.spec()}", **judge_server.env)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("error: ")


def test_labels_as_people_write_them(tmp_path):
    loose = {"Question": "How many?", "reference": 12, "reply": 12, "Correct": "Yes", "note": "x"}
    assert read_labels(saved(tmp_path, [loose])) == [Label(1, "How many?", ("12",), "12", True)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "there are no rows"),
        ([ROWS[0], {"question": "Why?"}], r"labels.jsonl:2: there is no 'references'"),
        ([ROWS[0] | {"references": [" "]}], ":1: 'references' is empty"),
        ([ROWS[0] | {"reply": {"text": "x"}}], ":1: 'reply' has .* where text should be"),
        ([pair("a", "b", "both")], ":1: 'winner' is 'both'"),
        ([{"question": "Why?", "reply": "a", "winner": "reply"}], ":1: there is no 'rival'"),
        ([ROWS[0], pair("a", "b", "reply")], ":2: the file has both answers and pairs"),
        ([ROWS[0] | {"correct": None}], ":1: 'correct' is None"),
        ([ROWS[0] | {"correct": "partly"}], ":1: 'correct' is 'partly'"),
    ],
)
def test_bad_labels_are_named(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_labels(saved(tmp_path, rows))


def test_a_pair_that_the_judge_skips_is_left_out(tmp_path):
    korean = {"question": "한국의 수도는 어디인가요?", "reply": "서울", "rival": "부산"}
    rows = [korean | {"winner": "reply"}, pair("", "", "reply") | {"question": "What is the time?"}]
    judge = LocalJudge(InProcess(), DEFAULT_MODEL)
    result = asyncio.run(calibration.calibrate(read_labels(saved(tmp_path, rows)), judge))
    assert result.counts.unscored == 1
    assert "does not know the language 'ko'" in " ".join(result.unscored_reasons)
