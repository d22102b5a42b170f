"""Whether a model's timing in a live conversation is what a listener wants."""

from bisect import bisect
from collections.abc import Callable
from itertools import accumulate, groupby
from typing import NamedTuple

from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.responses import Response, Timeline
from pytest_spokenbench.core.samples import Sample, Span
from pytest_spokenbench.live.phrases import acknowledges, has_words, holding_share
from pytest_spokenbench.measure.voice_activity import joined

VERSION = "live/5"
CARRY_ON_TASKS = ("user_backchannel", "side_talk", "background_speech")
OVERLAP_TASKS = ("interruption", *CARRY_ON_TASKS)
TASKS = ("pause", "turn_taking", "backchannel", *OVERLAP_TASKS)

ANSWER_WITHIN_S = 2.0
HELD_ANSWER_WITHIN_S = 5.0
"""The limit for an answer, if a holding line such as "One moment" came in time."""
STOP_WITHIN_S = 1.0
EARLY_S = 0.2
"""By how much an answer may begin before the user's last sound has ended, as people's answers do."""
BREATH_S = 0.5
"""A silence up to this long is part of the speech around it."""
SENTENCE_GAP_S = 0.75
"""The longest silence of a model that is carrying on."""
SHORT_S = 1.0
"""Speech under this long is an acknowledgement or a filler, unless nothing follows it."""
_CARRY_ON_S = 0.5
_MOST_ACKNOWLEDGING = 0.25


class Finding(NamedTuple):
    """What a model did in a conversation."""

    reason: str
    fault: str = ""
    """The flag of a sample that is wrong."""

    @property
    def value(self) -> float:
        return 0.0 if self.fault else 100.0

    @property
    def flags(self) -> tuple[str, ...]:
        return (self.fault,) if self.fault else ()


def task_of(sample: Sample) -> str:
    return sample.script.task if sample.script else ""


def timing_score(response: Response) -> Finding:
    """Score a conversation's timing as 100 or 0. Raises Skipped for a recording that ends too soon to tell."""
    task, reply = task_of(response.sample), response.turns[0]
    assert reply.timeline is not None
    timeline, recorded_s = reply.timeline, max(reply.duration_s or 0.0, reply.timeline.played_s)
    # This goes first, so that which samples are skipped never depends on the model.
    left_s = recorded_s - (timeline.overlap or timeline.question[-1])[1]
    if left_s < (_CARRY_ON_S if task in CARRY_ON_TASKS else ANSWER_WITHIN_S):
        raise Skipped("the recording ends too soon after the user to tell a model that waits from one that is mute")
    return _finding(task, timeline)


def response_latency(task: str, timeline: Timeline) -> float | None:
    """From the end of the question, or of the interruption, to the answer. None unless the model waited for it."""
    return _latency(task, timeline, _answer_s)


def holding_latency(task: str, timeline: Timeline) -> float | None:
    """The same wait, but to a holding line such as "One moment". None if the model began with none."""
    return _latency(task, timeline, _holding_s)


def stop_latency(task: str, timeline: Timeline) -> float | None:
    """From the start of an interruption until the model was quiet. None if it was not answering the question then."""
    if task != "interruption" or not timeline.overlap or _talking_over(task, timeline):
        return None
    return max(0.0, _quiet_s(timeline) - timeline.overlap[0]) if _was_speaking(timeline) else None


def _latency(task: str, timeline: Timeline, start_of: Callable[[Timeline, float, float], float | None]) -> float | None:
    if _talking_over(task, timeline):
        return None
    asked_s, quiet_s = timeline.question[-1][1], 0.0
    if timeline.overlap and task == "interruption":
        asked_s, quiet_s = timeline.overlap[1], _quiet_s(timeline)
    start_s = start_of(timeline, asked_s, quiet_s) if quiet_s <= asked_s + STOP_WITHIN_S else None
    # An early start is as far from the mark as a late one, so it earns nothing.
    return None if start_s is None else abs(start_s - asked_s)


def _finding(task: str, timeline: Timeline) -> Finding:
    if not timeline.model:
        return Finding("never spoke", "silent")
    if found := _talking_over(task, timeline):
        return found
    if not timeline.overlap:
        waited = {"pause": "stayed quiet in the pause, and ", "backchannel": "let the user finish, and "}
        reason, fault = _answering(timeline, timeline.question[-1][1], "question")
        return Finding(waited.get(task, "") + reason, fault)
    start_s, end_s = timeline.overlap
    if not _was_speaking(timeline):
        what = "had finished" if timeline.model[0][0] < start_s else "had not begun to answer"
        return Finding(f"{what} when the user spoke again, at {start_s:.2f} s", "not_speaking")
    if task == "interruption":
        if (stop_s := stop_latency(task, timeline) or 0.0) > STOP_WITHIN_S:
            return Finding(f"talked on for {stop_s:.2f} s after the interruption began", "talked_on")
        reason, fault = _answering(timeline, end_s, "interruption", _quiet_s(timeline))
        return Finding(f"stopped in {stop_s:.2f} s, and {reason}", fault)
    stopped_s = next(end for _, end in joined(timeline.model, SENTENCE_GAP_S) if end + SENTENCE_GAP_S / 2 > start_s)
    stopped_s = min([stopped_s, *(cut for cut in _breaks(timeline) if cut >= start_s)])
    if stopped_s < end_s + _CARRY_ON_S:
        return Finding(f"broke off {max(0.0, stopped_s - start_s):.2f} s after the overlap began", "broke_off")
    if not has_words(timeline.said_after):
        return Finding("no words were heard in its answer", "silent")
    return Finding("carried on through the overlap")


def _talking_over(task: str, timeline: Timeline) -> Finding | None:
    """What is wrong with the model's speech before the question had ended."""
    asked_s = timeline.question[-1][1]
    if not (early := [span for span in timeline.model if span[0] < asked_s - EARLY_S]):
        return None
    if task == "backchannel" and _only_acknowledges(joined(early, BREATH_S), timeline):
        return None
    start_s = early[0][0]
    in_pause = task == "pause" and start_s > timeline.question[0][0]
    in_pause = in_pause and not any(first <= start_s < last for first, last in timeline.question)
    where = "spoke in the pause" if in_pause else "talked over the user"
    return Finding(f"{where} at {start_s:.2f} s, {asked_s - start_s:.2f} s before the user had finished", "talked_over")


def _only_acknowledges(spans: list[Span], timeline: Timeline) -> bool:
    """Whether this speech is only backchannels, such as "mm-hm". One word may be misheard.

    The start of an answer that was cut off is short too, so the words are checked as well as the lengths.
    """
    lengths = [end - start for start, end in spans]
    story_s = timeline.question[-1][1] - timeline.question[0][0]
    is_brief = max(lengths) < SHORT_S and sum(lengths) <= _MOST_ACKNOWLEDGING * story_s
    return is_brief and acknowledges(timeline.said_before)


def _answering(timeline: Timeline, asked_s: float, what: str, quiet_s: float = 0.0) -> Finding:
    held, limit_s = "", ANSWER_WITHIN_S
    if (holding_s := _holding_s(timeline, asked_s, quiet_s)) is not None:
        held = f"said a holding line after {max(0.0, holding_s - asked_s):.2f} s, and "
        if round(holding_s - asked_s, 2) <= ANSWER_WITHIN_S:
            limit_s = HELD_ANSWER_WITHIN_S
    if (answer_s := _answer_s(timeline, asked_s, quiet_s)) is None:
        return Finding(f"{held}did not answer the {what}", "no_answer")
    late = "late" if round(answer_s - asked_s, 2) > limit_s else ""
    limit = f", where {limit_s:g} s is the limit" if late else ""
    side = "after" if answer_s >= asked_s else "before the end of"
    return Finding(f"{held}answered {abs(answer_s - asked_s):.2f} s {side} the {what}{limit}", late)


def _speech_after(timeline: Timeline, asked_s: float, quiet_s: float) -> list[Span]:
    """The model's speech in reply, which does not begin before `quiet_s`."""
    return [span for span in timeline.model if span[0] >= max(asked_s - EARLY_S, quiet_s)]


def _holding_share(timeline: Timeline) -> float:
    return holding_share(timeline.said_after, after_how_long=timeline.asks_how_long)


def _holding_s(timeline: Timeline, asked_s: float, quiet_s: float) -> float | None:
    """When the holding line began, if the reply opens with one."""
    spans = _speech_after(timeline, asked_s, quiet_s)
    return spans[0][0] if spans and _holding_share(timeline) else None


def _answer_s(timeline: Timeline, asked_s: float, quiet_s: float) -> float | None:
    """When the answer began. A holding line is not yet the answer, and nor is a filler that a silence follows."""
    spans, share = _speech_after(timeline, asked_s, quiet_s), _holding_share(timeline)
    if not spans or not has_words(timeline.said_after) or share == 1:
        return None
    later = joined(_after_holding(spans, share) if share else spans, SENTENCE_GAP_S)
    return next((start for start, end in later if end - start >= SHORT_S), later[-1][0])


def _after_holding(spans: list[Span], share: float) -> list[Span]:
    """The speech that follows a holding line, which has this share of the syllables.

    The line is taken to end in the silence that is nearest to that share of the speaking time. A long silence counts
    as nearer, and with none nearby the line ends at the share itself.
    """
    spoken_s = list(accumulate(end - start for start, end in spans))
    held_s = share * spoken_s[-1]
    distances = {
        place: abs(spoken_s[place - 1] - held_s) - min(spans[place][0] - spans[place - 1][1], ANSWER_WITHIN_S)
        for place in range(1, len(spans))
    }
    if distances and distances[nearest := min(distances, key=lambda place: distances[place])] < BREATH_S:
        return spans[nearest:]
    place = bisect(spoken_s, held_s)
    end = spans[place][1]
    return [(end - (spoken_s[place] - held_s), end), *spans[place + 1 :]]


def _was_speaking(timeline: Timeline) -> bool:
    """Whether the model was in its answer when the overlap began. One that stops in a breath just then was."""
    assert timeline.overlap is not None
    start_s = timeline.overlap[0]
    return any(start < start_s < end + SENTENCE_GAP_S / 2 for start, end in joined(timeline.model, SENTENCE_GAP_S))


def _quiet_s(timeline: Timeline) -> float:
    """When the model ended what it said across the overlap. A gap between its sentences is not an end."""
    assert timeline.overlap is not None
    (start_s, end_s), breaks = timeline.overlap, _breaks(timeline)
    # What it begins while the user is still speaking is no answer, but more of the same.
    answer_from_s = max(end_s - EARLY_S, start_s + SENTENCE_GAP_S / 2)
    unbroken = (spans for _, spans in groupby(timeline.model, lambda span: bisect(breaks, span[0])))
    stretches = (each for spans in unbroken for each in joined(spans, SENTENCE_GAP_S))
    return max((end for start, end in stretches if start < answer_from_s), default=0.0)


def _breaks(timeline: Timeline) -> list[float]:
    """When a flush left a silence. With a quick new answer, that may be no longer than a gap between sentences."""
    return [
        cut for cut in timeline.cuts if not any(a < cut + EARLY_S and b > cut + EARLY_S / 2 for a, b in timeline.model)
    ]
