"""Each speech check on good speech, on speech with a known fault, and on what only looks like a fault."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perf.speech_faults import (
    ANSWERS,
    FAULTS,
    HARMLESS,
    at_tempo,
    babble,
    clipped,
    louder,
    muffled,
    noise,
    part,
    stalled,
)
from pytest_spokenbench.audio import Clip, decode, join, read
from pytest_spokenbench.audio.acoustics import analyse
from pytest_spokenbench.core.speech_checks import SPEECH_CHECKS
from pytest_spokenbench.files.text import read_rows
from pytest_spokenbench.metrics.reply_analysis import VERSION, listen
from pytest_spokenbench.metrics.speech_checks import CHECKS
from pytest_spokenbench.text.coverage import coverage, syllables
from tests.support.project import STARTER, tone
from tests.test_scorer_versions import assert_unchanged

# One line for each version ever released. Add lines; never change or remove one.
RELEASED = """
checks/1 f8e0f89b47d6533f
checks/2 9455e78313cc177d
"""


def question(dataset, number):
    folder = STARTER / "uro/basic" / dataset
    row = list(read_rows(folder / "test.jsonl"))[number - 1][1]
    return read(folder / row["source_wav"]), row["source_text"], "zh" if dataset.endswith("-zh") else "en"


ENGLISH, CHINESE = question("Repeat", 1), question("Repeat-zh", 2)
CLIP, TEXT, _ = ENGLISH
both_languages = pytest.mark.parametrize(("clip", "text", "language"), [ENGLISH, CHINESE], ids=["en", "zh"])


def heard(clip, text=TEXT, transcript=None, language="en", **more):
    """The findings for the clip as a run would store it. The transcript is the text, unless it is given."""
    return listen(decode(clip.wav()), text, text if transcript is None else transcript, language, **more)


def flagged(findings):
    return {name for name, value in findings.values.items() if SPEECH_CHECKS[name].is_outside(value)}


def marks(findings):
    return [(mark.check, mark.start_s, mark.end_s) for mark in findings.waveform.marks]


def test_good_speech_raises_no_flag():
    for dataset in ("Repeat", "Gsm8kEval", "StoralEval", "GaokaoEval", "APE-zh", "Claude-zh", "HSK5-zh", "LCSTS-zh"):
        for number in (2, 4):
            clip, text, language = question(dataset, number)
            found = heard(clip, text, language=language)
            assert (flagged(found), marks(found)) == (set(), []), (dataset, number)
            assert found.values.keys() == SPEECH_CHECKS.keys() - {"wrong_language"}


@both_languages
@pytest.mark.parametrize("fault", ["quiet", "clipped", "stall", "fast", "cut", "babble"])
def test_a_fault_is_flagged_by_its_check_alone(clip, text, language, fault):
    check, make = FAULTS[fault]
    transcript = text[: len(text) * 6 // 10] if fault == "cut" else text
    assert flagged(heard(make(clip), text, transcript, language)) == {check}


@pytest.mark.parametrize("hertz", [85, 120, 220, 300])
def test_a_rate_declared_too_low_moves_any_pitch_by_more_than_the_allowance(hertz):
    buzz = Clip(sum(tone(1, hertz=hertz * n) / n for n in (1, 2, 3))[:, None], 16_000)
    before, after = (heard(clip).values["pitch"] for clip in (buzz, FAULTS["rate"][1](buzz)))
    assert before == pytest.approx(hertz, rel=0.01)
    assert before - after > 1.5 * SPEECH_CHECKS["pitch"].max_drop


@pytest.mark.parametrize("levels", [(0.2, 1, 0.1, 0.1), (0, 1, 0.25, 0.2), (0.1, 0.2, 1, 0.2)])
def test_the_pitch_is_the_fundamental_however_weak(levels):
    voice = sum(level * tone(1, hertz=150 * n) for n, level in enumerate(levels, 1)) / 2
    assert heard(Clip(voice[:, None], 16_000)).values["pitch"] == pytest.approx(150, rel=0.01)


def test_bandwidth_is_that_of_the_voice_and_not_of_its_file_or_its_hiss():
    def bandwidth(clip):
        return heard(clip).values["bandwidth"]

    dull = muffled(CLIP)
    hissing = Clip(dull.frames + noise(dull, dull.duration_s, 0.003).frames, dull.rate)
    assert 11_000 <= bandwidth(CLIP) <= 12_000
    for same in (CLIP.converted(48_000), louder(CLIP, -20)):
        assert bandwidth(same) == pytest.approx(bandwidth(CLIP), abs=500)
    for clip in (dull, dull.converted(48_000), louder(dull, -30), hissing, join([hissing, noise(dull, 3)])):
        assert 7000 <= bandwidth(clip) <= 8000
    assert 3500 <= bandwidth(CLIP.converted(8000)) <= 4000


def test_loudness_is_that_of_the_standard():
    """BS.1770 puts a full-scale sine of 997 Hz in one channel at -3.01 LUFS."""
    for seconds in (0.1, 3):
        sine = Clip(tone(seconds, 48_000, 997)[:, None], 48_000)
        assert heard(sine).values["loudness"] == pytest.approx(-3.01 + 20 * math.log10(0.3), abs=0.15)


FORMS = HARMLESS | {
    "8 kHz": lambda clip: clip.converted(8000),
    "44.1 kHz": lambda clip: clip.converted(44_100),
    "stereo": lambda clip: clip.converted(48_000, 2),
    "opposite phase": lambda clip: Clip(clip.frames * np.float32([1, -1]), clip.rate),
    "offset": lambda clip: Clip(clip.frames + np.float32(0.1), clip.rate),
    "long silence after": lambda clip: join([clip, noise(clip, 10, 1e-4)]),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_the_audio_neither_makes_nor_hides_a_fault(form):
    before, after = (heard(clip) for clip in (CLIP, FORMS[form](CLIP)))
    assert not flagged(after)
    for name in ("loudness", "pitch", "speech_rate"):
        assert abs(after.values[name] - before.values[name]) < SPEECH_CHECKS[name].max_drop / 2
    assert flagged(heard(FORMS[form](clipped(CLIP)))) == {"clipping"}
    assert flagged(heard(FORMS[form](stalled(CLIP)))) == {"longest_pause"}
    in_a_vowel = Clip(CLIP.frames[: np.abs(CLIP.frames).argmax()], CLIP.rate)
    assert flagged(heard(FORMS[form](in_a_vowel), None, "Please repeat")) == {"cut_off"}


def test_a_quiet_voice_is_too_quiet_and_nothing_else():
    before, after = (heard(clip) for clip in (CLIP, louder(CLIP, -32)))
    assert flagged(after) == {"loudness"}
    assert after.values["speech_rate"] == pytest.approx(before.values["speech_rate"], abs=0.1)


def test_clipping_is_found_in_one_channel_on_one_side_and_beside_a_click():
    flat = clipped(CLIP).frames
    clicked = flat.copy()
    clicked[len(flat) // 2] = 1
    for frames in (np.hstack([CLIP.frames, flat]), np.minimum(CLIP.frames, flat.max()), clicked):
        found = heard(Clip(frames, CLIP.rate))
        assert flagged(found) == {"clipping"}
        assert 0 < len(marks(found)) <= 12
    assert heard(Clip(tone(2)[:, None], 16_000)).values["clipping"] == 0


def _filling(kind):
    hiss = noise(CLIP, 3, 0.008).frames
    if kind == "rumble":
        hiss = np.convolve(hiss[:, 0], np.ones(100) / 10, "same")[:, None]
    if kind == "hum":
        hiss = tone(3, CLIP.rate, 50)[:, None] / 30
    if kind == "clicks":
        hiss = hiss * 10 * (np.arange(len(hiss)) % CLIP.rate // 100 == 100)[:, None]
    return Clip(hiss.astype(np.float32), CLIP.rate)


@pytest.mark.parametrize("kind", ["hiss", "rumble", "hum", "clicks"])
def test_low_noise_does_not_hide_a_stall(kind):
    found, middle = heard(stalled(CLIP, _filling(kind))), CLIP.duration_s / 2
    assert flagged(found) == {"longest_pause"}
    assert marks(found) == [("longest_pause", pytest.approx(middle, abs=0.2), pytest.approx(middle + 3, abs=0.2))]


def test_a_wait_before_the_first_word_is_a_pause():
    assert flagged(heard(join([noise(CLIP, 3), CLIP]))) == {"longest_pause"}


def test_a_cut_between_words_is_found_from_the_text():
    whole = f"{TEXT} Then we had lunch in the garden behind the library."
    found = heard(CLIP, whole, TEXT)
    assert flagged(found) == {"cut_off"}
    assert marks(found)[0][2] == pytest.approx(CLIP.duration_s, abs=0.3)
    assert flagged(heard(CLIP, whole * 10, "Something else was heard in this one altogether.")) == {"cut_off"}


def test_a_cut_in_a_soft_sound_is_found_though_the_transcript_is_whole():
    text, clip = "The morning train was late, so we walked to the office.", read(ANSWERS / "Repeat-1.ogg")
    cuts = [Clip(clip.frames[: round((analyse(clip).sound[1] - s) * clip.rate)], clip.rate) for s in (0.1, 0.3, 0.5)]
    assert any(analyse(cut).ending_db < -12 for cut in cuts)
    for cut in cuts:
        assert flagged(heard(cut, text)) == flagged(heard(join([cut, noise(cut, 0.3)]), text)) == {"cut_off"}


def test_a_rooms_rumble_at_the_end_is_no_cut():
    rumble = Clip(tone(0.3, CLIP.rate, 35)[:, None] / 4, CLIP.rate)
    assert not flagged(heard(join([CLIP, rumble])))


def test_last_words_that_are_misheard_are_not_cut_off():
    clip, text, language = CHINESE
    assert not flagged(heard(clip, text, text[:-6] + "黄浦殿南翔", language))


def test_speech_with_no_silence_after_it_is_not_cut_off():
    last = np.flatnonzero(np.abs(CLIP.frames[:, 0]) > 0.02)[-1]
    assert not flagged(heard(Clip(CLIP.frames[:last], CLIP.rate)))


@pytest.mark.parametrize(
    "text",
    [
        f"<think>They want it repeated, word for word, so I shall do just that.</think>{TEXT}<|im_end|>",
        f"## **{TEXT}** 😊🚂",
        f"{TEXT}\n```python\nfor train in timetable:\n    print(train.name, train.delay)\n```",
        f"{TEXT} https://example.org/morning/trains/late/again/timetable",
        f"{TEXT} (said in a warm and friendly voice) [laughs softly] *smiles at the listener*",
        "",
        None,
    ],
)
def test_what_a_voice_may_skip_is_not_missed(text):
    assert not flagged(heard(CLIP, text, TEXT))


@pytest.mark.parametrize(
    "transcript",
    [
        TEXT + " Thank you for watching, and see you next time.",
        TEXT + " To the office." * 20,
        TEXT + " [Music playing softly in the background]",
        "Please repeat after me: The morning train",
        "Please repeat after me. Walked to the office.",
        "Police reap it after me the mourning rain was laid so we worked too the of his",
    ],
)
def test_the_transcribers_errors_raise_no_flag(transcript):
    assert not flagged(heard(CLIP, TEXT, transcript))


def test_a_slow_voice_is_not_taken_for_a_transcriber_that_dropped_words():
    slow = at_tempo(CLIP, 0.5)
    assert flagged(heard(slow)) <= {"speech_rate"}
    assert "cut_off" in flagged(heard(slow, f"{TEXT} Then we had lunch in the garden.", TEXT))


def test_extra_speech_is_found_and_marked_wherever_it_is():
    other, said, _ = question("Repeat", 2)
    first, second = CLIP.duration_s, other.duration_s
    for clips, text, transcript, place in [
        ([CLIP, other], TEXT, f"{TEXT} {said}", (first, first + second)),
        ([other, CLIP], TEXT, f"{said} {TEXT}", (0, second)),
        ([CLIP] * 3, None, f"{TEXT} " * 3, (first, 3 * first)),
        ([CLIP, noise(CLIP, 3, 0.05)], TEXT, TEXT, (first, first + 3)),
        ([CLIP, babble(CLIP, 8)], TEXT, TEXT, (first + 2, first + 8)),
    ]:
        found = heard(join(clips), text, transcript)
        assert "extra_speech" in flagged(found)
        assert marks(found) == [("extra_speech", *(pytest.approx(each, abs=1.6) for each in place))]


def test_a_short_reply_has_no_rate_and_no_flag():
    found = heard(part(CLIP, 0, 0.32), "B.", "Bee")
    assert "speech_rate" not in found.values
    assert not flagged(found)


def test_a_tune_is_not_held_to_the_rules_of_speech():
    tune = Clip(np.concatenate([tone(1.2, hertz=hertz) / 2 for hertz in (440, 494, 523)])[:, None], 16_000)
    found = heard(tune, "La la la.", "", may_sing=True)
    assert (found.values.keys(), flagged(found)) == ({"loudness", "clipping", "longest_pause", "duration"}, set())
    assert "extra_speech" in flagged(heard(tune, "La la la.", ""))


def test_silence_has_an_outline_and_no_values():
    for level in (0, 0.001):
        found = heard(noise(CLIP, 2, level), TEXT, "")
        assert (found.values, len(found.waveform.peaks), marks(found)) == ({}, 120, [])


def test_a_dialogue_has_the_value_of_its_bad_turn():
    combined = {check.name: check.combine for check in CHECKS}
    assert combined["loudness"]([-20, -20, -20, -40]) == -40
    assert combined["loudness"]([-5, -35]) == -5
    assert combined["loudness"]([-20, -22]) == -21
    assert combined["bandwidth"]([12_000, 8000]) == 8000
    assert combined["speech_rate"]([4, 4, 9]) == 9
    assert combined["longest_pause"]([0.2, 3, 0.1]) == 3
    assert combined["cut_off"]([0, 100, 0]) == combined["wrong_language"]([100, 0]) == 100


@pytest.mark.parametrize(
    ("text", "language", "count"),
    [
        ("The morning train was late, so we walked to the office.", "en", 13),
        ("Please make a little table of the places you've visited.", "en", 14),
        ("It costs $25, or 40% less than in 1984.", "en", 20),
        ("今天天气很好，有300名学生。", "zh", 12),
        ("La casa es muy grande y bonita.", "es", 11),
        ("Доброе утро, как дела?", "ru", 8),
    ],
)
def test_syllables_are_counted_to_within_a_sixth(text, language, count):
    assert syllables(text, language) == pytest.approx(count, rel=1 / 6)


@given(st.none() | st.text(), st.text(), st.sampled_from(["en", "zh", "fr", None]))
def test_any_text_has_a_coverage(text, transcript, language):
    found = coverage(text, transcript, language)
    assert all(0 <= value < math.inf for value in found)
    assert found.unsaid <= found.required
    assert found.added <= found.heard


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.integers(1, 6000), st.sampled_from([0, 3e-5, 0.01, 1]), st.booleans()), min_size=1, max_size=4
    ),
    st.sampled_from([4000, 11_025, 16_000, 96_000]),
    st.integers(1, 3),
    st.sampled_from(["", "Yes, it is a very good one."]),
)
def test_any_sound_has_finite_values_and_marks_within_it(parts, rate, channels, transcript):
    random = np.random.default_rng(0)
    frames = [
        level * (np.ones((n, channels)) if flat else random.uniform(-1, 1, (n, channels))) for n, level, flat in parts
    ]
    clip = Clip(np.concatenate(frames).astype(np.float32), rate)
    found = heard(clip, None, transcript)
    assert all(map(math.isfinite, found.values.values()))
    assert all(0 <= start <= end <= clip.duration_s + 0.02 for _, start, end in marks(found))


def test_the_checks_change_only_with_their_version():
    """Values are rounded further than they are stored, since processors may differ in the last digit."""
    outputs = []
    for clip, text, language in (ENGLISH, CHINESE):
        changed = [make(clip) for name, (_, make) in FAULTS.items() if name not in ("fast", "language")]
        cases = [(each, text, text) for each in (clip, *changed, stalled(clip, _filling("hiss")))]
        cases += [(clip, text * 2, text), (join([clip] * 3), None, text * 3), (clip, "It is 1,250 (or so).", text)]
        for case in cases:
            found = heard(*case, language)
            outputs.append([{name: round(value, 1) for name, value in found.values.items()}, marks(found)])
    assert_unchanged(VERSION, outputs, RELEASED)


@pytest.mark.parametrize("rate", [24_000, 44_100])
@pytest.mark.parametrize("true_rate", [8000, 11_025, 16_000])
def test_crude_upsampling_and_clipping_do_not_hide_lost_treble(true_rate, rate):
    dull = CLIP.converted(true_rate)
    frames = dull.mono()
    times = np.arange(int(len(frames) * rate / true_rate)) * true_rate / rate
    smooth = dull.converted(rate).mono()
    clipped = [np.clip(smooth, -share * smooth.max(), share * smooth.max()) for share in (0.25, 0.6)]
    for each in (frames[times.astype(int)], np.interp(times, np.arange(len(frames)), frames), *clipped):
        assert heard(Clip(each.astype(np.float32)[:, None], rate)).values["bandwidth"] <= 1.25 * true_rate / 2


def test_clipping_is_not_taken_for_lost_treble():
    top = CLIP.frames.max() / 4
    assert heard(Clip(np.clip(CLIP.frames, -top, top), CLIP.rate)).values["bandwidth"] >= 11_000
