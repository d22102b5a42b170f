import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.audio import Clip, read
from pytest_spokenbench.measure.delivery import describe, levelled, measure
from tests.support.project import tone


def clip(*parts, rate=16_000):
    return Clip(np.concatenate(parts, dtype=np.float32)[:, None], rate)


def gap(seconds):
    return np.zeros(round(16_000 * seconds))


@given(st.integers(70, 500), st.sampled_from([8_000, 16_000, 22_050, 48_000]))
def test_pitch_is_the_fundamental_even_when_a_harmonic_is_louder(hertz, rate):
    voice = 0.7 * tone(0.3, rate, hertz) + tone(0.3, rate, 2 * hertz) + 0.5 * tone(0.3, rate, 3 * hertz)
    assert measure(clip(voice, rate=rate), "").pitch_hz == pytest.approx(hertz, rel=0.04)


def test_rate_pauses_loudness_and_range_leave_out_the_silence_at_the_ends():
    low, high = tone(1, hertz=100), tone(1, hertz=200)
    found = measure(clip(gap(2), low, gap(0.1), low, gap(0.9), high, gap(3)), "It's 1,200.5 dollars, 你好 - OK?")
    assert (found.speech_s, *found.pauses_s) == pytest.approx((4, 0.9), abs=0.03)
    assert found.words_per_min == pytest.approx(6 * 60 / 4)
    assert found.loudness_dbfs == pytest.approx(20 * np.log10(0.3 / 2**0.5), abs=0.1)
    assert found.pitch_range_semitones == pytest.approx(12, abs=0.2)


def test_noise_has_no_pitch_and_silence_no_delivery():
    assert "no pitch; 0% voiced" in describe(clip(np.random.default_rng(0).normal(0, 0.05, 16_000)), "hush")
    assert {describe(quiet, "") for quiet in (clip(gap(0)), clip(gap(1)), clip(gap(1) + 0.5))} == {"silence"}


def test_real_speech_has_a_human_pitch(reference_data):
    for path in (reference_data / "real-speech").glob("*.wav"):
        found = measure(read(path), "")
        assert 80 < found.pitch_hz < 330, path.name
        assert found.voiced_share > 0.3, path.name


@given(st.floats(0.03, 3))
def test_levelling_reaches_one_loudness_from_any(gain):
    [level] = levelled([clip(gain * tone(0.2), gap(0.2))])
    assert measure(level, "").loudness_dbfs == pytest.approx(-23, abs=0.1)


def test_levelling_neither_clips_nor_turns_up_silence():
    [clicking] = levelled([clip(0.03 * tone(5), [0.9])])
    assert np.abs(clicking.frames).max() <= 1
    hiss = clip(np.random.default_rng(0).normal(0, 1e-3, 16_000))
    assert levelled([hiss])[0] is hiss
