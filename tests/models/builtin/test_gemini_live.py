"""How Gemini Live's turns are told apart and timed, against a server that sends them as its SDK describes."""

import asyncio
import json
import time
from contextlib import ExitStack

import pytest

from pytest_spokenbench import Message, Part
from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.models.builtin import _gemini_turn, gemini
from pytest_spokenbench.models.host import turn
from tests.support.model_servers import TONE, b64
from tests.support.model_servers_client import ask, connect, user
from tests.support.model_servers_live import LiveServer, make_certificate

THINKER = "gemini-3.8-live-extended-thinking"
TOOL = {"name": "look_up", "description": "", "parameters": {"type": "object"}}
CALL = {"toolCall": {"functionCalls": [{"id": "c1", "name": "look_up", "args": {}}]}}


def content(**fields):
    return {"serverContent": fields}


def says(words):
    sound = {"inlineData": {"mimeType": "audio/pcm;rate=24000", "data": b64(TONE.pcm16())}}
    return content(modelTurn={"parts": [sound]}, outputTranscription={"text": words})


GENERATED, ENDED = content(generationComplete=True), content(turnComplete=True)
GOES_ON = content(turnComplete=True, interactionStatus="IN_PROGRESS")
IDLE = content(turnComplete=True, interactionStatus="IDLE")


class Scripted(LiveServer):
    """Answers each question or result with the next script, in which a number is a pause in seconds."""

    def __init__(self, certificate, scripts):
        super().__init__(certificate)
        self.scripts = list(scripts)

    def on_event(self, link, event):
        if setup := event.get("setup"):
            thinks = "extended-thinking" in setup["model"]
            if thinks != ("thinkingConfig" in setup["generationConfig"]):
                link.close(1007, "Thinking level is not supported for this model.")
            elif thinks and '"BLOCKING"' in json.dumps(setup):
                link.close(1007, "Blocking calls are not supported.")
            else:
                super().on_event(link, event)
        elif "tool_response" in event or "activityEnd" in event["realtime_input"]:
            for step in self.scripts.pop(0):
                if isinstance(step, dict):
                    link.send(json.dumps(step))
                else:
                    time.sleep(step)


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate := make_certificate(tmp_path / "loopback.pem")))
    with ExitStack() as servers:
        yield lambda *scripts: servers.enter_context(Scripted(certificate, scripts))


@pytest.fixture
def talk(tmp_path):
    """Holds a dialogue as the host does, and gives the host's answer for each round."""

    async def dialogue(model, turns, tools):
        conversation, rounds = [], []
        for number in range(turns):
            conversation.append(user("Which?"))
            while conversation[-1].role != "assistant":
                request = {"last_turn": number == turns - 1, "limit_s": 300, "seed": number, "messages": []}
                turn.current.set(pending := turn.PendingReply(request | {"audio_file": tmp_path / "chunks"}))
                pending.takes_calls = True
                async for chunk in model.respond(conversation, tools):
                    pending.add(chunk)
                pending.end()
                rounds.append(pending.finish())
                conversation.append(Message("assistant", [], state=pending.state))
                conversation += [Message("tool", [Part("text", text="1")], tool_call=call) for call in pending.calls]
        await model.close()
        return rounds

    return lambda model, turns=1, tools=(): asyncio.run(dialogue(model, turns, tools))


def texts(rounds):
    return [(each["text"] or "").strip() for each in rounds]


def test_the_wait_for_playback_is_not_timed(serve, talk):
    server = serve(*[[says("One."), GENERATED, 1.5, ENDED]] * 2)
    started = time.monotonic()
    rounds = talk(connect(gemini, server, "gemini-3.8-live", timeout="1"), turns=2)
    assert (texts(rounds), len(server.requests)) == (["One.", "One."], 1)
    assert sum(each["total_s"] for each in rounds) <= time.monotonic() - started - 2.5


def test_a_reply_with_no_turn_complete_is_whole_and_asked_for_once(serve, talk, monkeypatch):
    monkeypatch.setattr(_gemini_turn, "_LATE_S", 0.1)
    late_end = [content(interrupted=True), ENDED]
    last = [*late_end, says("Two"), GENERATED, content(outputTranscription={"text": " more."})]
    server = serve([says("One."), GENERATED], last)
    assert texts(talk(connect(gemini, server, "gemini-3.8-live"), turns=2)) == ["One.", "Two more."]
    assert len(server.requests) == 1


def test_tools_block(serve, talk):
    server = serve([CALL], [says("It is 7."), GENERATED, ENDED])
    assert texts(talk(connect(gemini, server, "gemini-3.8-live"), tools=[TOOL])) == ["", "It is 7."]
    [[declared]] = server.requests[0][0]["setup"]["tools"][0].values()
    assert declared["behavior"] == "BLOCKING"


@pytest.mark.parametrize("end", [GOES_ON, ENDED])
def test_a_holding_phrase_after_a_call_that_cannot_block_is_not_the_answer(serve, talk, end):
    server = serve([CALL, 0.6, says("One moment."), GENERATED, end], [says("It is 7."), GENERATED, IDLE])
    rounds = talk(connect(gemini, server, THINKER), tools=[TOOL])
    assert texts(rounds) == ["One moment.", "It is 7."]
    assert rounds[0]["chunks"][0]["at_s"] >= 0.6


def test_an_answer_that_follows_background_thinking_is_awaited_and_timed(serve, talk, monkeypatch):
    monkeypatch.setattr(_gemini_turn, "_TRAILING_S", 0.1)
    server = serve([says("Let me see."), GENERATED, 0.3, GOES_ON, 0.7, says("It is 7."), GENERATED, IDLE])
    (reply,) = talk(connect(gemini, server, THINKER, thinking="High"))
    assert (reply["text"], reply["total_s"] >= 1) == ("Let me see. It is 7.", True)
    assert list(server.requests[0][0]["setup"]["generationConfig"]["thinkingConfig"].values()) == ["HIGH"]


def test_a_late_end_that_promises_more_is_waited_out(serve, talk, monkeypatch):
    monkeypatch.setattr(_gemini_turn, "_LATE_S", 0.1)
    server = serve([CALL], [GOES_ON, 0.5, says("It is 7."), GENERATED, IDLE])
    assert texts(talk(connect(gemini, server, THINKER), tools=[TOOL])) == ["", "It is 7."]


def test_a_level_of_thinking_that_is_refused_stops_the_run_and_names_the_option(serve):
    with pytest.raises(StopRun, match="--model-option=thinking") as stopped:
        ask(connect(gemini, serve(), "gemini-3.8-live", thinking="low"), user("Hi"))
    assert "output=text" not in str(stopped.value)


def test_an_empty_turn_is_asked_again_and_then_is_the_models_silence(serve, talk):
    server = serve([ENDED], [says("One."), GENERATED, ENDED])
    assert texts(talk(connect(gemini, server, "gemini-3.8-live"))) == ["One."]
    model = connect(gemini, server := serve(*[[GENERATED, ENDED]] * 3), "gemini-3.8-live")
    model._has_spoken = True
    assert (texts(talk(model)), len(server.requests)) == ([""], 3)


def test_a_turn_that_a_filter_or_the_token_limit_ended_says_so(serve, talk):
    server = serve([content(turnComplete=True, turnCompleteReason="PROHIBITED_INPUT_CONTENT")])
    assert (talk(connect(gemini, server, "gemini-3.8-live"))[0]["cut_by"], len(server.requests)) == ("filter", 1)
    server = serve(*([says("It"), GENERATED, ENDED | {"usageMetadata": {"responseTokenCount": n}}] for n in (49, 50)))
    rounds = talk(connect(gemini, server, "gemini-3.8-live", max_tokens="50"), turns=2)
    assert [each.get("cut_by") for each in rounds] == [None, "max_tokens"]


def test_the_clock_starts_once_the_question_has_arrived(serve, talk, monkeypatch):
    """The server's answer to a ping stands for the end of a slow upload."""
    from websockets.protocol import Protocol

    def slow_to_pong(self, frame, receive=Protocol.recv_frame):
        time.sleep(1 if frame.opcode.name == "PING" else 0)
        receive(self, frame)

    monkeypatch.setattr(Protocol, "recv_frame", slow_to_pong)
    model, started = connect(gemini, serve([says("One."), GENERATED, ENDED]), "gemini-3.8-live"), time.monotonic()
    (reply,) = talk(model)
    assert reply["chunks"][0]["at_s"] <= time.monotonic() - started - 1
