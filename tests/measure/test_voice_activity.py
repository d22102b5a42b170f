"""Where the voice detector finds speech."""

import numpy as np
import pytest

from perf.speech_faults import at_tempo
from pytest_spokenbench.audio import Clip, read
from pytest_spokenbench.audio.synthesis import DEFAULT_VOICES, speak
from pytest_spokenbench.measure.audio_model import RATE
from pytest_spokenbench.measure.voice_activity import speech_in
from tests.support.project import tone
from tests.support.spoken import noise, said


def after_a_wait(frames):
    return Clip(np.pad(frames, round(0.6 * RATE)).astype(np.float32)[:, None], RATE)


@pytest.mark.models
@pytest.mark.parametrize("gain", [1, 0.05])
@pytest.mark.parametrize("pitch", [1, 1.6, 2])
def test_a_soft_or_high_voice_is_found_from_its_first_word(pitch, gain):
    high = Clip(said("Yes, it left this morning.")[:, None], round(pitch * RATE)).converted(RATE)
    clip = after_a_wait(gain * at_tempo(high, 1 / pitch).mono())
    assert speech_in(clip)[0][0] == pytest.approx(clip.onset_s(), abs=0.05)


def test_tones_and_noise_are_not_speech():
    for frames in (tone(1, hertz=200), tone(1, hertz=440), np.sign(tone(1, hertz=240)) / 4, noise(1, -20)):
        assert speech_in(after_a_wait(frames)) == ()


def test_the_faint_tail_after_a_last_consonant_is_not_speech():
    """The detector finds this "t" apart from its word."""
    clip = read(speak("My booking code is B, 3 5 8.", DEFAULT_VOICES["en"])).converted(8000, 1)
    last_sound_s = clip.duration_s - Clip(clip.frames[::-1], clip.rate).onset_s()
    assert speech_in(clip)[-1][1] == pytest.approx(last_sound_s, abs=0.04)
