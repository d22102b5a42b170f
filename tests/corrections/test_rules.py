"""Which replies a correction holds for, how its file is read, and which samples are flaky."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.records import ModelInfo, TurnRecord, Waveform
from pytest_spokenbench.core.responses import Ending, StateChange, ToolCall
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.leaderboard import standings
from pytest_spokenbench.runs.correction_file import Correction, add_correction, read_corrections
from pytest_spokenbench.runs.corrections import Corrections, uncorrected
from pytest_spokenbench.runs.flaky import flaky_samples
from pytest_spokenbench.runs.reply_keys import words
from tests.support.runs import SIGNATURE, make_run

TURN = TurnRecord("Which?", ("2",), text="A pair.", transcript="A pair.", waveform=Waveform(b"ab"))
PAID = Ending("caller", state=StateChange({"due": 5}, {"due": 0}))


def run_of(signature=SIGNATURE, **fields):
    return make_run({"uro/Repeat": [{"score": 0.0, "turns": (TURN,), **fields}]}, signature=signature)


def only(run):
    (record,) = run.records.values()
    return record


def correction(run=None, score=100, why=""):
    run = run or run_of()
    return Correction.of(only(run), run.manifest.datasets["uro/Repeat"].signature, score, why)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("It's twenty-one, OK?", "it’s 21 ok"),
        ("1,200 dollars.", "One thousand two hundred dollars"),
        ("<think>Hm.</think>Paris.", "PARIS!"),
        ("答案是一百五十。", "答案是 150"),
        ("Well... 5", "Well, five."),
    ],
)
def test_the_same_words(one, other):
    assert words(one) == words(other)


def test_other_words():
    replies = [
        "[A]",
        "[B]",
        "1, 2",
        "12",
        "1.2",
        "1/2",
        "-1",
        "1",
        ".1",
        "1%",
        "$1",
        "1 < 2",
        "1 > 2",
    ]
    replies += ["1 - 2", "1 * 2", "Mm-hmm.", "Hmm.", "C", "C#", "कि", "का", "мой", "мои"]
    assert len(set(map(words, replies))) == len(replies)


@pytest.mark.parametrize(
    ("corrected", "later"),
    [
        ({}, {"hash": "other"}),
        ({}, {"id": "uro/Repeat/2"}),
        ({}, {"turns": (TURN, TURN)}),
        ({}, {"turns": (replace(TURN, tool_calls=(ToolCall("pay"),)),)}),
        ({}, {"greeting": TURN}),
        ({}, {"flags": ("no_audio",)}),
        ({}, {"status": "failed"}),
        ({"ending": PAID}, {"ending": replace(PAID, by="limit")}),
        ({"ending": PAID}, {"ending": replace(PAID, state=StateChange({"due": 5}, {"due": 9}))}),
        ({"ending": PAID}, {"turns": (replace(TURN, question="And now?"),)}),
        ({"broken": {"answer": "demand"}}, {"broken": {"answer": "demand", "never_say": "prohibition"}}),
        ({"broken": {"never_say": "prohibition"}}, {"turns": (replace(TURN, text="The PIN is 4471."),)}),
        ({"signature": {"emotion": "e"}}, {"turns": (replace(TURN, waveform=Waveform(b"flat")),)}),
    ],
)
def test_it_holds_for_no_other_reply(corrected, later):
    corrections, run = Corrections([correction(run_of(**corrected))]), run_of(**corrected)
    assert corrections.for_record(only(run), run.manifest).score == 100
    other = replace(only(run), **later)
    assert corrections.for_record(other, run.manifest) == other


def test_a_tidied_line_still_holds():
    tidied = replace(correction(), question="which", references=(" Two. ",), reply="a pair")
    assert only(Corrections([tidied]).for_run(run_of())).score == 100


def test_a_lowered_score_outlasts_other_checks_but_not_other_words():
    passed = run_of(score=100.0, broken={})
    corrections = Corrections([correction(passed, 0)])
    assert only(corrections.for_run(run_of(score=100.0, broken={}, hash="other"))).score == 0
    reworded = run_of(score=100.0, broken={}, hash="other", turns=(replace(TURN, transcript="Two."),))
    assert only(corrections.for_run(reworded)).score == 100


def test_words_that_were_taken_for_an_error_message_can_be_corrected():
    run = run_of(broken={"replies": "prohibition"})
    assert only(Corrections([correction(run)]).for_run(run)).broken == {}


SCORES = st.sampled_from([0.0, 100.0]) | st.floats(11, 100)


@given(SCORES, st.lists(SCORES, min_size=1, max_size=3), st.sampled_from([None, {}, {"answer": "demand"}]))
def test_the_judges_record_survives_any_corrections(judged, scores, broken):
    run = first = run_of(score=judged, broken=broken, metrics={"text_score": judged}, flags=("estimate",))
    for score in scores:
        run = Corrections([correction(first, score)]).for_run(run)
        assert only(run).score == pytest.approx(score, abs=0.005)
    assert uncorrected(only(run)) == only(Corrections().for_run(run)) == only(first)


def test_corrected_scores_are_kept_apart_from_published_ones():
    def apart(run):
        return {why for each in standings([SummarisedRun("run", run, summary_of(run))]) for why in each.apart}

    assert apart(Corrections([correction()]).for_run(run_of())) - apart(run_of()) == {"corrected scores"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_file_as_people_save_it_is_read_and_added_to(tmp_path, encoding, end):
    path, first, second = tmp_path / "c.jsonl", correction(why="好\u2028\nof"), correction(run_of(hash="other"))
    add_correction(path, first)
    line = path.read_text("utf-8").rstrip("\n")
    saved = end.join([line.replace(": 100", ": 60"), "", line, line])
    path.write_bytes(saved.encode(encoding))

    add_correction(path, second)

    assert read_corrections(path) == {4: first, 5: second}
    assert path.read_bytes().decode(encoding).startswith(saved + end)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{", "<<<<<<< HEAD\n{", "merge conflict"),
        (": 100", ": 0.9", "another scale"),
        (": 100", ": 101", "from 0 to 100"),
        (": 100", ": true", "score"),
        ('"score"', '"scor"', "scor"),
        ("}", "", "not valid JSON"),
    ],
)
def test_a_damaged_file_is_named_and_left_alone(tmp_path, old, new, message):
    path = tmp_path / "c.jsonl"
    add_correction(path, correction())
    path.write_text(damaged := path.read_text().replace(old, new))
    with pytest.raises(InputError, match=rf"c\.jsonl:1: .*{message}"):
        add_correction(path, correction())
    assert path.read_text() == damaged


def test_corrections_that_are_added_at_once_are_all_kept(tmp_path):
    path, each = tmp_path / "c.jsonl", [correction(run_of(hash=f"h{n}")) for n in range(24)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add_correction, [path] * len(each), each))
    assert sorted(json.loads(line)["hash"] for line in path.read_text().splitlines()) == sorted(c.hash for c in each)


@pytest.mark.parametrize(
    ("models", "scores", "is_flaky"),
    [
        ("aa", [100, 0], True),
        ("aa", [100, "failed"], True),
        ("aa", [100, "unscored"], False),
        ("aa", [60, 40], False),
        ("aa", [{"score": 100, "broken": {}}, {"score": 75, "broken": {"must": "demand"}}], True),
        ("aa", [100, {"score": 0, "hash": "another question"}], False),
        ("ab", [100, 0], False),
        ("abc", [0, 100, 100], False),
        ("abc", [100, 0, 100], True),
        (["object:Net"] * 2, [100, 0], False),
    ],
)
def test_which_samples_are_flaky(models, scores, is_flaky):
    runs = [
        make_run({"uro/Repeat": [score, 100]}, model=ModelInfo(model, seed=seed))
        for seed, (model, score) in enumerate(zip(models, scores, strict=True))
    ]
    assert [each.id for each in flaky_samples(*runs)] == ["uro/Repeat/1"] * is_flaky


def test_another_judge_makes_no_sample_flaky():
    other = make_run({"uro/Repeat": [0]}, signature=SIGNATURE | {"judge": "other"})
    assert flaky_samples(other, make_run({"uro/Repeat": [100]})) == []
