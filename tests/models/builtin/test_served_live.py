"""The served adapters in a live conversation, against loopback servers that detect turns and interrupt."""

import pytest
from msgspec.structs import replace

from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.core.samples import Response
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.live import timing
from tests.support.live import answer, hold, starter
from tests.support.model_servers import KEY
from tests.support.model_servers_duplex import InterruptingLiveServer, InterruptingRealtimeServer
from tests.support.model_servers_live import make_certificate


def interruption():
    sample = starter()["interruption/108"]
    return replace(sample, script=replace(sample.script, listen_s=2.1))


def served(spec, server, **settings):
    return ModelSettings(spec=spec, options={"base_url": server.url, "api_key": KEY}, **settings)


def on_time(held):
    """The replies, from the first of a few tries in which this machine kept up with the wall clock."""
    for _ in range(3):
        replies = held()
        if not any(isinstance(each, Unscored) and "behind" in str(each) for each in replies):
            return replies
    pytest.skip("this machine cannot keep up with the wall clock")


def assert_stopped_and_answered(reply):
    score = timing.timing_score(Response(interruption(), (reply,), True))
    assert score.value == 100, score.reason
    assert reply.text.count("Good morning") == 2


def test_realtime_is_interrupted_and_tells_the_server_what_was_heard(tmp_path):
    """The first session is dropped, so the conversation is held again."""
    with InterruptingRealtimeServer("drop", speech=answer()) as server:
        server.refuses_truncate = True
        (reply,) = on_time(lambda: hold(tmp_path, served("openai-realtime:test", server), [interruption()]))
    assert_stopped_and_answered(reply)
    sent = server.requests[-1]
    assert sent[0]["session"]["audio"]["input"]["turn_detection"]["type"] == "server_vad"
    (cut,) = [event for event in sent if event["type"] not in ("session.update", "input_audio_buffer.append")]
    assert (cut["type"], cut["item_id"]) == ("conversation.item.truncate", "reply_1")
    stopped_s = reply.timeline.overlap[0] + timing.stop_latency("interruption", reply.timeline)
    assert cut["audio_end_ms"] / 1000 == pytest.approx(stopped_s - reply.timeline.model[0][0], abs=0.5)


def test_gemini_live_is_interrupted_within_one_session(tmp_path):
    certificate = make_certificate(tmp_path / "loopback.pem")
    with InterruptingLiveServer(certificate, speech=answer()) as server:
        settings = served("gemini:test-live", server, env={"SSL_CERT_FILE": str(certificate)})
        (reply,) = on_time(lambda: hold(tmp_path, settings, [interruption()]))
    assert_stopped_and_answered(reply)


def test_a_service_refuses_the_steps_clock(tmp_path):
    with InterruptingRealtimeServer() as server, pytest.raises(StopRun, match="Use wall"):
        hold(tmp_path, served("openai-realtime:test", server, clock="steps"), [])
    assert not server.requests
