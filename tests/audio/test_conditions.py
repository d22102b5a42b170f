"""Each condition, verified by measuring what it does to speech."""

import io
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import av
import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from pytest_spokenbench.audio import Clip, read
from pytest_spokenbench.audio.conditions import Condition, curve_of, parse_conditions
from pytest_spokenbench.audio.conditions.effects import SCALES
from pytest_spokenbench.audio.conditions.line import opus_file
from pytest_spokenbench.audio.conditions.room import ROOMS, impulse_response
from pytest_spokenbench.core.errors import InputError, StopRun
from tests.support.project import STARTER

EVERY = ["noise:-5", "babble:0", "room:0.5", "phone", "opus:6", "loss:30", "clip:0.01", "speed:1.5", "call"]


def condition(text, base=Path()):
    (found,) = parse_conditions([text], base)
    return found


def heard(text, clip, seed="a", base=Path()):
    return condition(text, base).apply(clip, seed)


def clip_of(sound, rate=16_000):
    return Clip(np.asarray(sound, np.float32).reshape(len(sound), -1), rate)


def decibels(power):
    return 10 * np.log10(power)


def snr(clean, noisy):
    """The ratio where the speech is within 30 dB of its loud moments, by other windows than the recipe's."""
    speech, mixed = clean.mono().astype(float), noisy.mono().astype(float)
    envelope = signal.fftconvolve(speech**2, np.ones(clean.rate // 40), "same")
    spoken = envelope > np.percentile(envelope, 98) / 1000
    return decibels(np.mean(speech[spoken] ** 2) / np.mean((mixed - speech)[spoken] ** 2))


def band(clip, low, high):
    frequencies, powers = signal.welch(clip.mono(), clip.rate, nperseg=clip.rate // 10)
    return decibels(powers[(frequencies >= low) & (frequencies <= high)].sum())


def pitch(clip):
    """The median, over the loud 40 ms, of the frequency at which the sound repeats."""
    sound = clip.mono(16_000)
    blocks = np.lib.stride_tricks.sliding_window_view(sound, 640)[::80]
    blocks = blocks[blocks.std(axis=1) > sound.std()]
    alike = np.fft.irfft(np.abs(np.fft.rfft(blocks, 2048)) ** 2)
    return 16_000 / np.median(40 + alike[:, 40:230].argmax(axis=1))


def envelope(clip, points=60):
    return [part.std() for part in np.array_split(clip.mono(), points)]


def decay_s(response, rate):
    """RT60 from the fall of Schroeder's curve between -5 and -35 dB."""
    left = np.cumsum(response[::-1].astype(float) ** 2)[::-1]
    fitted = np.flatnonzero((left < left[0] * 10**-0.5) & (left > left[0] * 10**-3.5))
    return -60 / np.polyfit(fitted / rate, decibels(left[fitted]), 1)[0]


@pytest.fixture(scope="module")
def speech():
    return read(STARTER / "uro/basic/Repeat/audio/audio_0001.ogg")


@pytest.fixture
def noises(tmp_path):
    random = np.random.default_rng(0)
    hum = 0.1 * np.sin(np.arange(44_100) * 2 * np.pi * 100 / 44_100) + 0.02 * random.standard_normal(44_100)
    knock = np.pad(0.2 * random.standard_normal(800), (400_000, 400_000))
    (tmp_path / "a+b").mkdir()
    for name, clip in {
        "cafe.wav": clip_of(np.stack([hum, -hum], axis=1), 44_100),
        "knock.wav": clip_of(knock),
        "a+b/cafe.wav": clip_of(hum),
        "a+b/Café @ 5=#.wav": clip_of(hum),
        "silent.wav": clip_of(np.full(8000, 0.1)),
    }.items():
        (tmp_path / name).write_bytes(clip.wav())
    (tmp_path / "text.wav").write_text("not audio")
    return tmp_path


@pytest.mark.parametrize("effect", ["noise", "babble", "file:cafe.wav"])
@pytest.mark.parametrize("rate", [8_000, 22_050, 48_000])
def test_noise_has_the_ratio_asked_for_however_long_the_pauses(speech, noises, effect, rate):
    quiet = clip_of(np.pad(speech.mono(rate) / 4, (rate, 4 * rate)), rate)
    for level in (-5, 15):
        noisy = heard(f"{effect}:{level}", quiet, base=noises)
        assert snr(quiet, noisy) == pytest.approx(level, abs=0.5)
        added = (noisy.frames - quiet.frames)[:, 0]
        assert decibels(added[-3 * rate :].var() / added[rate : 4 * rate].var()) == pytest.approx(0, abs=2)


def test_the_ratio_holds_on_recordings_of_people(reference_data):
    paths = sorted(reference_data.rglob("*.wav"))
    clips = [clip for clip in map(read, paths[:: max(1, len(paths) // 12)]) if clip.onset_s() is not None]
    assert clips
    for clip in (clip_of(clip.mono() / 8, clip.rate) for clip in clips):
        assert snr(clip, heard("babble:5", clip)) == pytest.approx(5, abs=0.5)


def test_white_noise_is_flat_and_keeps_its_ratio_for_a_model_that_takes_16_khz(speech):
    clean = speech.converted(48_000)
    noisy = heard("noise:5", clean)
    added = Clip(noisy.frames - clean.frames, 48_000)
    assert band(added, 100, 1100) == pytest.approx(band(added, 6000, 7000), abs=0.5)
    assert snr(clean.converted(16_000), noisy.converted(16_000)) == pytest.approx(5, abs=0.5)


def test_a_noise_file_that_is_mostly_silence_is_still_heard(speech, noises):
    clean = clip_of(speech.mono(16_000) / 8)
    # One knock can lie across the edge of a word, where two ways of finding the voiced part disagree.
    for seed in "abcd":
        assert snr(clean, heard("file:knock.wav:15", clean, seed, noises)) == pytest.approx(15, abs=3)


@pytest.mark.parametrize("effect", ["noise", "babble"])
def test_levels_share_their_noise_and_a_loud_mix_is_turned_down_not_clipped(speech, effect):
    noise = (heard(f"{effect}:20", speech).frames - speech.frames)[:, 0]
    loud = heard(f"{effect}:-20", speech).mono()
    assert 0.99 < np.abs(loud).max() < 1
    unclipped = speech.mono() + 100 * noise
    assert np.abs(loud - unclipped / np.abs(unclipped).max()).max() < 1e-3
    assert abs(np.corrcoef(loud, heard(f"{effect}:-20", speech, "b").mono())[0, 1]) < 0.2


def test_the_phone_keeps_300_to_3400_hz_in_eight_bits(speech):
    hiss = clip_of(0.1 * np.random.default_rng(0).standard_normal(64_000))
    for clip in (hiss, speech):
        line = heard("phone", clip)
        gains = {hz: band(line, hz - 10, hz + 10) - band(clip, hz - 10, hz + 10) for hz in (150, 400, 1000, 3300, 4500)}
        assert [gains[hz] for hz in (400, 1000, 3300)] == pytest.approx([0, 0, 0], abs=1)
        assert max(gains[150], gains[4500]) < -25
    line = heard("phone", hiss)
    assert [band(line, hz, hz) - band(hiss, hz, hz) for hz in (300, 3400)] == pytest.approx([-6, -6], abs=1.5)
    assert 100 < len(np.unique(heard("phone", speech.converted(8_000)).frames)) <= 256


def test_opus_has_its_bitrate_and_a_lower_one_is_further_from_the_speech(speech):
    alike = []
    for kbps in (6, 12, 32):
        with av.open(io.BytesIO(opus_file(speech, kbps))) as file:
            assert {packet.size * 8 * 50 for packet in file.demux() if packet.size} == {kbps * 1000}
        coded = heard(f"opus:{kbps}", speech)
        assert np.corrcoef(envelope(speech, 200), envelope(coded, 200))[0, 1] > 0.9
        before, after = (np.abs(signal.stft(clip.mono())[2]) for clip in (speech, coded))
        alike.append(-np.linalg.norm(before - after))
    assert alike == sorted(set(alike))


def test_packets_are_lost_in_bursts_and_a_higher_level_loses_the_same_and_more(speech):
    clip = clip_of(np.resize(speech.mono(16_000), 120 * 16_000) + 0.01)
    before = np.zeros(6000, bool)
    for percent in (3, 10, 30):
        packets = heard(f"loss:{percent}", clip).frames.reshape(6000, 320)
        lost = ~packets.any(axis=1)
        assert 100 * lost.mean() == pytest.approx(percent, abs=0.02)
        assert np.array_equal(packets[~lost], clip.frames.reshape(6000, 320)[~lost])
        # Losses that were independent would last 1.0 to 1.4 packets.
        assert 2.4 < lost.sum() / np.count_nonzero(np.diff(lost.astype(int), prepend=0) == 1) < 5
        assert lost[before].all()
        before = lost


@pytest.mark.parametrize("rt60", [0.2, 0.5, 2])
def test_every_room_decays_in_the_time_asked_for(rt60):
    times = [decay_s(impulse_response(rt60, number, 16_000), 16_000) for number in range(ROOMS)]
    assert times == pytest.approx([rt60] * ROOMS, rel=0.15 if rt60 < 0.5 else 0.05)
    assert len(set(times)) == ROOMS


def test_speech_rings_on_in_a_room_at_its_own_level(speech):
    sound = speech.mono(16_000)
    cut = clip_of(sound[: np.abs(sound[16_000:]).argmax() + 16_000])
    wet = heard("room:2", cut)
    tail = wet.mono()[len(cut.frames) :]
    assert len(tail) == pytest.approx(2 * 16_000, abs=2)
    assert decay_s(tail, 16_000) == pytest.approx(2, rel=0.15)
    assert decibels(wet.frames[: len(cut.frames)].var() / cut.frames.var()) == pytest.approx(0, abs=3)


@pytest.mark.parametrize("level", [0.1, 0.01])
def test_clipping_flattens_all_above_its_level_and_restores_the_loudness(speech, level):
    before, after = np.abs(speech.mono()), np.abs(heard(f"clip:{level}", speech).mono())
    assert np.mean(after == after.max()) == pytest.approx(np.mean(before >= level * before.max()), abs=0.001)
    assert decibels(np.mean(after**2) / np.mean(before**2)) == pytest.approx(0, abs=1)


@pytest.mark.parametrize("factor", [0.5, 0.75, 1.5, 2])
def test_speed_changes_the_tempo_and_keeps_the_pitch(speech, factor):
    changed = heard(f"speed:{factor}", speech)
    assert changed.duration_s == pytest.approx(speech.duration_s / factor, abs=0.001)
    assert np.corrcoef(envelope(speech, 30), envelope(changed, 30))[0, 1] > 0.9
    assert pitch(changed) == pytest.approx(pitch(speech), rel=0.04)


def test_effects_apply_from_left_to_right(speech):
    assert band(heard("phone+noise:5", speech), 4500, 7000) > band(heard("noise:5+phone", speech), 4500, 7000) + 40
    stepwise = heard("loss:2", heard("phone", heard("babble:15", speech)))
    assert np.array_equal(heard("call", speech).frames, stepwise.frames)


@pytest.mark.parametrize("text", EVERY)
def test_odd_audio_keeps_its_form_and_stays_within_full_scale(text):
    random = np.random.default_rng(0)
    for rate, count, channels, size in [
        (8_000, 1, 1, 1),
        (11_025, 90, 2, 1),
        (44_100, 9000, 2, 0),
        (48_000, 9000, 3, 1),
    ]:
        frames = (size * random.choice([-1, 1], (count, channels))).astype(np.float32)
        frames.flags.writeable = False
        result = heard(text, Clip(frames, rate))
        assert (result.rate, result.channels, result.frames.dtype) == (rate, channels, np.float32)
        assert np.abs(result.frames).max() < 1
    assert heard(text, Clip(np.zeros((0, 1), np.float32), 16_000)).duration_s == 0


def test_silence_gets_the_noise_that_usual_speech_would():
    assert decibels(heard("noise:10", clip_of(np.zeros(16_000))).frames.var()) == pytest.approx(-36, abs=0.2)


def test_threads_get_the_same_audio(speech):
    clip = clip_of(speech.mono(16_000)[:16_000])
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda text: heard(text, clip).pcm16(), sorted(EVERY * 3)))
    assert results == [heard(text, clip).pcm16() for text in sorted(EVERY) for _ in range(3)]
    assert Condition("").apply(clip, "a") is clip


def test_long_audio_takes_a_few_times_its_own_memory(speech):
    long = clip_of(np.resize(speech.mono(16_000), 180 * 16_000))
    for text in ("noise:5", "babble:5", "room:2", "phone", "loss:10", "clip:0.1", "speed:2"):
        heard(text, speech.converted(16_000))
        tracemalloc.start()
        heard(text, long)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 5 * long.frames.nbytes, text


def test_the_recipes_change_only_with_their_version(speech):
    """If this fails, baselines no longer hold: raise `VERSION`, and then write the new figures here."""
    assert condition("call").signature() == "conditions/1+babble@860873572e8a"
    figures = [float(np.dot(envelope(heard(text, speech), 20), np.arange(20))) for text in EVERY]
    assert figures == pytest.approx([25.99, 16.92, 9.39, 6.61, 7.16, 8.43, 12.25, 9.92, 6.89], rel=0.005)
    hiss = heard("noise:0", clip_of(np.zeros(16_000))).mono()
    assert hiss[:3] == pytest.approx([-0.00469, 0.03812, -0.02323], abs=1e-5)


def test_spellings_of_one_condition_give_one(noises):
    typed = ["Clean, NOISE:5dB,noise:5.0,", "noise: +5 + clean,noise:-0,room:.5s,loss:10%,babble:−5+Phone,call"]
    found = parse_conditions([*typed, "babble:15+phone+loss:2", "file:a+b/Café @ 5=#.wav:10+phone"], noises)
    names = ["", "noise:5", "noise:0", "room:0.5", "loss:10", "babble:-5+phone", "call", "file:Café_5_:10+phone"]
    assert [each.name for each in found] == names
    assert found[0] == Condition("")
    for codec in (msgspec.json, msgspec.msgpack):
        assert codec.decode(codec.encode(found), type=list[Condition]) == found


def test_a_name_with_one_level_is_a_point_on_a_curve():
    assert curve_of("babble:5+phone") == ("babble:*+phone", 5, "dB SNR", "lower")
    assert curve_of("phone+file:cafe:-2.5") == ("phone+file:cafe:*", -2.5, "dB SNR", "lower")
    assert curve_of("loss:3")[:2] == ("loss:*", 3)
    assert {curve_of(name) for name in ("", "phone", "call", "noise:5+loss:3", "voice:amy", "noise:x")} == {None}


def test_a_noise_file_is_signed_by_its_content_and_may_not_change_in_a_run(speech, noises):
    first = condition("file:cafe.wav:10", noises)
    (noises / "cafe.wav").rename(noises / "moved.wav")
    assert condition(f"file:{noises}/moved.wav:10").signature() == first.signature()
    (noises / "knock.wav").rename(noises / "cafe.wav")
    assert condition("file:cafe.wav:10", noises).signature() != first.signature()
    with pytest.raises(StopRun, match="has changed since the run began"):
        first.apply(speech, "a")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clean,bable:5", r"--conditions=bable:5: there is no such condition as bable\. Did you mean babble:5\?"),
        ("reverb:1", "Did you mean room:1"),
        ("noise=5", "Did you mean noise:5"),
        ("noise", r"noise takes a level from -20 to 60 \(dB SNR\), as in noise:5"),
        ("noise:nan", "takes a level"),
        ("room:500ms", "from 0.2 to 3"),
        ("loss:0.03", "from 0.1 to 90"),
        ("noise:15,5", "needs its effect's name each time"),
        ("phone:8", "phone takes no level"),
        ("phone+", "name is missing"),
        ("call+call+call", "9 effects"),
        ("file:cafe.wav", "a path with no comma in it, and then a level"),
        ("file:gone.wav:5", "there is no file .*gone.wav"),
        ("file:text.wav:5", "not audio in a known format"),
        ("file:silent.wav:5", "it is silent"),
        ("file:cafe.wav:5,file:a+b/cafe.wav:10", "would both go by the name cafe"),
    ],
)
def test_a_wrong_condition_is_refused_with_the_fix(noises, text, message):
    with pytest.raises(InputError, match=message):
        parse_conditions([text], noises)


PARTS = st.one_of(
    st.floats(each.lowest, each.highest).map(f"{name}:{{:f}}".format) for name, each in SCALES.items() if name != "file"
)


@given(st.lists(PARTS | st.sampled_from(["phone", "clean", "call"]), min_size=1, max_size=2))
def test_a_name_reads_back_as_the_same_condition(parts):
    found = condition("+".join(parts))
    assert condition(found.name or "clean") == found
    assert not set(found.name) & set("/@#,= ")


@given(st.lists(st.sampled_from([*SCALES, "phone", *":+,.-5 \0/~\ud800"])).map("".join))
def test_any_text_is_read_or_refused(text):
    with suppress(InputError):
        assert all(each.signature().startswith("conditions/") for each in parse_conditions([text], Path("/nowhere")))


def test_reading_the_option_loads_no_heavy_library():
    code = (
        "import sys, pathlib, pytest_spokenbench.audio.conditions as c;"
        "c.parse_conditions(['call,room:1,opus:6'], pathlib.Path());"
        "print({'scipy', 'av', 'pyroomacoustics'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
