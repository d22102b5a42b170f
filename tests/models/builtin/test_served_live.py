"""The served adapters in a live conversation, against loopback servers that detect turns and interrupt."""

import pytest
from msgspec.structs import replace
from openai.types.live import ClientEvent
from pydantic import TypeAdapter

from pytest_spokenbench.core.errors import Skipped, StopRun
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.live import timing
from tests.support.hosting import responses
from tests.support.live import TALKERS, answer, hold, starter
from tests.support.model_servers import KEY
from tests.support.model_servers_duplex import InterruptingLiveServer, InterruptingRealtimeServer, OpenAiLiveServer
from tests.support.model_servers_live import make_certificate


def interruption():
    sample = starter()["interruption/108"]
    return replace(sample, script=replace(sample.script, listen_s=2.1))


def served(spec, server, **settings):
    return ModelSettings(spec=spec, options={"base_url": server.url, "api_key": KEY}, **settings)


def in_step(tmp_path, adapter, server, env=(), log=None, **options):
    """The reply to the interruption, on a clock that waits for the server."""
    options |= {"adapter": adapter, "target": "test-live", "base_url": server.url, "api_key": KEY}
    settings = ModelSettings(spec=str(TALKERS.with_name("lockstep.py")), options=options, env=dict(env))
    (reply,) = hold(tmp_path, settings, [interruption()], log)
    return reply


def assert_stopped_and_answered(reply):
    score = timing.timing_score(Response(interruption(), (reply,), True))
    assert score.value == 100, score.reason
    assert reply.text.count("Good morning") == 2


def test_realtime_is_interrupted_and_tells_the_server_what_was_heard_of_each_item(tmp_path):
    """The first session is dropped, so another is opened."""
    with InterruptingRealtimeServer("drop", speech=answer()) as server:
        server.refuses_truncate = True
        reply = in_step(tmp_path, "openai_realtime", server)
    assert_stopped_and_answered(reply)
    sent = server.requests[-1]
    assert sent[0]["session"]["audio"]["input"]["turn_detection"]["type"] == "server_vad"
    cuts = [event for event in sent if event["type"] not in ("session.update", "input_audio_buffer.append")]
    assert {cut["type"] for cut in cuts} == {"conversation.item.truncate"}
    heard_s = reply.timeline.cuts[0] - reply.timeline.model[0][0]
    assert {cut["item_id"]: cut["audio_end_ms"] / 1000 for cut in cuts} == {
        "reply_1a": pytest.approx(heard_s, abs=0.15),
        "reply_1b": 0,
    }


def test_gemini_live_is_interrupted_within_one_session(tmp_path):
    certificate = make_certificate(tmp_path / "loopback.pem")
    with InterruptingLiveServer(certificate, speech=answer()) as server:
        assert_stopped_and_answered(in_step(tmp_path, "gemini", server, {"SSL_CERT_FILE": str(certificate)}))
    assert len(server.requests) == 1


def test_openai_live_is_interrupted_and_sent_only_events_that_its_sdk_knows(tmp_path):
    options, log = {"voice": "cedar", "system": "Be brief.", "eagerness": "low"}, []
    with OpenAiLiveServer(speech=answer()) as server:
        server.interjections = [{"type": "session.delegation.created", "delegation": {"id": "d1", "target": "client"}}]
        assert_stopped_and_answered(in_step(tmp_path, "openai_live", server, log=log, **options))
    (sent,) = server.requests
    for event in sent:
        assert TypeAdapter(ClientEvent).validate_python(event).to_dict() == event
    start, told, close = (event for event in sent if event["type"] != "session.input_audio.append")
    assert start["session"] == {
        "model": "test-live",
        "audio": {"format": {"type": "audio/pcm", "rate": 24_000}, "output": {"voice": "cedar"}},
        "instructions": "Be brief.",
        "speech_eagerness": "low",
    }
    assert (told["delegation_id"], close["type"], server.keys) == ("d1", "session.close", {KEY})
    assert "--model-option=backend=ID" in "".join(log)


def test_a_live_session_that_the_filter_ends_is_scored_as_it_is(tmp_path):
    with OpenAiLiveServer(speech=answer()) as server:
        server.interjections = [{"type": "session.closed", "reason": "content"}]
        reply = in_step(tmp_path, "openai_live", server, backend="gpt-6-luna")
    assert (reply.timeline.model, len(server.requests)) == ((), 1)
    assert server.requests[0][0]["session"]["delegation"] == {"type": "responses", "responses": {"model": "gpt-6-luna"}}


def test_openai_live_skips_turns_and_stops_on_a_bad_key(tmp_path):
    with OpenAiLiveServer("bad-key") as server:
        samples = [replace(interruption(), script=None), interruption()]
        skipped, stopped = responses(tmp_path, served("openai-live:gpt-live-1.2", server), samples)
    assert (type(skipped), type(stopped)) == (Skipped, StopRun)
    assert "only live conversations" in str(skipped)
    assert "was refused access" in str(stopped)


@pytest.mark.parametrize("spec", ["openai-realtime:test", "openai-live:test"])
def test_a_service_refuses_the_steps_clock(tmp_path, spec):
    with InterruptingRealtimeServer() as server, pytest.raises(StopRun, match="Use wall"):
        hold(tmp_path, served(spec, server, clock="steps"), [])
    assert not server.requests
