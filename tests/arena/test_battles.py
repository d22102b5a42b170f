import json

import pytest
import typer

from pytest_spokenbench import audio
from pytest_spokenbench.cli.arena import command
from pytest_spokenbench.core.errors import InputError, StopRun, Unscored
from pytest_spokenbench.core.records import TurnRecord
from tests.support.dialogues import dialogue_run
from tests.support.judge_server import Fails
from tests.support.runs import SIGNATURE


def prefers_the_longer(request):
    first, second = (len(request.data(side)[0]["reply"]) for side in ("conversation", "rival"))
    return request.verdict(winner="A" if first > second else "B")


@pytest.fixture
def three(tmp_path):
    replies = {"short": ("No.", 10), "long": ("No, not until Thursday.", 90), "middling": ("Not yet.", 50)}
    return [dialogue_run(tmp_path / name, [words] * 4, score=score) for name, (words, score) in replies.items()]


def test_a_judge_that_always_picks_the_first_side_gives_a_tie_and_is_flagged(judge_server, tmp_path, capsys):
    runs = [dialogue_run(tmp_path / name, [name] * 3, name=f"[red]{name}\x1b") for name in ("one", "other")]
    command(runs, judge=judge_server.spec())
    output = capsys.readouterr().out
    assert "\x1b" not in output
    [row] = [line.split() for line in output.splitlines() if line.startswith("[red]one ")]
    assert (row[1], *row[-3:]) == ("1000", "50.0%", "0-3-0", "1000")
    assert "Position bias: +100.0 points, flagged" in output
    assert "The two orders disagreed in 3 battles" in output
    assert "the judge favours the first side" in output


def test_every_battle_is_judged_in_both_orders_and_rated(arena, three, judge_server):
    judge_server.answer = prefers_the_longer
    results = arena(*three, judge=judge_server.spec())
    assert list(results["ratings"]) == ["long", "middling", "short"]
    shown = {json.dumps([r.data("conversation"), r.data("rival")]) for r in judge_server.requests}
    assert len(shown) == 24
    assert shown == {json.dumps(json.loads(pair)[::-1]) for pair in shown}
    assert {request.data("instructions") for request in judge_server.requests} == {
        f"Notes <b>{n}</b>" for n in range(1, 5)
    }
    table = results["judge"]
    assert table["runs"]["middling"]["win_rate_against"] == {"long": 0, "short": 1}
    assert table["runs"]["long"]["elo"] > table["runs"]["middling"]["elo"] > table["runs"]["short"]["elo"]
    assert (table["position_bias"]["bias"], table["position_bias"]["flagged"]) == (0, False)
    assert (table["length_bias"]["bias"], table["length_bias"]["flagged"]) == (100, True)
    assert (table["rubric"]["spearman"], table["rubric"]["agreement"]) == pytest.approx((1, 1))


def test_the_user_s_own_rubric_is_used(arena, three, judge_server, tmp_path):
    (tmp_path / "rubrics").mkdir()
    (tmp_path / "rubrics" / "battle.txt").write_text("Prefer the funnier. {conversation} {rival}")
    arena(*three, judge=judge_server.spec(), rubrics=str(tmp_path / "rubrics"), budget=2)
    assert ["Prefer the funnier." in request.prompt for request in judge_server.requests] == [True] * 4


def test_the_budget_caps_the_calls_and_a_larger_one_goes_on(arena, three, judge_server):
    judge_server.answer = prefers_the_longer
    with pytest.raises(InputError, match="Raise --budget"):
        arena(*three, judge=judge_server.spec(), budget=1)
    first = arena(*three, judge=judge_server.spec(), budget=5)
    assert len(judge_server.requests) == 10
    assert "covers 5 of 12 battles" in first["notes"][0]
    whole = arena(*three, judge=judge_server.spec())
    assert len(judge_server.requests) == 24
    assert whole["judge"]["battles"][:5] == first["judge"]["battles"]


def test_a_stopped_arena_keeps_its_verdicts(arena, three, judge_server):
    judge_server.answer = lambda request: prefers_the_longer(request) if len(judge_server.requests) < 20 else Fails(401)
    with pytest.raises(StopRun):
        arena(*three, judge=judge_server.spec())
    judge_server.requests.clear()
    assert len(arena(*three, judge=judge_server.spec())["judge"]["battles"]) == 12
    assert len(judge_server.requests) < 20


def test_a_battle_with_no_verdict_is_counted_and_never_guessed(arena, three, judge_server, capsys):
    judge_server.answer = lambda request: "Both have merit."
    with pytest.raises(Unscored, match="no verdict on any battle"):
        arena(*three, judge=judge_server.spec(), budget=2)
    judge_server.answer = lambda r: "Hmm." if "2" in r.data("instructions") else prefers_the_longer(r)
    with pytest.raises(typer.Exit):
        arena(*three, judge=judge_server.spec())
    table = json.loads(capsys.readouterr().out)["judge"]
    assert (table["unscored"], table["runs"]["long"]["wins"], table["runs"]["long"]["ties"]) == (3, 6, 0)


def test_silence_and_crashes_lose_without_a_call(arena, tmp_path, judge_server):
    talks = dialogue_run(tmp_path / "talks", ["Yes.", "Yes.", ""])
    breaks = dialogue_run(tmp_path / "breaks", ["", {"status": "failed"}, ""])
    standing = arena(talks, breaks, judge=judge_server.spec())["judge"]["runs"]["talks"]
    assert (standing["wins"], standing["ties"], judge_server.requests) == (2, 1, [])


def test_an_audio_judge_hears_both_conversations_in_both_orders(arena, tmp_path, judge_server):
    runs = [dialogue_run(tmp_path / name, ["Yes."], hertz=hertz) for name, hertz in (("low", 300), ("high", 500))]
    assert arena(*runs, audio_judge=judge_server.spec())["signature"]["evidence"] == "audio/2"
    one, other = (audio.decode(request.audio) for request in judge_server.requests)
    assert one.pcm16() != other.pcm16()
    assert one.duration_s == other.duration_s > 8 * 2 + 2 + 4 * 0.2 + 2 * (0.3 + 0.5)
    judge_server.requests.clear()
    arena(*runs, judge=judge_server.spec())
    assert "median pitch 500 Hz" in judge_server.requests[0].data("conversation")[0]["delivery"]


def test_sides_that_cannot_be_presented_alike_are_refused(arena, tmp_path, judge_server):
    speaks = dialogue_run(tmp_path / "speaks", ["Yes."], hertz=300)
    writes = dialogue_run(tmp_path / "writes", ["No."])
    misheard = dialogue_run(tmp_path / "misheard", ["Yet."], hertz=300, signature=SIGNATURE | {"asr": "tiny"})
    with pytest.raises(InputError, match="is text-only"):
        arena(speaks, writes, audio_judge=judge_server.spec())
    with pytest.raises(InputError, match="transcribed by tiny"):
        arena(speaks, misheard, judge=judge_server.spec())
    mixed = arena(speaks, writes, judge=judge_server.spec())
    assert (mixed["signature"]["evidence"], mixed["judge"]["rubric"]) == ("transcripts+markup/1", None)
    assert "Text-only, and judged on what it wrote: writes." in mixed["notes"]


def test_the_local_judge_decides_no_battle_about_sound(arena, tmp_path):
    runs = [dialogue_run(tmp_path / name, ["Yes."], dataset="mtalk/ambient") for name in "ab"]
    with pytest.raises(InputError, match=r"about sound.*--audio-judge"):
        arena(*runs)


def test_a_battle_that_the_judge_skips_gets_no_winner(arena, tmp_path):
    def korean(reply):
        return {"score": 50.0, "turns": (TurnRecord("한국의 수도는 어디인가요?", transcript=reply),)}

    runs = [dialogue_run(tmp_path / name, [korean(reply)]) for name, reply in (("a", "서울"), ("b", "부산"))]
    with pytest.raises(Unscored, match="does not know the language 'ko'"):
        arena(*runs)
