import json
import shutil

import pytest

from pytest_spokenbench.arena.pairs import open_arena
from pytest_spokenbench.arena.voting import VotingSession, read_votes
from pytest_spokenbench.core.errors import InputError
from tests.support.dialogues import dialogue_run


@pytest.fixture
def runs(tmp_path):
    return [dialogue_run(tmp_path / name, [f"{name} {n}" for n in range(8)]) for name in ("good", "poor")]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "votes.jsonl"


def cast(runs, path, count, voter=""):
    """Votes for the run named good, whichever side it is on."""
    session = VotingSession(open_arena(runs), path, voter)
    for _ in range(count):
        session.vote("a" if "good" in session.state()["ballot"]["turns"][0]["a"]["text"] else "b")
    session.close()
    return session.state()


def test_votes_feed_the_same_ratings(arena, runs, path):
    cast(runs, path, 8)
    results = arena(*runs, judge="none", vote_file=path)
    assert results["ratings"]["good"] == results["people"]["runs"]["good"]["rating"] > 1200
    assert (results["people"]["runs"]["good"]["wins"], results["judge"]) == (8, None)


def test_the_judge_s_agreement_with_people(arena, runs, path, judge_server):
    def mostly_right(request):
        reply = request.data("conversation")[0]["reply"]
        return request.verdict(winner="A" if ("good" in reply) == (int(reply[-1]) < 6) else "B")

    cast(runs, path, 8)
    lines = []
    for vote in map(json.loads, path.read_text().splitlines()):
        good, poor = sorted((vote["a"], vote["b"]), key=lambda side: side["run"])
        first = int(vote["sample"][-1]) % 2
        lines.append(vote | ({"a": good, "b": poor, "winner": "a"} if first else {"a": poor, "b": good, "winner": "b"}))
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    judge_server.answer = mostly_right
    agreement = arena(*runs, judge=judge_server.spec(), vote_file=path)["agreement"]
    assert agreement == pytest.approx({"votes": 8, "accuracy": 0.75, "f1": 0.75, "kappa": 0.5})


def test_sides_are_shuffled_and_each_voter_hears_each_pair_once(runs, path):
    for voter in "uvwxy":
        assert cast(runs, path, 3, voter)["left"] == 5
        assert cast(runs, path, 5, voter)["ballot"] is None
    votes = read_votes(path)
    assert len(votes) == 40
    assert {vote.a.run for vote in votes} == {"good", "poor"}


def test_new_replies_under_an_old_name_inherit_no_vote(arena, runs, path, tmp_path):
    cast(runs, path, 8)
    shutil.rmtree(runs[1])
    dialogue_run(tmp_path / "poor", ["poor 0", *["Much better now."] * 7])
    results = arena(*runs, judge="none", vote_file=path)
    assert len(results["people"]["battles"]) == 1
    assert "Left out: 7 votes on other runs, samples or replies." in results["notes"]
    assert cast(runs, path, 0)["left"] == 7


@pytest.mark.parametrize(
    "resaved",
    [
        lambda text: (text + '{"format":1,"sam').encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    ],
)
def test_a_torn_or_resaved_file_loses_nothing(runs, path, resaved):
    cast(runs, path, 2)
    path.write_bytes(resaved(path.read_text()))
    cast(runs, path, 1)
    assert len(read_votes(path)) == 3


def test_a_file_saved_as_utf_16_is_refused_and_left_as_it_is(runs, path):
    cast(runs, path, 2)
    path.write_bytes(saved := path.read_text().encode("utf-16"))
    with pytest.raises(InputError, match=":1: the text is not UTF-8"):
        cast(runs, path, 1)
    assert path.read_bytes() == saved


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("my notes", "not valid JSON"),
        ('{"id": ', "is not a vote file"),
        ('{"id": 1}\n', "vote 1: has no `format`"),
        ('{"format": 2}\n', "vote 1: is in format 2"),
        ('{"format": 1, "winner": "c"}\n', "vote 1: Invalid enum value 'c'"),
    ],
)
def test_another_file_is_refused_and_left_as_it_is(runs, path, content, message):
    path.write_text(content)
    with pytest.raises(InputError, match=message):
        cast(runs, path, 1)
    assert path.read_text() == content


def test_text_beside_speech_would_not_be_blind(runs, path, tmp_path):
    with pytest.raises(InputError, match="cannot be voted on blind"):
        cast([runs[0], dialogue_run(tmp_path / "speaks", ["Yes."], hertz=300)], path, 0)
