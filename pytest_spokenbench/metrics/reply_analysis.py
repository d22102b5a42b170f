"""Works out the speech checks of one reply from its sound, its own text and its transcript."""

from msgspec import Struct

from pytest_spokenbench.audio import Clip
from pytest_spokenbench.audio.acoustics import Acoustics, Span, analyse, outline
from pytest_spokenbench.core.records import Mark, Waveform
from pytest_spokenbench.core.speech_checks import SPEECH_CHECKS
from pytest_spokenbench.text.coverage import Coverage, coverage

VERSION = "checks/2"
"""Part of a signature. Raise it with any change to what a check gives."""

_FEWEST_SYLLABLES = 5
"""Fewer have no rate to speak of."""
_TOO_SLOW, _SLOW, _USUAL, _FAST, _TOO_FAST, _IMPOSSIBLE = 2.5, 3.5, 4.5, 6.0, 8.0, 13.0
"""Syllables a second."""
_MOST_BEATS = 1.1
"""For each syllable."""
_AGREES = 0.5
_MID_SOUND_DB, _FADING_DB = -12, -18
_MOST_MARKS = 12
_CUT_MARK_S = 0.2


class Findings(Struct, frozen=True):
    values: dict[str, float]
    """By check. One that does not apply is left out."""
    waveform: Waveform


def listen(clip: Clip, text: str | None, transcript: str, language: str | None, *, may_sing: bool = False) -> Findings:
    """Every check but `wrong_language`. Where the reply `may_sing`, those that assume speech are left out."""
    sound = analyse(clip) if transcript or clip.onset_s() is not None else None
    if sound is None:
        return Findings({}, Waveform(outline(clip)))
    pause = max(sound.pauses, key=_length, default=(0.0, 0.0))
    values = {
        "loudness": sound.loudness_lufs,
        "clipping": sound.clipped_percent,
        "longest_pause": _length(pause),
        "duration": clip.duration_s,
    }
    places = {"clipping": sound.clipped, "longest_pause": [each for each in sound.pauses if _is_stall(each)]}
    if not may_sing:
        words = coverage(text, transcript, language)
        added_s = _added_s(sound, words)
        babble_s = added_s + _unheard_s(sound, words)
        surplus_s = max(babble_s, added_s + sound.speaking_s - _most(words) / _TOO_SLOW)
        optional = {
            "pitch": sound.pitch_hz,
            "bandwidth": sound.bandwidth_hz,
            "speech_rate": _rate(sound, words, babble_s),
        }
        values |= {name: value for name, value in optional.items() if value}
        values["extra_speech"] = surplus_s + sum(map(_length, sound.noises))
        # Where babble or noise follows the words, how that ends says nothing about them.
        runs_on = SPEECH_CHECKS["extra_speech"].is_outside(values["extra_speech"])
        mid_sound = sound.ending_db > _MID_SOUND_DB or sound.stops_short
        values["cut_off"] = 100.0 * (_lacks_its_end(sound, words) or (mid_sound and not runs_on))
        places["cut_off"] = [(max(0, sound.sound[1] - _CUT_MARK_S), sound.sound[1])]
        places["extra_speech"] = sound.noises + [_surplus_place(sound, words, surplus_s)] * (surplus_s > 0.5)
    values = {name: round(value, 2) for name, value in values.items()}
    marks = [
        Mark(name, round(start, 2), round(end, 2))
        for name, spans in places.items()
        if SPEECH_CHECKS[name].is_outside(values[name])
        for start, end in _fewer(spans)
    ]
    return Findings(values, Waveform(outline(clip), tuple(marks)))


def _rate(sound: Acoustics, words: Coverage, babble_s: float) -> float | None:
    """The syllables of the reply proper in a second, so that babble neither raises nor lowers it."""
    said = words.required if _was_dropped(sound, words) else words.heard - words.added
    if said < _FEWEST_SYLLABLES or not sound.speaking_s:
        return None
    return said / max(sound.speaking_s - babble_s, min(sound.speaking_s, said / _FAST))


def _was_dropped(sound: Acoustics, words: Coverage) -> bool:
    """Whether the transcriber left words out: the sound has the time for the whole text, and beats to spare."""
    has_time = words.heard < min(words.required, _SLOW * sound.speaking_s) and words.required < _FAST * sound.speaking_s
    return has_time and sound.beats > _MOST_BEATS * words.heard


def _lacks_its_end(sound: Acoustics, words: Coverage) -> bool:
    """Whether the speech stops before its text does."""
    if words.required > _FEWEST_SYLLABLES + _IMPOSSIBLE * sound.speaking_s:
        return True
    if words.agreement < _AGREES or _was_dropped(sound, words):
        return False
    # Last words that were misheard were still said, so the transcript must be too short as well.
    missing = min(words.unsaid, words.required - (words.heard - words.added))
    return missing >= (2 if sound.ending_db > _FADING_DB else max(4, words.required / 10))


def _added_s(sound: Acoustics, words: Coverage) -> float:
    """The speaking time that went on words beyond the text."""
    if not sound.speaking_s:
        return 0.0
    pace = words.heard / sound.speaking_s
    # Words that the transcriber invents take no time, so there must be time to spare for them.
    spare_s = sound.speaking_s - words.allowed / (_USUAL if pace > _TOO_FAST else _FAST)
    return max(0.0, min(words.added / min(max(pace, _SLOW), _FAST), spare_s))


def _unheard_s(sound: Acoustics, words: Coverage) -> float:
    """The time of the beats that are too many for the words. A transcriber often writes nothing for babble."""
    return sound.speaking_s * max(0.0, 1 - _MOST_BEATS * _most(words) / sound.beats) if sound.beats else 0.0


def _most(words: Coverage) -> float:
    return max(words.heard, words.allowed)


def _surplus_place(sound: Acoustics, words: Coverage, surplus_s: float) -> Span:
    first, last = sound.sound
    was_heard = words.added > surplus_s
    start = min(first + (words.added_at if was_heard else 1) * (last - first), last - surplus_s)
    return start, start + surplus_s


def _is_stall(pause: Span) -> bool:
    return SPEECH_CHECKS["longest_pause"].is_outside(round(_length(pause), 2))


def _fewer(spans: list[Span]) -> list[Span]:
    """Joins the closest spans until few enough are left to store and to draw."""
    if not (spans := sorted(spans)):
        return []
    by_gap = sorted(range(1, len(spans)), key=lambda place: spans[place - 1][1] - spans[place][0])
    starts = [0, *sorted(by_gap[: _MOST_MARKS - 1])]
    return [
        (spans[first][0], spans[last - 1][1]) for first, last in zip(starts, [*starts[1:], len(spans)], strict=True)
    ]


def _length(span: Span) -> float:
    return span[1] - span[0]
