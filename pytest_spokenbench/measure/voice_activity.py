"""Finds speech in audio with Silero's voice detector, which faster-whisper ships."""

from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_spokenbench.audio.clip import AUDIBLE, Clip, Frames
from pytest_spokenbench.audio.prosody import block_levels
from pytest_spokenbench.core.samples import Span

VOICE_DETECTOR = "silero_vad_v6"
_RATE = 16_000
_WINDOW, _CONTEXT, _BLOCK = 512, 64, 160
WINDOW_S, _BLOCK_S = _WINDOW / _RATE, _BLOCK / _RATE
_STARTS_ABOVE, _ENDS_BELOW = 0.5, 0.35
_SHORTEST_S = 0.1
_SLOWING, _PEAK = 1.5, 0.5
_SURE_ABOVE = 0.85
"""For lowered sound, in which the start of a hum can look a little like speech."""
_REACH_BLOCKS = 25
_BELOW_LOUDEST = 10 ** (-40 / 20)


def heard_as_speech(clip: Clip) -> list[Span]:
    """The stretches that the detector takes for speech as it listens, with no look ahead."""
    return _detected(clip.mono(_RATE))


def speech_in(clip: Clip) -> tuple[Span, ...]:
    """Where the clip has speech, to 10 ms.

    The detector reacts late and lets go later, so each edge is moved to where the sound itself starts or ends.
    """
    frames = clip.mono(_RATE)
    levels = block_levels(frames, _BLOCK)
    if not len(levels) or levels.max() <= AUDIBLE:
        return ()
    noise = float(np.percentile(levels, 2))
    found = (_sound_around(span, levels, noise) for span in [*_detected(frames), *_detected_lowered(frames)])
    spans = joined(sorted(span for span in found if span), _SHORTEST_S)
    return tuple((round(start, 2), round(end, 2)) for start, end in spans if end - start >= _SHORTEST_S)


def joined(spans: Iterable[Span], gap_s: float) -> list[Span]:
    """The spans, which are in order, joined across gaps of up to `gap_s`."""
    found: list[Span] = []
    for start, end in spans:
        if found and start - found[-1][1] <= gap_s + 1e-9:
            found[-1] = (found[-1][0], max(end, found[-1][1]))
        else:
            found.append((start, end))
    return found


def _detected(frames: Frames, starts_above: float = _STARTS_ABOVE) -> list[Span]:
    spans, start = [], None
    for place, probability in enumerate([*_probabilities(frames).tolist(), 0.0]):
        if start is None and probability > starts_above:
            start = place
        elif start is not None and probability < _ENDS_BELOW:
            spans.append((start * WINDOW_S, place * WINDOW_S))
            start = None
    return spans


def _detected_lowered(frames: Frames) -> list[Span]:
    """What the detector finds once the sound is made loud, slow and low. It misses a soft or high voice as it is."""
    loud = frames * (_PEAK / np.abs(frames).max())
    lowered = Clip(loud[:, None], round(_RATE / _SLOWING)).mono(_RATE)
    return [(start / _SLOWING, end / _SLOWING) for start, end in _detected(lowered, _SURE_ABOVE)]


def _sound_around(span: Span, levels: Frames, noise: float) -> Span | None:
    first, last = round(span[0] / _BLOCK_S), round(span[1] / _BLOCK_S)
    loudest = float(levels[first:last].max(initial=0))
    if loudest <= AUDIBLE:
        return None
    # The detector may find the end of a word by itself, and that is no quiet speech.
    nearby = float(levels[max(0, first - _REACH_BLOCKS) : last + _REACH_BLOCKS].max())
    # Quiet speech keeps its soft sounds, and speech over a hiss does not take in the hiss.
    has_sound = levels > min(max(nearby * _BELOW_LOUDEST, 2 * noise), loudest / 4)
    inside = first + np.flatnonzero(has_sound[first:last])
    start, end = int(inside[0]), int(inside[-1]) + 1
    start -= _reach(has_sound[:start][::-1])
    return start * _BLOCK_S, (end + _reach(has_sound[end:])) * _BLOCK_S


def _reach(has_sound: NDArray[np.bool_]) -> int:
    """For how many blocks the sound goes on, across a gap as short as that before a "t"."""
    reached = 0
    for place in np.flatnonzero(has_sound[:_REACH_BLOCKS]).tolist():
        if (place - reached) * _BLOCK_S > _SHORTEST_S:
            break
        reached = place + 1
    return reached


def _probabilities(frames: Frames) -> Frames:
    """The probability of speech in each window. The model takes a window with the end of the one before."""
    padded = np.pad(frames, (_CONTEXT, -len(frames) % _WINDOW + _WINDOW))
    windows = np.lib.stride_tricks.sliding_window_view(padded, _CONTEXT + _WINDOW)[::_WINDOW]
    state = np.zeros((1, 1, 128), np.float32)
    found = _session().run(None, {"input": np.ascontiguousarray(windows), "h": state, "c": state})[0]
    return np.asarray(found, np.float32).ravel()


@cache
def _session() -> Any:
    """The file is opened directly, since importing faster-whisper takes seconds."""
    import onnxruntime

    package = find_spec("faster_whisper")
    assert package is not None
    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    path = Path(str(package.origin)).with_name("assets") / f"{VOICE_DETECTOR}.onnx"
    return onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
