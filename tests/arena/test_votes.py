import json
import resource
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pytest_spokenbench.arena.pairs import open_arena
from pytest_spokenbench.arena.votes import read_votes
from pytest_spokenbench.arena.voting import Action, VotingSession
from pytest_spokenbench.core.errors import InputError
from tests.support.dialogues import dialogue_run


@pytest.fixture
def runs(tmp_path):
    return [dialogue_run(tmp_path / name, [f"{name} {n}" for n in range(8)]) for name in ("good", "poor")]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "votes.jsonl"


def vote_for(run, session, ballot=None):
    """Votes for the run of this name, whichever side it is on."""
    ballot = ballot or session.state()["ballot"]
    return session.act(Action(ballot["id"], "a" if run in ballot["turns"][0]["a"]["text"] else "b", ballot["winner"]))


def change_to(run, session):
    return vote_for(run, session, session.act(Action("", "back"))["ballot"])


def winners(path):
    return [getattr(vote, vote.winner).run for vote in read_votes(path)]


def cast(runs, path, count, voter=""):
    session = VotingSession(open_arena(runs), path, voter)
    for _ in range(count):
        vote_for("good", session)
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
        ('{"id": 1}\n', ":1: has no `format`"),
        ('{"format": 2}\n', ":1: is in format 2"),
        ('{"format": 1, "winner": "c"}\n', ":1: Invalid enum value 'c'"),
    ],
)
def test_another_file_is_refused_and_left_as_it_is(runs, path, content, message):
    path.write_text(content)
    with pytest.raises(InputError, match=message):
        cast(runs, path, 1)
    assert path.read_text() == content


@pytest.mark.parametrize("typo", [lambda text: text.rstrip() + ",", lambda text: text.rstrip()[:-2] + "}"])
def test_a_mistyped_last_line_is_not_dropped_as_half_written(runs, path, typo):
    cast(runs, path, 2)
    path.write_text(mistyped := typo(path.read_text()))
    with pytest.raises(InputError, match=":2: not valid JSON"):
        cast(runs, path, 1)
    assert path.read_text() == mistyped


def test_a_path_that_keeps_nothing_is_refused(runs, tmp_path):
    for path in (Path("/dev/null"), tmp_path):
        with pytest.raises(InputError, match="is not a regular file"):
            cast(runs, path, 1)


@pytest.mark.parametrize(
    "lose",
    [
        lambda path, _: path.unlink(),
        lambda path, _: path.rename(path.with_name("moved.jsonl")),
        lambda path, _: shutil.rmtree(path.parent),
        lambda path, _: path.write_text(""),
        lambda path, earlier: path.write_text(earlier),
    ],
    ids=["deleted", "moved", "folder deleted", "emptied", "saved from an old buffer"],
)
def test_confirmed_votes_that_leave_the_file_are_written_again_at_the_latest_on_stopping(runs, tmp_path, lose):
    session = VotingSession(open_arena(runs), path := tmp_path / "votes" / "votes.jsonl", "")
    vote_for("good", session)
    earlier = path.read_text()
    change_to("poor", session)
    vote_for("good", session)
    lose(path, earlier)
    session.close()
    assert winners(path) == ["poor", "good"]


def test_an_edit_while_the_server_runs_stands(runs, path):
    session = VotingSession(open_arena(runs), path, "")
    vote_for("good", session)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"winner": "tie"}))
    assert session.act(Action("", "back"))["ballot"]["winner"] == "tie"
    path.write_text(path.read_text().replace('"voter": ""', '"voter": "ann"'))
    session.close()
    assert [(vote.voter, vote.winner) for vote in read_votes(path)] == [("ann", "tie")]


def test_a_disk_that_fills_in_mid_line_refuses_the_vote_and_keeps_the_others(runs, path):
    session = VotingSession(open_arena(runs), path, "")
    vote_for("good", session)
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 20, limits[1]))
    try:
        with pytest.raises(InputError, match=r"cannot be written \(File too large"):
            vote_for("poor", session)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before
    assert vote_for("poor", session)["voted"] == 2


def test_two_servers_on_one_file_give_each_pair_one_vote_and_confirm_only_that_one(runs, path):
    def vote_on_all(run):
        session, confirmed = VotingSession(open_arena(runs), path, ""), []
        while ballot := session.state()["ballot"]:
            answer = vote_for(run, session, ballot)
            confirmed += [] if answer["conflict"] else [run]
        return confirmed

    with ThreadPoolExecutor() as pool:
        good, poor = pool.map(vote_on_all, ("good", "poor"))
    assert sorted(winners(path)) == good + poor
    assert len(path.read_text().splitlines()) == len({vote.sample for vote in read_votes(path)}) == 8


def test_a_vote_from_elsewhere_is_told_in_the_sides_of_the_page_that_asks(runs, path):
    for _ in range(8):
        here, elsewhere = (VotingSession(open_arena(runs), path, "") for _ in "12")
        ballot = here.state()["ballot"]
        vote_for("good", elsewhere)
        answer = vote_for("poor", here, ballot)
        assert answer["conflict"]
        assert "good" in ballot["turns"][0][answer["recorded"]]["text"]


def test_a_ballot_outlives_its_server_but_not_its_replies_or_its_voter(runs, path, tmp_path):
    for _ in range(7):
        ballot = cast(runs, path, 0)["ballot"]
        assert not vote_for("good", VotingSession(open_arena(runs, seed=1), path, ""), ballot)["conflict"]
    ballot = cast(runs, path, 0)["ballot"]
    assert vote_for("good", VotingSession(open_arena(runs), path, "ann"), ballot)["conflict"]
    shutil.rmtree(runs[1])
    dialogue_run(tmp_path / "poor", ["Much better now."] * 8)
    assert vote_for("good", VotingSession(open_arena(runs), path, ""), ballot)["conflict"]
    assert winners(path) == ["good"] * 7


def test_joined_files_keep_the_votes_of_unnamed_voters_and_count_a_copy_once(runs, path, tmp_path):
    cast(runs, theirs := tmp_path / "theirs.jsonl", 3)
    cast(runs, path, 3)
    path.write_text(path.read_text() * 2 + theirs.read_text())
    assert winners(path) == ["good"] * 6


def test_votes_without_an_id_count_once_and_can_be_changed(runs, path):
    cast(runs, path, 2)
    lines = [json.loads(line) | {"time": "2026-12-01T09:30:00+00:00"} for line in path.read_text().splitlines()]
    released = [{name: value for name, value in line.items() if name != "id"} for line in lines]
    path.write_text("".join(json.dumps(line) + "\n" for line in [released[0] | {"winner": "tie"}, *released]))
    assert change_to("poor", VotingSession(open_arena(runs), path, ""))["voted"] == 2
    assert winners(path) == ["good", "poor"]


def test_text_beside_speech_would_not_be_blind(runs, path, tmp_path):
    with pytest.raises(InputError, match="cannot be voted on blind"):
        cast([runs[0], dialogue_run(tmp_path / "speaks", ["Yes."], hertz=300)], path, 0)
