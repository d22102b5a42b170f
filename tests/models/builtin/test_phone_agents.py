"""`twilio:` and `websocket:` through the real host and through pytest, against agents on loopback.

These run on the wall clock, so they allow any lag and assert no exact time. test_phone_calls.py has the timing.
"""

import asyncio
import json
import socket
from http import HTTPStatus

import numpy as np
import pytest

from pytest_spokenbench import audio
from pytest_spokenbench.core.errors import InputError, ModelFailed, Skipped, StopRun, Unscored
from pytest_spokenbench.core.samples import Dataset, Input, Sample, Turn
from pytest_spokenbench.core.settings import ModelSettings
from tests.support import live
from tests.support.hosting import responses
from tests.support.phone_agents import PIPECAT_PYTHON, AgentServer, pipecat_agent, silence, speech
from tests.support.project import CHEAP, SCRIPTED, STARTER
from tests.support.spoken import said

QUICK = {"greeting": "0", "pause": "0.5", "max_lag": "60"}
QUESTION = Input("audio", str(STARTER / "duplex/turn_taking/101.ogg"))
ANSWER = "opening/101"


def sample(*inputs, name="1"):
    return Sample(f"own/x/{name}", Dataset("own/x"), tuple(Turn((each,)) for each in inputs or [QUESTION]))


def settings(spec, more=(), **options):
    return ModelSettings(spec=spec, options=QUICK | options, **dict(more))


def flags(**options):
    return [f"--model-option={name}={value}" for name, value in (QUICK | options).items()]


async def answers(peer):
    while True:
        await peer.question()
        await peer.say(speech(ANSWER, peer.rate))


def test_a_dialogue_is_one_call_that_is_hung_up_at_its_end(tmp_path):
    async def script(peer):
        await peer.say(speech("interruption/107"))
        await peer.question()
        await peer.say(speech(ANSWER))
        await peer.until(lambda: len(peer.events("dtmf")) == 2)
        await peer.say(speech(ANSWER))

    with AgentServer(script) as server:
        given = settings(f"twilio:{server.url}", greeting="30", parameters='{"shop": "7"}', headers='{"X-Shop": "8"}')
        (response,) = responses(tmp_path, given, [sample(QUESTION, Input("keys", "4#"))])
        (peer,) = server.peers
    assert response.greeting.duration_s == pytest.approx(len(speech("interruption/107")) / 8000 + 0.3, abs=0.15)
    for turn in response.turns:
        assert turn.duration_s == pytest.approx(len(speech(ANSWER)) / 8000 + 0.3, abs=0.15)
    assert response.turns[0].first_audio_s > 0.7
    assert peer.socket.request.headers["X-Shop"] == "8"
    assert peer.events("start")[0][1]["start"]["customParameters"] == {"shop": "7"}
    assert peer.messages[-1][1]["event"] == "stop"


def test_an_agent_that_misbehaves_costs_that_call_alone(tmp_path):
    """The caller's key press tells the agent what to do."""

    async def script(peer):
        await peer.until(lambda: peer.events("dtmf"))
        match peer.events("dtmf")[0][1]["dtmf"]["digit"]:
            case "1":
                await peer.say(speech(ANSWER))
            case "2":
                await peer.say(*[speech(ANSWER)] * 50)
            case "3":
                while True:
                    await peer.say(silence(10))
                    await asyncio.sleep(0)
            case "4":
                peer.socket.transport.abort()

    with AgentServer(script) as server:
        given = settings(f"twilio:{server.url}", {"timeout_s": 12}, pause="2")
        samples = [sample(Input("keys", key), name=key) for key in "12345"]
        good, endless, flood, dropped, mute = responses(tmp_path, given, samples)
        assert len(server.peers) == 5
    assert good.duration_s > 1
    assert (type(endless), "did not stop talking" in str(endless)) == (ModelFailed, True)
    assert (type(flood), "flooded the line" in str(flood)) == (ModelFailed, True)
    assert (type(dropped), "the line was dropped" in str(dropped)) == (Unscored, True)
    assert mute.audio is None


def test_a_live_conversation_begins_after_the_greeting_and_comfort_noise_is_no_cue(tmp_path):
    queue, noise = [], np.random.default_rng(0).normal(0, 180, 1600)

    async def stream(peer):
        while True:
            frames = noise.copy()
            frames[: len(queue)] += queue[:1600]
            del queue[:1600]
            await peer.play(frames.astype(np.int16))
            await asyncio.sleep(0.02)

    async def script(peer):
        async with asyncio.TaskGroup() as group:
            group.create_task(stream(peer))
            queue.extend(speech("interruption/107", 16_000))
            await peer.question(1.5)
            queue.extend(np.tile(speech(ANSWER, 16_000), 8))
            await peer.sound()
            queue.clear()
            await peer.question()
            await peer.socket.close()

    with AgentServer(script, rate=16_000) as server:
        given = settings(f"websocket:{server.url}", greeting="30", pause="2")
        (reply,) = live.hold(tmp_path, given, [live.starter()["interruption/101"]])
        assert {len(frame) for _, frame in server.peers[0].messages} == {640}
    assert reply.greeting.duration_s > 1
    assert reply.hung_up
    timeline = reply.timeline
    assert timeline.question[-1][1] < timeline.model[0][0] < timeline.overlap[0]


def refuses(status, **headers):
    def answer(connection, request):
        response = connection.respond(status, "No.")
        response.headers.update(headers)
        return response

    return answer


@pytest.mark.parametrize(
    ("status", "message"),
    [(HTTPStatus.FORBIDDEN, "refused access.*headers="), (HTTPStatus.NOT_FOUND, "no WebSocket at that path")],
)
def test_a_refusal_stops_the_run_with_the_fix(tmp_path, status, message):
    with AgentServer(answers, process_request=refuses(status)) as server:
        (error,) = responses(tmp_path, settings(f"twilio:{server.url}"), [sample()])
    with pytest.raises(StopRun, match=message):
        raise error


def test_no_header_follows_a_redirect(tmp_path):
    with AgentServer(answers) as other:
        with AgentServer(answers, process_request=refuses(HTTPStatus.FOUND, Location=other.url)) as server:
            (error,) = responses(tmp_path, settings(f"twilio:{server.url}", headers='{"X-Key": "k"}'), [sample()])
        assert not other.peers
    assert (type(error), "redirects elsewhere" in str(error)) == (StopRun, True)


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("twilio:", {}, "twilio:wss://example.com/media"),
        ("ws://127.0.0.1:9", {}, "twilio:URL or websocket:URL"),
        ("twilio:https://127.0.0.1:9/voice", {}, "not that of the webhook"),
        ("websocket:ws://127.0.0.1:9", {"rate": "16"}, "rate=16: give one of 8000"),
        ("twilio:ws://127.0.0.1:9", {"rate": "8000"}, "takes headers, greeting, pause, timeout, max_lag, parameters"),
        ("twilio:ws://127.0.0.1:9", {"parameters": '{"shop": 7}'}, "values are in quotes"),
        ("twilio:ws://127.0.0.1:9", {"headers": '{"X": "a\\nb"}'}, "one line of ASCII"),
    ],
)
def test_a_wrong_address_or_option_is_named_before_any_call(tmp_path, spec, options, message):
    with pytest.raises((InputError, StopRun), match=message):
        responses(tmp_path, settings(spec, **options), [])


def test_what_the_line_cannot_carry_is_not_asked(tmp_path):
    given = settings("websocket:ws://127.0.0.1:9", {"turn_detection": "silero"})
    samples = [sample(Input("keys", "1")), sample(Input("text", "Hello")), live.starter()["pause/101"]]
    # A user's own test is unscored instead, since a skip would leave it green.
    assert [type(each) for each in responses(tmp_path, given, samples)] == [Unscored, Unscored, Skipped]


KEYS = ("pa55w0rd-in-login", "Zq8Xv2Lm9Rt4Wb7K", "in-the-query-91", "in-a-header-92", "in-a-parameter-93")


def with_keys(url):
    address = f"{url.replace('://', f'://me:{KEYS[0]}@')}/media/{KEYS[1]}?token={KEYS[2]}"
    headers, parameters = {"X-Api-Key": KEYS[3]}, {"secret": KEYS[4]}
    return [f"--model=twilio:{address}", *flags(headers=json.dumps(headers), parameters=json.dumps(parameters))]


def assert_no_keys(result):
    stored = b"".join(path.read_bytes() for path in result.folder.rglob("*") if path.is_file())
    assert not [key for key in KEYS if key in result.output or key.encode() in stored]


def test_keys_reach_the_agent_and_neither_the_log_nor_the_run(project):
    async def repeats_them(peer):
        request = peer.socket.request
        parameter = peer.events("start")[0][1]["start"]["customParameters"]["secret"]
        await peer.socket.close(1011, f"{request.path} {request.headers['X-Api-Key']} {parameter}")

    project.counting_dataset(1)
    with AgentServer(repeats_them) as server:
        reports = ("--html=run/report.html", "--junitxml=run/junit.xml")
        result = project.run(*with_keys(server.url), "--data=data", *SCRIPTED, *reports, out="run").ok(1)
        assert server.peers[0].socket.close_reason == f"/media/{KEYS[1]}?token={KEYS[2]} {KEYS[3]} {KEYS[4]}"
    assert "the agent ended the call with an error" in result.output
    assert_no_keys(result)


def test_doctor_checks_the_address_without_showing_its_keys(project):
    project.counting_dataset(1)
    result = project.spokenbench("doctor", *with_keys("ws://127.0.0.1:9"), "--data=data", *SCRIPTED)
    assert "its adapter and options are in order" in result.output
    assert not [key for key in KEYS if key in result.output]


def test_a_call_in_a_users_test_runs_under_conditions_and_is_hung_up_when_its_block_ends(project):
    project.write(
        "test_mine.py",
        f"""
        from pathlib import Path

        def test_calls(model):
            with model.call() as call:
                assert call.say(Path({QUESTION.value!r})).duration_s > 1
        """,
    )
    with AgentServer(answers, rate=8000) as server:
        options = (f"--model=websocket:{server.url}", *flags(rate="8000"), "--conditions=clean,noise:10")
        assert "2 passed" in project.run(*options, *SCRIPTED, path="test_mine.py").ok().output
        assert [peer.socket.close_code for peer in server.peers] == [1000, 1000]
    clean, noisy = sorted(
        np.square(np.frombuffer(b"".join(frame for _, frame in peer.messages), np.int16), dtype=float).sum()
        for peer in server.peers
    )
    assert noisy / clean == pytest.approx(1.1, abs=0.05)


def test_an_agent_that_is_not_running_stops_the_run_with_one_message(project):
    project.counting_dataset(3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = project.run(*with_keys(f"ws://127.0.0.1:{unused.getsockname()[1]}"), "--data=data", *SCRIPTED)
    assert result.code not in (0, 1), result.output
    assert "cannot be reached" in result.output
    assert "Traceback" not in result.output
    assert_no_keys(result)


SUITE = """
cases:
  - id: hours
    say: When are you open?
    must_say: Monday
  - id: two-turns
    say: [When are you open?, And on Saturday?]
    answer: five pm
  - id: cuts-in
    say:
      - Tell me all your opening hours.
      - interrupt: Sorry, when do you close on Saturday?
    answer: five pm
    never_say: holidays
  - id: only-in-the-greeting
    say: Which shop is this?
    must_say: bakery
"""


@pytest.mark.models
@pytest.mark.skipif(not PIPECAT_PYTHON.exists(), reason="`make .venv-pipecat/.installed` has not been run")
def test_a_real_pipecat_pipeline_passes_a_suite_and_its_greeting_is_no_answer(warm_project, tmp_path):
    texts = (
        "Welcome to the bakery.",
        "We are open from Monday to Friday, from nine in the morning until six in the evening, but not on holidays.",
        "On Saturday we close at five p.m.",
    )
    recordings = [audio.Clip(said(text)[:, None], 16_000).mono(8000) for text in texts]
    warm_project.write("shop.yaml", SUITE)
    with pipecat_agent(tmp_path, recordings, delay_s=0.7) as spec:
        options = flags(greeting="30", pause="2")
        result = warm_project.run(f"--model={spec}", *options, "--data=shop.yaml", *CHEAP).ok(1)
    scores = {name.removeprefix("suite/shop/"): score for name, score in result.scores.items()}
    assert scores == {"hours": 100, "two-turns": 100, "cuts-in": 100, "only-in-the-greeting": 0}, result.output
    assert all("bakery" in record["greeting"]["transcript"].lower() for record in result.records.values())


@pytest.mark.models
@pytest.mark.parametrize(("saves", "score"), [(True, 100), (False, 0)])
def test_a_simulated_caller_changes_the_state_on_the_agents_server(warm_project, saves, score):
    lines = ("Hello, how can I help you?", "What is your booking code?", "I have moved your appointment. Goodbye.")
    recordings = [(32767 * audio.Clip(said(line)[:, None], 16_000).mono(8000)).astype(np.int16) for line in lines]
    day = warm_project.write("day.txt", "Monday")

    async def script(peer):
        for recording in recordings[:-1]:
            await peer.say(recording)
            await peer.question()
        if saves:
            day.write_text("Tuesday")
        await peer.say(recordings[-1])
        await peer.hang_up()

    warm_project.write(
        "server.py",
        f"""
        class Server:
            @property
            def day(self):
                return open({str(day)!r}).read()
        """,
    )
    warm_project.write(
        "clinic.yaml",
        """
        world: server:Server
        cases:
          - id: move
            caller: {goal: I would like to move my appointment to Tuesday., knows: {booking code: B915}}
            state: {day: Tuesday}
        """,
    )
    with AgentServer(script) as server:
        result = warm_project.run(f"--model=twilio:{server.url}", *flags(greeting="30"), "--data=clinic.yaml", *CHEAP)
    assert result.scores == {"suite/clinic/move": score}, result.output
    assert "915" in result.records["suite/clinic/move"]["turns"][1]["question"].replace(" ", "")
