"""How many times faster than real time each condition is made, on one core: `python -m perf.conditions`.

Every condition starts with nothing cached, so a room's simulation and the reading of a noise file are counted.
"""

import argparse
import time
from pathlib import Path

from pytest_spokenbench.audio import read
from pytest_spokenbench.audio.conditions import noise, parse_conditions, room
from pytest_spokenbench.session.data import starter_folder

TARGET = 50
_CONDITIONS = (
    "noise:5,babble:5,file:uro/pro/ClothoEval-en/audio/audio_0001.ogg:10,room:0.5,room:3,phone,opus:6,opus:12,opus:64,"
    "loss:10,clip:0.1,speed:0.5,speed:2,call"
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m perf.conditions", description=__doc__)
    parser.add_argument("--questions", type=int, default=40, help="how many starter questions to use")
    paths = sorted(Path(starter_folder(), "uro/basic").glob("*/audio/*.ogg"))[: parser.parse_args().questions]
    by_rate = {rate: [read(path).converted(rate) for path in paths] for rate in (16_000, 48_000)}
    seconds = sum(clip.duration_s for clip in by_rate[16_000])
    print(f"{len(paths)} questions, {seconds:.0f} s of speech. Times real time, by CPU time:")
    print(f"{'':22}{'16 kHz':>8}{'48 kHz':>8}")
    slow = []
    for condition in parse_conditions([_CONDITIONS], starter_folder()):
        # The first call imports libraries, which a run does once.
        condition.apply(by_rate[16_000][0], "")
        speeds = []
        for clips in by_rate.values():
            room.impulse_response.cache_clear()
            noise._recording.cache_clear()
            start = time.process_time()
            for number, clip in enumerate(clips):
                condition.apply(clip, str(number))
            speeds.append(seconds / (time.process_time() - start))
        print(f"{condition.name:22}" + "".join(f"{speed:8,.0f}" for speed in speeds))
        slow += [condition.name] if min(speeds) < TARGET else []
    if slow:
        raise SystemExit(f"Under {TARGET} times real time: {', '.join(slow)}")


if __name__ == "__main__":
    main()
