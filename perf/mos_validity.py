"""How predicted MOS moves when real recordings are shortened, padded or damaged.

Run `python -m perf.mos_validity` with SPOKENBENCH_REFERENCE_DATA set. It exits with 1 if a target is missed.
"""

import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pytest_spokenbench.audio.clip import Clip, Frames
from pytest_spokenbench.audio.decode import read
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.measure import mos
from pytest_spokenbench.measure.audio_model import RATE
from pytest_spokenbench.measure.base import MeasuringModel

Change = Callable[[Frames], Frames]


def noise(count: int, level: float) -> Frames:
    return np.random.default_rng(0).normal(0, level, count).astype(np.float32)


def noisy(frames: Frames, below_db: float) -> Frames:
    return frames + noise(len(frames), float(frames.std()) * 10 ** (-below_db / 20))


def clipped(frames: Frames) -> Frames:
    limit = np.abs(frames).max() / 10
    return np.asarray(np.clip(frames, -limit, limit))


def buzzing(frames: Frames) -> Frames:
    buzz = np.sign(np.sin(2 * np.pi * 120 * np.arange(len(frames)) / RATE)) * frames.std() / 20
    return np.asarray(frames + buzz, np.float32)


def first_2_s(frames: Frames) -> Frames:
    return frames[: 2 * RATE]


def paused(frames: Frames) -> Frames:
    """Put 3 s of zeros into the quietest tenth of a second in the middle half of the clip."""
    step = RATE // 10
    middle = range(len(frames) // 4, 3 * len(frames) // 4, step // 10)
    place = min(middle, key=lambda start: float(frames[start : start + step].std())) + step // 2
    return np.insert(frames, place, np.zeros(3 * RATE, np.float32))


HARMLESS: dict[str, tuple[Change, float]] = {
    "Its first 2 s": (first_2_s, 0.3),
    "3 s of zeros before": (lambda frames: np.pad(frames, (3 * RATE + 77, 0)), 0.1),
    "3 s of zeros after": (lambda frames: np.pad(frames, (0, 3 * RATE)), 0.1),
    "3 s of zeros in a pause": (paused, 0.1),
    "3 s of hiss at −70 dBFS before": (lambda frames: np.concatenate([noise(3 * RATE, 10**-3.5), frames]), 0.1),
    "20 dB quieter": (lambda frames: frames * np.float32(0.1), 0.1),
}
"""Each change, and the most that it may move the score on average."""
HARMFUL: dict[str, Change] = {
    "Noise 20 dB below the voice": lambda frames: noisy(frames, 20),
    "Noise 35 dB below the voice": lambda frames: noisy(frames, 35),
    "Clipped at a tenth of its peak": clipped,
    "A buzz": buzzing,
    "First 2 s, clipped and buzzing": lambda frames: buzzing(clipped(first_2_s(frames))),
    "50 dB quieter, in 16 bits": lambda frames: frames * 10**-2.5,
    "Mute for a tenth of each half second": lambda frames: frames * (np.arange(len(frames)) % 8000 >= 800),
    "Mute": np.zeros_like,
}
"""Each must lower the mean score."""


def scores(model: MeasuringModel, clips: Sequence[Frames]) -> NDArray[np.float64]:
    """Score the clips as a run would, from 16-bit files."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.wav") for number in range(len(clips))]
        for path, frames in zip(paths, clips, strict=True):
            path.write_bytes(Clip(frames[:, None], RATE).wav())
        results = model.measure([{"audio": str(path)} for path in paths])
    return np.array([np.nan if isinstance(result, Unscored) else result["mos"] for result in results])


def main() -> int:
    paths = sorted(Path(os.environ.get("SPOKENBENCH_REFERENCE_DATA", ""), "real-speech").glob("*.wav"))
    if not paths:
        raise SystemExit("Set SPOKENBENCH_REFERENCE_DATA to a folder that has WAV files in real-speech/.")
    clips = [read(path).mono(RATE) for path in paths]
    model = mos.build("distill-mos")
    model.load()
    whole = scores(model, clips)
    print(f"{len(clips)} recordings, with a mean MOS of {whole.mean():.2f}\n")
    print("| Change | Mean change | Mean absolute change | Largest rise | Target | Met |\n|---|---:|---:|---:|---|---|")
    missed = False
    for title, (change, most) in (HARMLESS | {title: (change, 0) for title, change in HARMFUL.items()}).items():
        moves = scores(model, [change(frames) for frames in clips]) - whole
        met = np.abs(moves).mean() <= most if most else moves.mean() < 0
        missed |= not met
        figures = f"{moves.mean():+.2f} | {np.abs(moves).mean():.2f} | {moves.max():+.2f}"
        print(f"| {title} | {figures} | {f'within {most}' if most else 'lower'} | {'yes' if met else 'NO'} |")
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
