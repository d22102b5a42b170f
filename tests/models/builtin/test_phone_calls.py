"""The protocol and the turn-taking of `twilio:` and `websocket:`, over a real WebSocket on a virtual clock."""

import asyncio
import base64
import itertools
import json
import tempfile
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.asyncio.client import unix_connect
from websockets.asyncio.server import unix_serve

from pytest_spokenbench.audio import Clip
from pytest_spokenbench.core.errors import CallerTooSlow, LeftInSilence, ModelFailed, SessionLost, Unscored
from pytest_spokenbench.models.builtin.phone.call import Call
from pytest_spokenbench.models.builtin.phone.framing import Audio, Invalid, PcmFraming, TwilioFraming, mu_law_tables
from pytest_spokenbench.models.builtin.phone.lag import LagMeter
from pytest_spokenbench.models.builtin.phone.line import MAX_MESSAGE_BYTES, Line
from pytest_spokenbench.models.builtin.phone.options import DEFAULTS
from tests.support import virtual_time
from tests.support.phone_agents import handler, silence, speech

HELLO, QUESTION, ANSWER, MORE = "interruption/107", "interruption/106", "opening/101", "opening/102"
FRAME = 0.03
"""The agent hears a sound when its frame of 20 ms is over, and the detector's edges are to 10 ms."""
EDGES = 0.3
"""What a reply keeps around its speech."""


def seconds(name):
    return len(speech(name)) / 8000


def question(rate=8000, tail_s=0.0):
    frames = np.concatenate([speech(QUESTION, rate), silence(tail_s, rate)])
    return Clip(frames[:, None].astype(np.float32) / 32768, rate)


async def ask(call, *, is_last=False, limit_s=200, tail_s=0.0):
    return await call.say(question(call.line.rate, tail_s), "", limit_s, is_last=is_last)


async def one_question(call, **options):
    await call.greeting(200)
    return await ask(call, **options)


def dial(script, caller=one_question, rate=None, **patience):
    """Holds a call between the agent's script and the caller's. Gives the caller's result and the agent's end."""
    peers = []

    async def main(path):
        async with unix_serve(handler(script, peers, rate), path, ping_interval=None, compression=None):
            connection = await unix_connect(path, ping_interval=None, max_size=MAX_MESSAGE_BYTES)
            framing = PcmFraming(rate) if rate else TwilioFraming({"shop": "7"})
            line = Line(connection, framing, LagMeter())
            try:
                return await caller(Call(line, DEFAULTS._replace(**patience), None))
            finally:
                await line.hang_up()

    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        return virtual_time.run(main(f"{folder}/agent")), peers[0]


async def greets_and_answers(peer):
    await asyncio.sleep(0.5)
    await peer.say(speech(HELLO, peer.rate))
    while True:
        await peer.question(0.8)
        await peer.say(speech(ANSWER, peer.rate))


@pytest.mark.parametrize("rate", [None, 16_000, 44_100])
def test_each_reply_is_timed_from_the_last_word_and_the_greeting_is_no_part_of_it(rate):
    async def caller(call):
        return await call.greeting(200), await ask(call), await ask(call, tail_s=2)

    (greeting, *replies), _ = dial(greets_and_answers, caller, rate)
    assert greeting.clip.duration_s == pytest.approx(seconds(HELLO) + EDGES, abs=0.05)
    for reply in replies:
        assert reply.first_s == pytest.approx(0.8, abs=FRAME)
        assert reply.total_s == pytest.approx(reply.first_s, abs=0.011)
        assert reply.clip.duration_s == pytest.approx(seconds(ANSWER) + EDGES, abs=0.05)
        assert not reply.hung_up


def test_twilios_messages_come_in_its_shapes_and_in_real_time_with_silence_between_turns():
    async def caller(call):
        await call.greeting(200)
        await asyncio.sleep(3)
        await call.say(None, "12#", 200, is_last=False)

    _, peer = dial(greets_and_answers, caller, answer_s=1)
    connected, start, *rest, stop = [message for _, message in peer.messages]
    assert connected == {"event": "connected", "protocol": "Call", "version": "1.0.0"}
    assert start["start"]["customParameters"] == {"shop": "7"}
    assert start["start"]["mediaFormat"] == {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1}
    assert stop["stop"] == {name: start["start"][name] for name in ("accountSid", "callSid")}
    for number, message in enumerate([start, *rest, stop], 1):
        assert (message["sequenceNumber"], message["streamSid"]) == (str(number), start["start"]["streamSid"])
    media = peer.events("media")
    assert len(media) > 400
    for number, (at_s, message) in enumerate(media):
        assert at_s == pytest.approx(0.02 * (number + 1))
        assert base64.b64decode(message["media"].pop("payload")) == b"\xff" * 160
        assert message["media"] == {"track": "inbound", "chunk": str(number + 1), "timestamp": str(20 * number)}
    assert [each["dtmf"] for _, each in peer.events("dtmf")] == [{"track": "inbound_track", "digit": d} for d in "12#"]


def test_a_reply_to_key_presses_is_timed_from_the_last_one():
    async def script(peer):
        await peer.until(lambda: len(peer.events("dtmf")) == 4)
        await asyncio.sleep(0.6)
        await peer.say(speech(ANSWER))

    reply, _ = dial(script, lambda call: call.say(None, "1234", 200, is_last=False))
    assert reply.first_s == pytest.approx(0.6, abs=0.011)


@pytest.mark.parametrize("greets_after_s", [None, 7.0])
def test_the_caller_waits_for_a_late_greeting_and_then_goes_on_without_one(greets_after_s):
    async def script(peer):
        if greets_after_s:
            await asyncio.sleep(greets_after_s)
            await peer.play(speech(HELLO))
        await peer.question()
        await peer.say(speech(ANSWER))

    async def caller(call):
        return await call.greeting(200), await ask(call)

    (greeting, reply), _ = dial(script, caller)
    assert (greeting.clip is None) == (greets_after_s is None)
    assert reply.first_s == pytest.approx(0.8, abs=FRAME)
    assert reply.clip.duration_s == pytest.approx(seconds(ANSWER) + EDGES, abs=0.05)


@pytest.mark.parametrize(
    ("gap_s", "how", "is_last"),
    [(3.5, "waits", False), (3.5, "streams", False), (7, "queues", False), (9, "waits", True)],
)
def test_a_holding_line_and_the_answer_after_it_are_one_reply(gap_s, how, is_last):
    async def script(peer):
        await peer.question()
        if how == "waits":
            await peer.say(speech(HELLO))
            await asyncio.sleep(seconds(HELLO) + gap_s)
            await peer.say(speech(ANSWER))
        else:
            await peer.play(speech(HELLO), silence(gap_s), speech(ANSWER), speed=1 if how == "streams" else 50)

    reply, _ = dial(script, lambda call: ask(call, is_last=is_last))
    assert reply.first_s == pytest.approx(0.8, abs=FRAME)
    assert reply.clip.duration_s == pytest.approx(seconds(HELLO) + gap_s + seconds(ANSWER) + EDGES, abs=0.05)


@pytest.mark.parametrize("noise_dbfs", [None, -60, -45])
@pytest.mark.parametrize("speed", [1.0, 0.97])
def test_an_agent_that_streams_silence_or_noise_is_timed_by_its_speech(noise_dbfs, speed):
    """At 0.97 of real time, its stream falls ever further behind, as one with `sleep(0.02)` between frames does."""
    generator, queue = np.random.default_rng(0), []

    async def stream(peer):
        while True:
            noise = generator.normal(0, 32768 * 10 ** (noise_dbfs / 20) if noise_dbfs else 0, 160)
            noise[: len(queue)] += queue[:160]
            del queue[:160]
            await peer.say(noise.astype(np.int16))
            await asyncio.sleep(0.02 / speed)

    async def script(peer):
        async with asyncio.TaskGroup() as group:
            group.create_task(stream(peer))
            while True:
                await peer.question()
                queue.extend(speech(ANSWER))

    async def caller(call):
        return await call.greeting(200), await ask(call), await ask(call), call.line.now_s

    (greeting, *replies, now_s), _ = dial(script, caller, greeting_s=3)
    assert greeting.clip is None
    for reply in replies:
        assert 0.78 <= reply.first_s <= 0.87
        assert reply.clip.duration_s == pytest.approx(seconds(ANSWER) + EDGES, abs=0.2)
    assert now_s < 3 + 2 * (seconds(QUESTION) + 0.8 + seconds(ANSWER) + 4 + 0.5)


def test_packets_that_come_unevenly_leave_no_holes_in_the_reply():
    async def script(peer):
        await peer.question()
        await peer.play(speech(ANSWER, 16_000), jitter_s=0.07)

    reply, _ = dial(script, ask, rate=16_000)
    assert speech(ANSWER, 16_000).tobytes() in reply.clip.pcm16()
    assert reply.total_s == pytest.approx(0.8 + seconds(ANSWER), abs=0.1)


@pytest.mark.parametrize("rate", [None, 16_000])
def test_a_mark_comes_back_once_its_audio_is_played_or_cleared(rate):
    async def script(peer):
        for name in "played", "cleared", "never reached":
            await peer.say(silence(2, peer.rate))
            await peer.send("mark", mark={"name": name})
        await asyncio.sleep(3)
        await peer.send("clear")
        await asyncio.sleep(2)
        await peer.send("mark", mark={"name": "nothing queued"})

    _, peer = dial(script, lambda call: call.greeting(200), rate)
    echoes = {message["mark"]["name"]: at_s for at_s, message in peer.events("mark")}
    expected = {"played": 2, "cleared": 3, "never reached": 3, "nothing queued": 5}
    assert list(echoes) == list(expected)
    assert all(0 <= round(echoes[name] - at_s, 3) <= 0.02 for name, at_s in expected.items())


def test_audio_that_was_cleared_is_not_in_the_reply():
    async def script(peer):
        await peer.question()
        await peer.say(speech(ANSWER), speech(MORE))
        await asyncio.sleep(seconds(ANSWER))
        await peer.send("clear")

    reply, _ = dial(script, ask)
    assert reply.clip.duration_s == pytest.approx(seconds(ANSWER) + EDGES, abs=0.05)


def test_what_is_said_while_the_caller_thinks_is_waited_out_and_kept_but_not_timed():
    async def script(peer):
        await asyncio.sleep(2.5)
        await peer.say(speech(HELLO))
        await peer.question()
        await peer.say(speech(ANSWER))

    async def caller(call):
        await call.greeting(200)
        await asyncio.sleep(2)
        return await ask(call)

    reply, peer = dial(script, caller, greeting_s=1)
    assert peer.last_sound - seconds(QUESTION) > 2.5 + seconds(HELLO) + 0.9
    assert reply.first_s == pytest.approx(0.8, abs=FRAME)
    assert reply.clip.duration_s == pytest.approx(seconds(HELLO) + seconds(ANSWER) + 2 * EDGES, abs=0.1)


def test_talking_over_the_caller_earns_no_quick_latency():
    async def script(peer):
        await peer.sound()
        await asyncio.sleep(0.1)
        await peer.say(speech(ANSWER), speech(MORE))

    reply, _ = dial(script, ask)
    assert reply.first_s == pytest.approx(seconds(QUESTION) - 0.12, abs=FRAME)


def test_an_agent_that_hangs_up_is_heard_to_its_last_word():
    async def script(peer):
        await peer.question()
        await peer.say(speech(ANSWER))
        await peer.hang_up()

    async def caller(call):
        return await ask(call), await ask(call)

    (reply, after), _ = dial(script, caller)
    assert reply.hung_up
    assert reply.clip.duration_s == pytest.approx(seconds(ANSWER) + EDGES, abs=0.05)
    assert (after.clip, after.hung_up) == (None, True)


@pytest.mark.parametrize("rate", [None, 16_000])
@pytest.mark.parametrize("answers", [0, 1])
def test_what_is_still_queued_when_the_agent_hangs_up_is_never_heard(rate, answers):
    async def script(peer):
        await peer.question()
        await peer.say(speech(ANSWER, peer.rate), speech(MORE, peer.rate))
        await asyncio.sleep(answers * seconds(ANSWER))
        await peer.socket.close()

    reply, _ = dial(script, ask, rate)
    assert reply.hung_up
    assert (reply.clip.duration_s - EDGES if reply.clip else 0) == pytest.approx(answers * seconds(ANSWER), abs=0.05)


@pytest.mark.parametrize("is_last", [False, True])
@pytest.mark.parametrize(("speaks", "error"), [(False, LeftInSilence), (True, CallerTooSlow)])
def test_a_hang_up_while_our_caller_is_slow_is_not_the_agents_fault(is_last, speaks, error):
    async def script(peer):
        await asyncio.sleep(12)
        await peer.say(speech(MORE) if speaks else silence(1))
        await asyncio.sleep(3)
        await peer.socket.close()

    async def caller(call):
        await call.greeting(200)
        await asyncio.sleep(10)
        await ask(call, is_last=is_last)

    with pytest.raises(Unscored, match="hung up while our caller took") as raised:
        dial(script, caller)
    assert raised.type is error


@pytest.mark.parametrize(("delay_s", "freed_s"), [(0.8, 0.8), (7, 7), (15, 10), (60, 10)])
def test_other_calls_may_go_on_once_the_answer_has_begun_or_is_long_overdue(delay_s, freed_s):
    async def script(peer):
        await peer.question(delay_s)
        await peer.say(*[speech(ANSWER)] * 5)

    async def caller(call):
        await call.greeting(200)
        times = []
        await call.say(
            question(), "", 200, is_last=False, timed=lambda: times.append(asyncio.get_running_loop().time())
        )
        return times[0]

    freed_at, peer = dial(script, caller)
    assert -FRAME < freed_at - peer.last_sound - freed_s < 0.7


@pytest.mark.parametrize(("gap_s", "is_heard"), [(5, True), (9, True), (11, False)])
def test_the_caller_listens_on_after_a_holding_line(gap_s, is_heard):
    async def script(peer):
        await peer.question()
        await peer.say(speech(MORE))
        await asyncio.sleep(seconds(MORE) + gap_s)
        await peer.say(speech(ANSWER))

    async def caller(call):
        first = await one_question(call)
        await asyncio.sleep(3)
        return first, await call.listen_on(200)

    (first, more), _ = dial(script, caller)
    assert (more.clip is not None) == is_heard
    if is_heard:
        assert more.clip.duration_s == pytest.approx(seconds(ANSWER) + EDGES, abs=0.05)
        assert first.total_s + more.total_s == pytest.approx(0.8 + seconds(MORE) + gap_s, abs=FRAME)


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [(None, Unscored, "dropped"), (1012, Unscored, "dropped.*1012"), (1011, ModelFailed, "with an error.*1011")],
)
def test_a_line_that_breaks_in_mid_reply_gives_no_score_for_half_of_it(code, error, message):
    async def script(peer):
        await peer.question()
        await peer.play(speech(ANSWER)[:8000])
        if code:
            await peer.socket.close(code)
        peer.socket.transport.abort()

    with pytest.raises(error, match=message):
        dial(script, ask)


def test_an_agent_that_closes_at_once_has_refused_the_call():
    with pytest.raises(Unscored, match=r"before anyone had spoken.*unknown shop"):
        dial(lambda peer: peer.socket.close(reason="unknown shop"))


def test_an_agent_that_never_answers_is_silent_but_a_dead_line_is_unscored():
    async def caller(call):
        return await ask(call), call.line.now_s

    (reply, now_s), _ = dial(lambda peer: asyncio.sleep(0), caller)
    assert (reply.clip, reply.hung_up) == (None, False)
    assert now_s == pytest.approx(seconds(QUESTION) + 20, abs=0.3)
    assert reply.total_s == pytest.approx(20, abs=0.3)

    async def goes_dead(peer):
        peer.socket.transport.pause_reading()
        await asyncio.sleep(40)
        peer.socket.transport.abort()

    with pytest.raises(Unscored, match="went dead"):
        dial(goes_dead, ask, rate=8000, answer_s=0.5)


@pytest.mark.parametrize("step", [lambda call: call.greeting(10), lambda call: ask(call, limit_s=10)])
def test_an_agent_that_never_stops_talking_fails_within_the_limit(step):
    async def script(peer):
        while True:
            await peer.play(speech(ANSWER))

    async def caller(call):
        await asyncio.sleep(1)
        with pytest.raises(ModelFailed, match="did not stop talking"):
            await step(call)
        return call.line.now_s

    assert dial(script, caller)[0] < 11.1


@pytest.mark.parametrize(
    ("packet", "message"),
    [
        (bytes(32_000), "over 300 s of audio"),
        (b"", "40,001 messages"),
        ("x" * 500_000, "bytes in"),
        (bytes(MAX_MESSAGE_BYTES + 2), "a message of over"),
    ],
    ids=["audio", "empty frames", "text", "one message"],
)
def test_a_flood_fails_the_call_with_bounded_memory(packet, message):
    async def script(peer):
        while True:
            await peer.socket.send(packet)
            await asyncio.sleep(0)

    speech(QUESTION)
    # Tracing makes 40,000 messages slow, and empty ones hold nothing.
    if packet:
        tracemalloc.start()
    try:
        with pytest.raises(ModelFailed, match=f"flooded the line with.*{message}"):
            dial(script, rate=16_000)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_audio_without_the_streams_id_is_not_played_and_the_failure_says_so():
    async def script(peer):
        await peer.question()
        await peer.send("media", streamSid="MZ1", media={"payload": "AAAA"})

    with pytest.raises(ModelFailed, match="`media` without the `streamSid` of this call"):
        dial(script, ask, answer_s=2)


@pytest.mark.parametrize(
    ("when", "stall_s", "is_lost"),
    [
        ("question", 0.2, False),
        ("question", 0.5, True),
        ("wait", 0.05, False),
        ("wait", 0.2, True),
        ("reply", 5, False),
    ],
)
def test_a_stall_of_this_machine_is_never_the_agents_latency(when, stall_s, is_lost):
    loop = asyncio.get_running_loop

    async def script(peer):
        await peer.question()
        await peer.play(speech(ANSWER, 16_000))

    async def caller(call):
        at_s = {"question": 0.2, "wait": seconds(QUESTION) + 0.3, "reply": seconds(QUESTION) + 1.5}[when]
        loop().call_later(at_s, loop().stall, stall_s)
        return await ask(call)

    if is_lost:
        with pytest.raises(SessionLost, match="this machine fell"):
            dial(script, caller, rate=16_000)
        return
    reply, _ = dial(script, caller, rate=16_000)
    assert reply.first_s == pytest.approx(0.8, abs=FRAME)
    assert speech(ANSWER, 16_000).tobytes() in reply.clip.pcm16()


def test_mu_law_is_that_of_g711():
    encoded, decoded = mu_law_tables()
    assert decoded[[0x00, 0x7F, 0x80, 0xEF, 0xFF]].tolist() == [-32124, 0, 32124, 132, 0]
    values = np.arange(-32768, 32768)
    assert np.all(np.abs(decoded[encoded[values.astype(np.uint16)]] - values) <= np.abs(values) / 16 + 8)


@given(st.binary(max_size=40), st.lists(st.integers(0, 40), max_size=5))
def test_bare_pcm_may_be_split_anywhere(data, cuts):
    framing, edges = PcmFraming(16_000), [0, *sorted(cuts), 40]
    events = [framing.read(data[first:last]) for first, last in itertools.pairwise(edges)]
    assert all(len(event.pcm) % 2 == 0 for event in events)
    assert b"".join(event.pcm for event in events) == data[: len(data) // 2 * 2]


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["payload", "name"]), inner),
    max_leaves=3,
)


@given(st.sampled_from(["media", "mark"]) | JSON, JSON)
def test_any_message_is_read_or_named_as_invalid(kind, body):
    framing = TwilioFraming({})
    stream = json.loads(framing.start()[1])["streamSid"]
    event = framing.read(json.dumps({"event": kind, "streamSid": stream, "media": body, "mark": body}))
    if not isinstance(event, Invalid):
        assert isinstance(body["payload" if isinstance(event, Audio) else "name"], str)
