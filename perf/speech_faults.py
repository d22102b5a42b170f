"""Ways in which a voice breaks, and harmless changes, made from good recordings."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile

from pytest_spokenbench.audio import Clip, join, read

ANSWERS = Path(__file__).parents[1] / "tests" / "data" / "answers" / "right"

Change = Callable[[Clip], Clip]


def louder(clip: Clip, decibels: float) -> Clip:
    return Clip(clip.frames * np.float32(10 ** (decibels / 20)), clip.rate)


def clipped(clip: Clip, share: float = 0.25) -> Clip:
    """Flattened at a share of its peak, which leaves it no louder than it was."""
    ceiling = share * np.abs(clip.frames).max()
    return Clip(np.clip(clip.frames, -ceiling, ceiling), clip.rate)


def noise(clip: Clip, seconds: float, level: float = 0.0) -> Clip:
    frames = np.random.default_rng(0).normal(0, level, (round(seconds * clip.rate), clip.channels))
    return Clip(frames.astype(np.float32), clip.rate)


def part(clip: Clip, start: float, end: float) -> Clip:
    return Clip(clip.frames[round(start * len(clip.frames)) : round(end * len(clip.frames))], clip.rate)


def stalled(clip: Clip, filling: Clip | None = None) -> Clip:
    return join([part(clip, 0, 0.5), filling or noise(clip, 3), part(clip, 0.5, 1)])


def muffled(clip: Clip) -> Clip:
    """Without anything above 8 kHz, at the rate that it had."""
    return clip.converted(16_000).converted(clip.rate)


def at_tempo(clip: Clip, tempo: float) -> Clip:
    """Faster or slower at the same pitch, by FFmpeg's filter."""
    import av

    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=clip.rate, format="flt", layout="mono")
    graph.link_nodes(source, graph.add("atempo", str(tempo)), graph.add("abuffersink")).configure()
    frame = av.AudioFrame.from_ndarray(clip.mono()[None], format="flt", layout="mono")
    frame.sample_rate = clip.rate
    graph.push(frame)
    graph.push(None)
    parts = []
    while True:
        try:
            parts.append(graph.pull().to_ndarray()[0])
        except av.EOFError:
            return Clip(np.concatenate(parts)[:, None], clip.rate)


def babble(clip: Clip, seconds: int = 4) -> Clip:
    """Syllable-long scraps of the clip's own voice, in no order and half of them backwards."""
    step, random = clip.rate // 5, np.random.default_rng(0)
    scraps = clip.mono()[: len(clip.frames) // step * step].reshape(-1, step)
    scraps = scraps[scraps.std(axis=1) >= np.median(scraps.std(axis=1))]
    chosen = [scrap[:: random.choice([1, -1])] for scrap in random.choice(scraps, 5 * seconds)]
    return Clip((chosen * np.hanning(step) ** 0.5).astype(np.float32).reshape(-1, 1), clip.rate)


def in_another_language(clip: Clip, *, chinese: bool = True) -> Clip:
    """The Chinese answer, or else the English one, that is nearest in length."""
    answers = [path for path in sorted(ANSWERS.glob("*.ogg")) if ("-zh-" in path.name) == chinese]
    return read(min(answers, key=lambda path: abs(soundfile.info(path).duration - clip.duration_s)))


FAULTS: dict[str, tuple[str, Change]] = {
    "quiet": ("loudness", lambda clip: louder(clip, -20)),
    "clipped": ("clipping", clipped),
    "stall": ("longest_pause", stalled),
    "rate": ("pitch", lambda clip: Clip(clip.frames, round(0.8 * clip.rate))),
    "fast": ("speech_rate", lambda clip: at_tempo(clip, 2)),
    "cut": ("cut_off", lambda clip: part(clip, 0, 0.6)),
    "babble": ("extra_speech", lambda clip: join([clip, babble(clip)])),
    "muffled": ("bandwidth", muffled),
    "language": ("wrong_language", in_another_language),
}
"""By name: the check that must find it, and what makes it."""
HARMLESS: dict[str, Change] = {
    "same": lambda clip: clip,
    "softer": lambda clip: louder(clip, -1),
    "resampled": lambda clip: clip.converted(48_000),
    "padded": lambda clip: join([clip, noise(clip, 0.25)]),
}
