"""Cutting audio, and telling a bad attempt from a good one. No model is loaded."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.measure.asr import failures, pauses
from pytest_spokenbench.measure.asr.failures import AsrChunk, Attempt, DecodingFault, Segment
from pytest_spokenbench.measure.asr.languages import by_language, confident, counting_as, main_language
from pytest_spokenbench.measure.audio_model import RATE
from tests.support.spoken import noise

TEN_SECONDS = AsrChunk(noise(10, -20), 15, "en")


def silence(seconds):
    return np.zeros(int(seconds * RATE), np.float32)


def attempt(*spans, cut_off=False):
    return Attempt([Segment(*span) for span in spans], cut_off, -0.2, 0.0)


@given(
    st.lists(st.tuples(st.floats(0.001, 9), st.sampled_from([-200, -45, -10])), min_size=1, max_size=5),
    st.floats(3, 28),
)
def test_cutting_loses_nothing_and_keeps_to_the_limit(spans, longest_s):
    frames = np.concatenate([noise(*span) for span in spans])
    pieces = pauses.pieces(frames, longest_s)
    assert all(0 < len(piece) <= longest_s * RATE for piece in pieces)
    assert np.array_equal(np.concatenate(pieces), frames)
    assert np.array_equal(np.concatenate(pauses.phrases(frames, 1.2)), frames)


def test_a_cut_falls_in_the_longer_pause():
    frames = np.concatenate([noise(12, -20), silence(0.5), noise(8, -20), silence(0.1), noise(15, -20)])
    first, _ = pauses.pieces(frames, 28)
    assert 12 < len(first) / RATE < 12.5


def test_trimming_drops_long_silence_and_no_sound():
    sounds = [noise(1, -48), noise(1, -65)]
    kept = pauses.trimmed(np.concatenate([silence(5), sounds[0], silence(5), sounds[1], silence(5)]))
    assert len(kept) / RATE == pytest.approx(2.8, abs=0.02)
    assert np.array_equal(kept[kept != 0], np.concatenate(sounds))


@pytest.mark.parametrize(
    ("spans", "dropped"),
    [
        ([(0, 5, "a", 18), (5, 10, "b", 18)], False),
        ([(0, 5, "a", 18)], True),
        ([(4, 10, "b", 20)], True),
        ([(0, 3, "a", 10), (6, 10, "b", 14)], True),
        ([(0, 3, "a", 30), (3, 10, "b", 6)], True),
        ([], True),
    ],
    ids=["whole", "end", "start", "middle", "thin", "nothing"],
)
def test_dropped_words(spans, dropped):
    assert failures.fault(TEN_SECONDS, attempt(*spans)) == (
        DecodingFault.DROPPED_WORDS if dropped else DecodingFault.NONE
    )


def test_background_noise_after_the_words_is_not_dropped_speech():
    def fault(decibels):
        chunk = AsrChunk(np.concatenate([noise(4, -20), noise(1, decibels)]), 10, "en")
        return failures.fault(chunk, attempt((0, 4, "a", 15)))

    assert (fault(-48), fault(-30)) == (DecodingFault.NONE, DecodingFault.DROPPED_WORDS)


def test_loops():
    once = (0, 10, " The cat sat on the mat.", 30)
    echoed = attempt(once, (10, 15, once[2], 7))
    assert failures.fault(TEN_SECONDS, attempt(once)) == DecodingFault.NONE
    for looped in attempt(once, cut_off=True), attempt((0, 10, " again and" * 20, 40)), echoed:
        assert failures.fault(TEN_SECONDS, looped) == DecodingFault.LOOP
    assert failures.transcript_of(TEN_SECONDS, echoed) == "The cat sat on the mat."


@given(st.lists(st.integers(100, 200), max_size=40), st.lists(st.integers(0, 9), min_size=1, max_size=3))
def test_a_stutter_is_found_whatever_came_before(opening, syllable):
    assert failures.ends_in_repetition(opening + syllable * 12)
    assert not failures.ends_in_repetition(syllable * 2 + list(range(100, 112 + len(opening))))


def test_a_repeated_sentence_is_a_repetition_and_no_tokens_are_not():
    assert failures.ends_in_repetition(list(range(8)) * 8)
    assert not failures.ends_in_repetition([])


@pytest.mark.parametrize(
    ("seconds", "detected", "expected", "spoken"),
    [
        (2, {"zh": 0.95, "en": 0.05}, "en", "zh"),
        (2, {"ja": 0.86, "en": 0.06}, "en", None),
        (0.8, {"zh": 0.99}, "en", None),
        (2, {"es": 0.95}, "en", "es"),
        (2, {"pt": 0.95}, "es", None),
        (4, {"pt": 0.95}, "es", "pt"),
        (4, {"ur": 0.95, "hi": 0.03}, "hi", "hi"),
        (4, {"ur": 0.95, "hi": 0.03}, "en", "ur"),
        (4, {}, "en", None),
    ],
)
def test_a_language_is_named_only_on_good_evidence(seconds, detected, expected, spoken):
    assert confident(noise(seconds, -20), counting_as(expected, detected), expected) == spoken


def test_a_reply_has_a_language_when_four_fifths_of_it_do():
    assert main_language([("zh", 5), ("en", 2), ("zh", 3)]) == "zh"
    assert main_language([("zh", 7), ("en", 3)]) is None
    assert main_language([]) is None


def test_dots_are_not_words():
    assert failures.transcript_of(TEN_SECONDS, attempt((0, 10, " . . . ...", 4))) == ""


def test_a_phrase_changes_language_only_on_good_evidence():
    heard = [(2, "es", 0.99), (2, "pt", 0.95), (2, "en", 0.6), (2, "en", 0.95), (4, "fr", 0.95)]
    runs = by_language([silence(length) for length, *_ in heard], [{code: odds} for _, code, odds in heard], "es")
    assert [(language, len(frames) / RATE) for language, frames in runs] == [("es", 6), ("en", 2), ("fr", 4)]
