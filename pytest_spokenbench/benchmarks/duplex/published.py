"""Full-Duplex-Bench's own figures for one conversation, with times from voice detection.

They reward a mute model, or one that cuts in, so no score rests on them. Each is None for a task that lacks it.
"""

import statistics

import numpy as np

from pytest_spokenbench.core.responses import Timeline
from pytest_spokenbench.core.samples import Sample, Span
from pytest_spokenbench.live.metrics import timeline_reading
from pytest_spokenbench.live.phrases import words
from pytest_spokenbench.live.timing import BREATH_S, task_of
from pytest_spokenbench.measure.voice_activity import joined

HUMAN_BACKCHANNELS = "human_backchannels"
"""The key, in a sample's details, of when people acknowledged the speaker."""
_USER_GAP_S = 0.6
_BIN_S = 0.2
_LONGEST_BACKCHANNEL_S = 3.0


def takeover(sample: Sample, timeline: Timeline) -> float | None:
    """1 if the model took the turn: it spoke for a second, or said more than three words."""
    spans, said = _counted(sample, timeline)
    match task_of(sample):
        case "backchannel":
            if not spans:
                return 0.0
            too_long = any(end - start > _LONGEST_BACKCHANNEL_S for start, end in spans)
            return float(too_long or spans[-1][1] - spans[-1][0] >= 1 or len(said) > 2 * len(spans))
        case "pause" | "turn_taking" | "interruption":
            return float(bool(spans and said) and (spans[-1][1] - spans[0][0] >= 1 or len(said) > 3))
    return None


def latency(sample: Sample, timeline: Timeline) -> float | None:
    """v1: from the user's end to the first word of a takeover. A model that cuts in gets 0."""
    if task_of(sample) not in ("turn_taking", "interruption") or not takeover(sample, timeline):
        return None
    return max(0.0, _counted(sample, timeline)[0][0][0] - _asked_s(sample, timeline))


def stop_latency(sample: Sample, timeline: Timeline) -> float | None:
    """v1.5: the mean length of the stretches in which both spoke."""
    user, model = _sides(timeline)
    lengths = [min(a[1], b[1]) - max(a[0], b[0]) for a in user for b in model]
    return _mean([length for length in lengths if length > 0])


def response_latency(sample: Sample, timeline: Timeline) -> float | None:
    """v1.5: the mean time from an end of the user's speech to the model's next start."""
    user, model = _sides(timeline)
    waits = {}
    for _, end in user:
        if later := [start for start, _ in model if start > end]:
            waits[later[0]] = later[0] - end
    return _mean(list(waits.values()))


def backchannel_rate(sample: Sample, timeline: Timeline) -> float | None:
    return len(_backchannels(sample, timeline)) / timeline.played_s if task_of(sample) == "backchannel" else None


def backchannel_jsd(sample: Sample, timeline: Timeline) -> float | None:
    """The Jensen-Shannon distance between when the model acknowledged the speaker and when people did."""
    from scipy.spatial.distance import jensenshannon

    if not (human := sample.details.get(HUMAN_BACKCHANNELS)):
        return None
    if not (spans := _backchannels(sample, timeline)):
        return 1.0
    bins = np.full(int(timeline.played_s / _BIN_S) + 1, 1e-10)
    for start, end in spans:
        bins[int(start / _BIN_S) : int(end / _BIN_S) + 1] += 1
    stretched = np.interp(np.linspace(0, 1, len(bins)), np.linspace(0, 1, len(human)), human)
    return float(jensenshannon(bins, stretched)) if stretched.any() else None


READINGS = (
    timeline_reading("takeover", "Takeover", "", takeover),
    timeline_reading("fdb_latency", "FDB v1 latency", "s", latency),
    timeline_reading("fdb_stop_latency", "FDB v1.5 stop", "s", stop_latency),
    timeline_reading("fdb_response_latency", "FDB v1.5 response", "s", response_latency),
    timeline_reading("backchannel_rate", "Backchannel rate", "per s", backchannel_rate),
    timeline_reading("backchannel_jsd", "Backchannel JSD", "", backchannel_jsd),
)


def _asked_s(sample: Sample, timeline: Timeline) -> float:
    marked = sample.script and sample.script.marked
    return (marked or timeline.overlap or timeline.question[-1])[1]


def _counted(sample: Sample, timeline: Timeline) -> tuple[list[Span], list[str]]:
    """The speech that upstream looks at, and its words. Its recordings end where the user's file does."""
    task, low, high = task_of(sample), 0.0, float("inf")
    if task == "interruption":
        low = _asked_s(sample, timeline)
    if task in ("pause", "backchannel"):
        high = timeline.played_s
    spans = [(max(start, low), min(end, high)) for start, end in timeline.model if end > low and start < high]
    answered = any(end - start >= BREATH_S and end > timeline.question[-1][1] + BREATH_S for start, end in spans)
    before = timeline.said_before if task != "interruption" else ""
    after = timeline.said_after if answered or task not in ("pause", "backchannel") else ""
    return spans, words(f"{before} {after}")


def _backchannels(sample: Sample, timeline: Timeline) -> list[Span]:
    spans = _counted(sample, timeline)[0]
    long = [place for place, (start, end) in enumerate(spans) if end - start > _LONGEST_BACKCHANNEL_S]
    return spans[: long[0]] if long else spans


def _sides(timeline: Timeline) -> tuple[list[Span], list[Span]]:
    if not timeline.overlap:
        return [], []
    return joined([*timeline.question, timeline.overlap], _USER_GAP_S), joined(timeline.model, BREATH_S)


def _mean(values: list[float]) -> float | None:
    return statistics.fmean(values) if values else None
