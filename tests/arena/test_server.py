import json
import os
import threading
from http.client import HTTPConnection
from pathlib import Path

import pytest

from pytest_spokenbench import audio
from pytest_spokenbench.arena.access import access_token
from pytest_spokenbench.arena.pairs import open_arena
from pytest_spokenbench.arena.server import VoteServer
from pytest_spokenbench.arena.votes import read_votes
from pytest_spokenbench.arena.voting import VotingSession
from pytest_spokenbench.core.errors import InputError
from tests.support.dialogues import dialogue_run, wav


class Client:
    def __init__(self, server, path):
        self.server, self.path, self.prefix = server, path, f"/{server.token}"

    def ask(self, target, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.server.server_port)
        sent = {name: value for name, value in headers.items() if value}
        connection.request("GET" if body is None else "POST", self.prefix + target, body, sent)
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def ballot(self):
        return json.loads(self.ask("/ballot").body)["ballot"]

    def vote(self, choice="a", ballot=None, **headers):
        """Chooses on the given ballot, or on the next. The answer is kept."""
        ballot = ballot or self.ballot()
        body = json.dumps({"ballot": ballot["id"], "choice": choice, "replaces": ballot["winner"]})
        response = self.ask("/vote", body, **{"Origin": f"http://127.0.0.1:{self.server.server_port}", **headers})
        self.answer = json.loads(response.body) if response.status == 200 else None
        return response.status


@pytest.fixture
def runs(tmp_path):
    return [dialogue_run(tmp_path / name, ["Yes."] * 3, hertz=hertz) for name, hertz in (("low", 300), ("high", 500))]


@pytest.fixture
def client(runs, tmp_path):
    session = VotingSession(open_arena(runs), tmp_path / "votes.jsonl", "")
    with VoteServer(session, 0) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield Client(server, tmp_path / "votes.jsonl")
        server.shutdown()
    session.close()


def test_it_listens_on_loopback_and_takes_nothing_from_another_origin_or_host(client):
    assert client.server.server_address[0] == "127.0.0.1"
    for origin in (None, "null", "http://example.test", "http://127.0.0.1:1"):
        assert client.vote(Origin=origin) == 403
    assert client.vote(Host="example.test", Origin="http://example.test") == 403
    assert client.ask("/ballot", Host="localhost.example.test").status == 403
    assert read_votes(client.path) == []
    assert client.vote(Host="localhost:9000", Origin="http://localhost:9000") == 200, "a forwarded port works"


def test_without_the_printed_address_nothing_is_heard_or_voted(client):
    ballot, whole = client.ballot(), client.prefix
    assert client.ask("").getheader("Location") == f"{whole}/"
    for prefix in ("", whole[:-1], "/" + access_token(client.path, "ann")):
        client.prefix = prefix
        for target in ("/", "/ballot", "/" + ballot["turns"][0]["a"]["audio"]):
            assert client.ask(target).status == 403
        assert client.vote("a", ballot) == 403
    assert read_votes(client.path) == []


def test_a_key_that_others_can_read_or_that_cannot_be_kept_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setenv("SPOKENBENCH_CACHE", str(tmp_path / "cache"))
    token = access_token(path := tmp_path / "votes.jsonl", "")
    (key,) = (tmp_path / "cache").glob("vote-key-*")
    assert (access_token(path, ""), key.stat().st_mode & 0o777) == (token, 0o600)
    key.chmod(0o644)
    assert access_token(path, "") != token
    monkeypatch.setenv("SPOKENBENCH_CACHE", str(key))
    assert access_token(path, "") != access_token(path, "")


def test_it_serves_no_file_by_its_path(client, runs):
    client.ballot()
    for target in ("/votes.jsonl", "/audio/low.wav", "/audio/../run.json", "/%2e%2e/server.py", f"{runs[0]}/run.json"):
        assert client.ask(target).status == 404


def test_a_run_cannot_point_it_at_a_file_outside(client, runs, tmp_path, capsys):
    (tmp_path / "private.wav").write_bytes(wav(1))
    Path(runs[0], "low.wav").unlink()
    Path(runs[0], "low.wav").symlink_to(tmp_path / "private.wav")
    assert client.ballot() is None
    assert "leads outside" in capsys.readouterr().err


def test_audio_is_levelled_without_tags_and_comes_in_ranges(client, runs):
    Path(runs[0], "low.wav").write_bytes(wav(0.3, gain=0.1) + b"LIST\x10\0\0\0INFOIART\x04\0\0\0mine")
    targets = [f"/{client.ballot()['turns'][0][side]['audio']}" for side in "ab"]
    clips = [client.ask(target).body for target in targets]
    assert not any(b"IART" in clip for clip in clips)
    assert audio.decode(clips[0]).frames.std() == pytest.approx(audio.decode(clips[1]).frames.std(), rel=0.02)
    whole, size = clips[0], len(clips[0])
    for asked, start, end in (
        ("4-9", 4, 9),
        ("9-", 9, size - 1),
        ("-3", size - 3, size - 1),
        ("0-999999", 0, size - 1),
    ):
        response = client.ask(targets[0], Range=f"bytes={asked}")
        assert (response.status, response.body) == (206, whole[start : end + 1])
        assert response.getheader("Content-Range") == f"bytes {start}-{end}/{size}"
    assert client.ask(targets[0], Range=f"bytes={size}-").status == 416


def test_a_repeated_or_malformed_vote_is_not_counted(client):
    ballot = client.ballot()
    assert [client.vote(choice, ballot) for choice in ("best", "a", "a")] == [400, 200, 409]
    assert len(client.path.read_text().splitlines()) == 1


def test_a_vote_that_does_not_reach_the_disk_keeps_its_pair(client, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    ballot = client.ballot()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert client.vote() == 507
    assert (client.ballot(), read_votes(client.path)) == (ballot, [])
    assert client.vote() == 200


def test_a_skipped_pair_comes_last_and_a_changed_vote_replaces_the_old(client):
    ballot = client.ballot()
    skipped = ballot["instructions"]
    for choice in ("skip", "a", "back", "tie", "b"):
        assert client.vote(choice, ballot) == 200
        ballot = client.answer["ballot"]
    assert [vote.winner for vote in read_votes(client.path)] == ["tie", "b"]
    assert client.ballot()["instructions"] == skipped


def test_a_vote_file_keeps_its_port_and_a_second_server_takes_another(runs, tmp_path):
    session = VotingSession(open_arena(runs), tmp_path / "votes.jsonl", "")
    with VoteServer(session) as first, VoteServer(session) as second:
        assert first.url != second.url
        with pytest.raises(InputError, match=f"Port {first.server_port} cannot be used"):
            VoteServer(session, first.server_port)
    with VoteServer(session) as again:
        assert again.url == first.url
