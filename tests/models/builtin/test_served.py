"""What every served adapter does about faults, through its real SDK."""

import asyncio
import time
from contextlib import ExitStack

import pytest

from pytest_spokenbench.core.errors import InputError, ModelFailed, Skipped, StopRun, Unscored
from pytest_spokenbench.models.builtin import _served, gemini, openai_chat, openai_realtime
from tests.support.model_servers import KEY, TONE, WORDS, ChatServer, GeminiServer
from tests.support.model_servers_client import ask, assistant, connect, film, hear, noise, user
from tests.support.model_servers_live import LiveServer, RealtimeServer, make_certificate

PROTOCOLS = {
    "chat": (openai_chat, ChatServer, {}),
    "chat-whole": (openai_chat, ChatServer, {"stream": "false"}),
    "realtime": (openai_realtime, RealtimeServer, {}),
    "gemini": (gemini, GeminiServer, {}),
    "live": (gemini, LiveServer, {"output": "speech"}),
}
every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)


@pytest.fixture
def served(protocol, tmp_path, monkeypatch):
    """Gives (server, model, question) for a server that starts with these faults."""
    adapter, kind, options = PROTOCOLS[protocol]
    certificate = make_certificate(tmp_path / "loopback.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))

    def start(*faults, **more):
        server = servers.enter_context(kind(certificate, *faults) if kind is LiveServer else kind(*faults))
        model = connect(adapter, server, **options, **more)
        return server, model, user(noise(tmp_path / "question.wav", getattr(model, "input_rate", 16_000)))

    with ExitStack() as servers:
        yield start


@every_protocol
@pytest.mark.parametrize("fault", ["drop", "throttle", "break", "error", "stop"])
def test_a_fault_is_retried_and_leaves_no_trace_in_the_reply(served, protocol, fault):
    server, model, question = served(fault)
    heard = ask(model, question)
    assert (heard.text, len(server.requests), server.keys) == (WORDS, 2, {KEY})
    assert model.text_only == (protocol == "gemini")
    assert heard.clip is None if model.text_only else heard.clip.pcm16() == TONE.pcm16()


@pytest.mark.parametrize(
    ("protocol", "endings"),
    [
        ("chat", ("length", "content_filter")),
        ("chat-whole", ("length", "content_filter")),
        ("realtime", ("max_output_tokens", "content_filter")),
        ("gemini", ("MAX_TOKENS", "SAFETY")),
        ("gemini", ("CONTINUATION", "MODEL_ARMOR")),
    ],
)
def test_a_reply_that_was_cut_short_says_by_what(served, endings):
    for ending, cut_by in zip((None, *endings), (None, "max_tokens", "filter"), strict=True):
        server, model, question = served()
        server.ending = ending
        heard = ask(model, question)
        assert (heard.text, heard.cut_by) == (WORDS, cut_by)


@every_protocol
def test_a_silent_server_is_asked_again(served):
    server, model, question = served("hang", timeout="0.7")
    assert ask(model, question).text == WORDS
    assert len(server.requests) >= 2


@pytest.mark.parametrize("protocol", ["realtime", "live"])
def test_a_throttled_handshake_is_retried(served):
    server, model, question = served("throttle-handshake")
    assert (ask(model, question).text, len(server.requests)) == (WORDS, 2)


@every_protocol
def test_a_service_that_keeps_failing_leaves_the_sample_unscored(served):
    _, model, question = served("error", "break", "error")
    with pytest.raises(Unscored, match="failed 3 times"):
        ask(model, question)


@pytest.mark.parametrize("protocol", ["chat"])
def test_retries_end_before_the_model_is_blamed_for_them(served, monkeypatch):
    monkeypatch.setattr(_served, "_WAITING_S", 0.1)
    _, model, question = served("hang", "hang", "hang", timeout="0.3")
    with pytest.raises(Unscored, match=r"0\.7 s of waits and retries"):
        ask(model, question)


@every_protocol
@pytest.mark.parametrize(
    ("fault", "advice"),
    [("bad-key", "--model-option=api_key a key"), ("quota", "--resume"), ("no-model", "Check the model id")],
)
def test_what_no_retry_can_fix_stops_the_run(served, fault, advice):
    server, model, question = served(fault)
    with pytest.raises(StopRun, match=advice) as stopped:
        ask(model, question)
    assert len(server.requests) == 1
    assert KEY not in str(stopped.value)


@every_protocol
def test_a_question_that_the_model_turns_down_is_its_failure(served):
    server, model, question = served("reject")
    with pytest.raises(ModelFailed, match="Audio is too long"):
        ask(model, question)
    assert len(server.requests) == 1


@pytest.mark.parametrize("protocol", ["chat"])
def test_a_request_too_large_to_send_is_not_the_models_failure(served):
    _, model, question = served("too-large")
    with pytest.raises(Unscored, match="413"):
        ask(model, question)


@pytest.mark.parametrize("protocol", ["chat"])
@pytest.mark.parametrize(("first", "last_error"), [("reject", StopRun), (None, ModelFailed)])
def test_rejections_stop_the_run_only_if_nothing_was_ever_answered(served, first, last_error):
    _, model, question = served(first, *["reject"] * 6)

    async def errors():
        found = [(await asyncio.gather(hear(model, [question]), return_exceptions=True))[0] for _ in range(7)]
        await model.close()
        return found

    found = asyncio.run(errors())
    assert (type(found[3]), type(found[-1])) == (ModelFailed, last_error)
    assert ("output=text" in str(found[-1])) == (last_error is StopRun)


@pytest.mark.parametrize("protocol", ["chat"])
def test_a_429_halves_the_requests_really_in_flight(served):
    server, model, question = served("throttle")
    server.delay_s = 30

    async def allowed_after_the_429():
        limit, calls = model.service.limit, [asyncio.create_task(anext(model.respond([question]))) for _ in range(8)]
        while limit.allowed == limit.ceiling:
            await asyncio.sleep(0.01)
        for call in calls:
            call.cancel()
        await model.close()
        return limit.allowed

    assert asyncio.run(allowed_after_the_429()) == 4


@pytest.mark.parametrize("protocol", ["realtime", "live"])
def test_opening_a_session_is_not_latency(served):
    server, model, question = served()
    server.set_up_s, server.delay_s = 0.5, 0.1
    started = time.monotonic()
    latency_s = ask(model, question).latency_s
    assert 0.1 <= latency_s <= time.monotonic() - started - 0.5


@pytest.mark.parametrize("protocol", ["chat", "gemini"])
def test_connecting_is_not_latency(served, monkeypatch):
    import anyio

    async def slow_connect(*args, connect_tcp=anyio.connect_tcp, **options):
        await asyncio.sleep(0.5)
        return await connect_tcp(*args, **options)

    monkeypatch.setattr(anyio, "connect_tcp", slow_connect)
    server, model, question = served()
    server.delay_s = 0.1
    started = time.monotonic()
    latency_s = ask(model, question).latency_s
    assert 0.1 <= latency_s <= time.monotonic() - started - 0.5


@pytest.mark.parametrize("protocol", ["chat", "realtime", "live"])
def test_media_that_cannot_be_sent_skips_the_sample(served, tmp_path):
    server, model, _ = served()
    with pytest.raises(Skipped, match="takes no video"):
        ask(model, user(film(tmp_path / "a.mp4")))
    assert server.requests == []


@pytest.mark.parametrize("protocol", ["chat", "gemini"])
def test_history_with_no_words_is_not_passed_off_as_silence(served):
    _, model, question = served()
    with pytest.raises(Skipped, match="no transcript"):
        ask(model, question, assistant(None, *question.parts), question)


@pytest.mark.parametrize("adapter", [openai_chat, openai_realtime, gemini])
@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("", {}, "no id"),
        ("m", {"output": "audio"}, "output=audio: give one of speech, text"),
        ("m", {"output": "text", "voice": "Ash"}, "voice=Ash has no effect"),
        ("m", {"max_tokens": "1.5"}, "max_tokens=1.5: give a whole number"),
        ("m", {"timeout": "nan"}, "timeout=nan: give a number"),
        ("m", {"base_url": "127.0.0.1:8000"}, "not an HTTP address"),
    ],
)
def test_a_wrong_option_is_named(adapter, target, options, message):
    with pytest.raises(InputError, match=message):
        adapter.load(target, **{"base_url": "http://127.0.0.1:9", "api_key": KEY, **options})
