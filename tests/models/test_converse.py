"""Live conversations through the real host: both clocks, faults, and turn detection."""

import subprocess
import textwrap
from array import array

import numpy as np
import pytest
from msgspec.structs import replace

from pytest_spokenbench import audio
from pytest_spokenbench.core.errors import ModelFailed, Skipped, StopRun, Unscored
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.samples import Tool
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.live import timing
from pytest_spokenbench.models.host.cueing import Cueing
from pytest_spokenbench.models.host.playback import Playback, mono_frames
from tests.models.test_contract import python39
from tests.support.live import RATE, TALKERS, clip, hold, starter, talker


def adapter(folder, source, **settings):
    head = (
        "import os, subprocess, sys, time\nfrom pytest_spokenbench import Reply\n"
        f"sys.path.append({str(TALKERS.parent)!r})\nfrom machine import Machine\nfrom talkers import Talker\n"
    )
    (folder / "mine.py").write_text(f"{head}{textwrap.dedent(source)}\ndef load():\n    return Mine()\n")
    return ModelSettings(spec=str(folder / "mine.py"), **settings)


def short(name="turn_taking/101", listen_s=0.3):
    sample = starter()[name]
    return replace(sample, script=replace(sample.script, listen_s=listen_s))


def latencies(sample, reply):
    return [read(sample.script.task, reply.timeline) for read in (timing.response_latency, timing.stop_latency)]


def test_the_microphone_gives_80_ms_frames_of_the_script_and_an_echo_is_one_frame_late(tmp_path):
    echo = """
        class Mine:
            input_rate = 24_000
            async def converse(self, microphone):
                async for frame in microphone:
                    assert len(frame) == 3840 and microphone.rate == 24_000
                    yield Reply(audio=frame, sample_rate=24_000)
    """
    (reply,) = hold(tmp_path, adapter(tmp_path, echo, clock="steps"), [short("pause/102")])
    track, halves = audio.read(reply.audio).frames, [clip("pause/102-1"), clip("pause/102-2")]
    assert reply.timeline.starts == pytest.approx((0.4, 1.4 + halves[0].duration_s), abs=0.021)
    for start_s, half in zip(reply.timeline.starts, halves, strict=True):
        first = round((start_s + 0.08) * RATE)
        errors = [np.abs(track[first + off :][: len(half.frames)] - half.frames).max() for off in range(-12, 13)]
        assert min(errors) < 1e-4


@pytest.mark.parametrize(("wait", "stop"), [(7, 3), (12, 6)])
def test_known_delays_are_measured_within_a_frame(tmp_path, wait, stop):
    """The model's delay counts from the frame in which the sound was, which ends up to 80 ms after the sound."""
    samples = [starter()[f"interruption/{number}"] for number in (102, 105, 108)]
    replies = hold(tmp_path, talker(tmp_path, manner="eager", wait=wait, stop=stop), samples)
    for sample, reply in zip(samples, replies, strict=True):
        assert latencies(sample, reply) == pytest.approx([(wait + 0.5) * 0.08, (stop - 0.5) * 0.08], abs=0.08)
        began_s = reply.timeline.overlap[0] - reply.timeline.model[0][0]
        assert began_s == pytest.approx(sample.script.cues[1].delay_s + 0.04, abs=0.08)


def test_a_conversation_in_a_bare_python_39_is_the_same_on_either_clock(tmp_path):
    subprocess.run([python39(), "-m", "venv", "--without-pip", tmp_path / "old"], check=True)
    python = str(tmp_path / "old/bin/python")
    paced = f"""
        class Mine(Talker):
            def __init__(self):
                super().__init__({str(tmp_path / "speech.wav")!r}, "polite", "", "")
                self.machine = Machine()

            def converse(self, microphone):
                return super().converse(self.machine.paced(microphone))
    """

    def held(settings):
        (reply,) = hold(tmp_path, settings, [starter()["interruption/102"]])
        return reply, audio.read(reply.audio).pcm16()

    expected = held(talker(tmp_path))
    assert expected[0].timeline.cuts, "the model spoke, and was interrupted"
    assert held(talker(tmp_path, {"python": python})) == expected
    assert held(adapter(tmp_path, paced, python=python, clock="wall")) == expected


def test_playback_keeps_gaps_and_drops_only_what_is_unplayed():
    playback = Playback(longest_s=3)
    for value, length_s, at_s in [(1, 0.5, 0.25), (2, 0.25, 0.3), (3, 1, 1.25)]:
        playback.add(array("h", [value] * round(8000 * length_s)), 8000, at_s)
    playback.flush(1.5)
    playback.add(array("f", [4 / 32768] * 80_000), 8000, 1.75)
    assert [value * 32768 for value in playback.track[1000::2000]] == [0, 1, 1, 2, 0, 3, 0, 4, 4, 4, 4, 4]
    with pytest.raises(ModelFailed, match="8,000 Hz, as before"):
        playback.add(array("h", [1]), 16_000, 2)


@pytest.mark.parametrize(("sounds_s", "closes_s"), [((), 12), ((2.5,), 12.5), ((2.5, 9), 19), (range(3, 99, 5), 62)])
def test_the_microphone_stays_open_for_what_follows_a_filler(sounds_s, closes_s):
    cueing = Cueing({"cues": [{"delay_s": 0, "duration_s": 2, "after_reply": False}], "listen_s": 60})
    while not cueing.is_over:
        cueing.advance(next((each for each in sounds_s if 0 <= each - cueing.now_s < 0.081), None))
    assert cueing.now_s == pytest.approx(closes_s, abs=0.17)


def test_a_chunk_may_have_any_usual_form(tmp_path):
    values = np.array([0, 8192, -16384, 0] * 4, np.int16)
    (tmp_path / "a.wav").write_bytes(wav := audio.from_array(np.stack([values, values], 1), 8000).wav())
    floats = values / 32768
    forms = [values, values.astype(int), values.tobytes(), values.tolist(), array("h", values), wav, tmp_path / "a.wav"]
    for form in [*forms, floats, floats.tolist(), floats.astype(np.float16)[None, None], np.stack([floats, floats])]:
        frames, _ = mono_frames(form)
        assert list(frames) == list(floats if frames.typecode == "f" else values)
    for form in (b"abc", b"OggS" + bytes(40), values.astype(np.uint8), np.zeros((20, 20)), 7, tmp_path / "none.wav"):
        with pytest.raises(ModelFailed, match="cannot be played"):
            mono_frames(form)


def test_a_fault_in_mid_conversation_costs_that_sample_alone(tmp_path):
    """Each faulty sample is known to the model by the frame in which its question ends."""
    messages = {"hang": "hung", "block": "hung", "crash": "exited with 3", "flood": "limit", "raise": "lost for words"}
    sample = short(listen_s=3)
    cue, ends = sample.script.cues[0], clip("turn_taking/101").duration_s
    delays = [(40 + 5 * place + 0.5) * 0.08 - ends for place in range(7)]
    samples = [replace(sample, script=replace(sample.script, cues=(replace(cue, delay_s=each),))) for each in delays]
    faults = ",".join(f"{46 + 5 * place}:{fault}" for place, fault in enumerate(messages))
    settings = talker(tmp_path, {"concurrency": 3, "timeout_s": 2}, faults=faults)
    first, *faulty, last = hold(tmp_path, settings, samples)
    for message, error in zip(messages.values(), faulty, strict=True):
        assert isinstance(error, ModelFailed)
        assert message in str(error)
    assert first.timeline.model
    assert last.timeline.model


def test_falling_behind_is_not_the_models_fault(tmp_path):
    """The conversation is frozen from outside, as a loaded machine would."""
    frozen = """
        class Mine:
            async def converse(self, microphone):
                async for frame in microphone:
                    subprocess.run(f"kill -STOP {os.getpid()}; sleep 0.3; kill -CONT {os.getpid()}", shell=True)
                    yield Reply()
    """
    (error,) = hold(tmp_path, adapter(tmp_path, frozen), [short()])
    assert isinstance(error, Unscored)
    assert "behind the wall clock" in str(error)


@pytest.mark.parametrize(
    ("delay", "onset_s"), [("machine.block(12)", 14 * 0.08), ("machine.stall(1, busy=True)", 2 * 0.08 + 1)]
)
def test_a_model_that_holds_up_its_loop_or_the_interpreter_is_charged_the_time(tmp_path, delay, onset_s):
    slow = f"""
        machine = Machine()

        class Mine:
            async def converse(self, microphone):
                frames = machine.paced(microphone)
                await frames.__anext__()
                {delay}
                machine.block(1)
                yield Reply(audio=[0.5, -0.5] * 4000, sample_rate=8000)
    """
    (reply,) = hold(tmp_path, adapter(tmp_path, slow), [short()])
    assert audio.read(reply.audio).onset_s() == pytest.approx(onset_s, abs=0.011)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("async def converse(self, microphone): pass", "must be an `async def` that yields"),
        ("async def converse(self, microphone): yield Reply(audio=bytes(20))", "needs its rate"),
        ("async def converse(self, microphone): yield Reply([float('nan')] * 80, 8000)", "NaN"),
    ],
)
def test_a_mistake_in_the_adapter_is_named(tmp_path, method, message):
    settings = adapter(tmp_path, f"class Mine:\n    {method}", clock="steps")
    error, skipped = hold(tmp_path, settings, [short(), replace(short(), script=None)])
    assert isinstance(error, ModelFailed)
    assert message in str(error)
    assert isinstance(skipped, Skipped)


def test_turn_detection_needs_respond(tmp_path):
    with pytest.raises(StopRun, match="only `converse`"):
        hold(tmp_path, talker(tmp_path, {"turn_detection": "silero"}), [])


def test_turn_detection_stops_the_playback_and_gives_the_model_what_was_heard(tmp_path):
    names, log = ["interruption/102", "pause/103", "user_backchannel/101"], []
    samples = [starter()[name] for name in names]
    settings = talker(tmp_path, {"turn_detection": "silero"}, manner="turns")
    # The first is held alone, since samples reach the model in any order.
    replies = hold(tmp_path, settings, samples[:1], log) + hold(tmp_path, settings, samples[1:])
    scores = [
        timing.timing_score(Response(sample, (reply,), True)) for sample, reply in zip(samples, replies, strict=True)
    ]
    assert [score.flags for score in scores] == [(), ("talked_over",), ("broke_off",)]
    response_s, stop_s = latencies(samples[0], replies[0])
    assert 0.5 <= response_s < 0.8
    assert 0.1 < stop_s < 0.4
    heard = "".join(log).splitlines()[1].split("; ")
    assert [each.split()[0] for each in heard] == ["user", "assistant", "user"]
    assert float(heard[1].split()[1]) == pytest.approx(1.5, abs=0.2)
    assert heard[1].endswith(" 1")


def test_on_the_wall_clock_a_turn_based_models_time_counts(tmp_path):
    """Its first reply comes after the pause has ended, so it is dropped and the whole question is asked."""
    sample, log = short("pause/101", listen_s=30), []
    settings = talker(tmp_path, {"turn_detection": "silero", "clock": "wall"}, manner="turns", delay_s=0.7)
    (reply,) = hold(tmp_path, settings, [sample], log)
    assert latencies(sample, reply)[0] >= 1.2
    role, length_s, state = "".join(log).splitlines()[1].split()
    assert (role, state) == ("user", "None")
    assert float(length_s) > reply.timeline.question[-1][1] - reply.timeline.question[0][0]


def test_a_reply_that_called_a_tool_is_not_dropped_and_asked_again(tmp_path):
    """As above, but the first reply makes a call. A model that was made to forget it would make it twice."""
    caller = """
        class Mine:
            tools = True
            def respond(self, conversation, tools=()):
                if not any(message.role == "tool" for message in conversation):
                    time.sleep(0.7)
                    return Reply(tool_calls=[{"name": "look_up", "arguments": {}}])
                return Reply([0.5, -0.5] * 4000, 8000)
    """
    sample = replace(short("pause/101", listen_s=2), tools=(Tool("look_up"),))
    (reply,) = hold(tmp_path, adapter(tmp_path, caller, turn_detection="silero"), [sample])
    assert [call.name for call in reply.tool_calls] == ["look_up"]
