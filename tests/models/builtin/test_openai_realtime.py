import threading
from contextvars import Context

from openai.types.realtime import RealtimeSessionCreateRequest

from pytest_spokenbench.audio import read
from pytest_spokenbench.models.builtin import openai_realtime
from pytest_spokenbench.models.host import turn
from pytest_spokenbench.models.host.caller import ModelCaller
from tests.support.model_servers import WORDS
from tests.support.model_servers_client import ask, connect, noise, picture, user
from tests.support.model_servers_live import RealtimeServer, unpacked


def test_a_question_is_sent_whole_before_a_response_is_asked_for(tmp_path):
    question = noise(tmp_path / "a.wav", 24_000, seconds=11)
    with RealtimeServer() as server:
        model = connect(openai_realtime, server, voice="marin", system="Be brief.", max_tokens="50")
        ask(model, user(question))
    events = server.requests[0]
    assert [event["type"].removeprefix("input_audio_buffer.") for event in events] == [
        *("session.update", "append", "append", "commit", "response.create"),
    ]
    session = events[0]["session"]
    assert (session["instructions"], session["max_output_tokens"]) == ("Be brief.", 50)
    assert (session["audio"]["input"]["turn_detection"], session["audio"]["output"]["voice"]) == (None, "marin")
    assert unpacked(events[1]["audio"]) + unpacked(events[2]["audio"]) == read(question.path).pcm16()


def test_a_question_in_several_parts_is_one_item(tmp_path):
    sound = noise(tmp_path / "a.wav", 24_000)
    with RealtimeServer() as server:
        model = connect(openai_realtime, server, output="text")
        heard = ask(model, user("Which?", sound, picture(tmp_path / "b.png")))
    assert (model.text_only, heard.text, heard.clip) == (True, WORDS, None)
    text, audio, image = server.requests[0][1]["item"]["content"]
    assert text == {"type": "input_text", "text": "Which?"}
    assert unpacked(audio["audio"]) == read(sound.path).pcm16()
    assert image["image_url"].startswith("data:image/png;base64,iVBOR")


def test_the_items_of_one_response_do_not_run_together():
    class TwoItems(RealtimeServer):
        def _events(self, speaks):
            said = [("a", "It is 1"), ("a", "2."), ("b", ""), ("b", "44"), ("b", "71"), ("c", " is the code.")]
            deltas = [{"type": "response.output_text.delta", "item_id": item, "delta": text} for item, text in said]
            return [*deltas, super()._events(speaks)[-1]]

    with TwoItems() as server:
        assert ask(connect(openai_realtime, server, output="text"), user("Hi")).text == "It is 12. 4471 is the code."


def test_thinking_sets_the_reasoning_effort():
    with RealtimeServer() as server:
        ask(connect(openai_realtime, server, thinking="low"), user("Hi"))
    assert RealtimeSessionCreateRequest(**server.requests[0][0]["session"]).reasoning.effort == "low"


def test_a_dialogue_that_is_ended_between_turns_has_its_session_closed():
    closed = threading.Event()

    class Watched(RealtimeServer):
        def _session(self, link):
            try:
                super()._session(link)
            finally:
                closed.set()

    question = {"role": "user", "parts": [{"kind": "text", "text": "Hi", "path": None}]}
    pending = turn.PendingReply({"dialogue": 7, "messages": [question], "last_turn": False, "seed": 0, "limit_s": 60})
    host = ModelCaller()

    def first_turn():
        turn.current.set(pending)
        host.respond(pending)
        host.end_turn(pending)

    with Watched() as server:
        host.model = connect(openai_realtime, server, output="text")
        Context().run(first_turn)
        assert not closed.is_set()
        host.end_dialogue(7)
        assert closed.wait(30)
        host.close()
