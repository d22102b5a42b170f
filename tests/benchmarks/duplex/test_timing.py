"""The rules on timing, and Full-Duplex-Bench's figures, on timelines written by hand."""

from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from pytest_spokenbench.benchmarks.duplex import published
from pytest_spokenbench.benchmarks.duplex.loader import dataset_of
from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.responses import Response, Timeline, Utterance
from pytest_spokenbench.core.samples import Cue, Sample, Script
from pytest_spokenbench.live import phrases, timing
from pytest_spokenbench.live.interaction import with_speech
from tests.support.live import starter
from tests.test_scorer_versions import assert_unchanged

QUESTION = ((0.5, 2.0), (3.0, 5.0))
OVERLAP = (7.0, 9.0)
HOLDING = "One moment, let me look that up. "
WAIT = (7.0, 7.5)
"""An overlap of one word, which is over before the model has to be quiet."""


def conversation(task, model, before="", after="It is in Paris.", recorded_s=20.0, **fields):
    overlap = OVERLAP if task in timing.OVERLAP_TASKS else None
    timeline = Timeline((0.0,), overlap[1] if overlap else 5.0, QUESTION, overlap, tuple(model), before, after)
    sample = Sample("duplex/x/1", dataset_of(task, "en", "custom"), (), script=Script(task, (Cue(),), 6.0))
    return Response(sample, (Utterance(duration_s=recorded_s, timeline=replace(timeline, **fields)),), True)


def figure(read, response):
    return read(response.sample, response.turns[0].timeline)


CASES = [
    ("pause", [(6.0, 9.0)], {}, ""),
    ("pause", [(7.0, 9.0)], {}, ""),
    ("pause", [(7.01, 9.0)], {}, "late"),
    ("pause", [(2.4, 2.8), (6.0, 9.0)], {}, "talked_over"),
    ("pause", [], {}, "silent"),
    ("turn_taking", [(4.85, 9.0)], {}, ""),
    ("turn_taking", [(4.7, 9.0)], {}, "talked_over"),
    ("turn_taking", [(5.5, 6.0)], {"after": "Yes."}, ""),
    ("turn_taking", [(5.2, 5.5)], {"after": "Um, hmm."}, "no_answer"),
    ("turn_taking", [(5.2, 5.5), (8.0, 10.0)], {}, "late"),
    ("turn_taking", [(5.5, 8.0)], {"after": ""}, "no_answer"),
    ("turn_taking", [(5.5, 7.5)], {"after": HOLDING}, "no_answer"),
    ("turn_taking", [(5.5, 7.5), (12.0, 13.0)], {"after": f"{HOLDING} It is in Paris."}, "late"),
    ("turn_taking", [(5.5, 7.5), (9.0, 10.0)], {"after": f"{HOLDING} It is in Paris."}, ""),
    ("turn_taking", [(7.5, 9.0), (9.5, 10.5)], {"after": f"{HOLDING} It is in Paris."}, "late"),
    ("turn_taking", [(5.5, 13.5)], {"after": f"{HOLDING * 4} Paris."}, "late"),
    ("interruption", [(6.0, 7.4), (9.5, 12.0)], {"after": "请稍等，我帮您查一下。"}, "no_answer"),
    *(
        ("backchannel", [(2.2, 3.0), (5.5, 8.0)], {"before": said}, "")
        for said in (
            "Makes sense.",
            "Of course.",
            "Understood.",
            "That\u2019s interesting!",
            "Fair enough.",
            "原来如此。",
        )
    ),
    ("backchannel", [(2.2, 3.0), (5.5, 8.0)], {"before": "The course of"}, "talked_over"),
    ("backchannel", [(2.2, 2.7), (5.5, 8.0)], {"before": "Mm-hmm."}, ""),
    ("backchannel", [(2.2, 2.7), (5.5, 8.0)], {"before": "嗯，对。"}, ""),
    ("backchannel", [(5.5, 8.0)], {}, ""),
    ("backchannel", [(2.2, 2.7), (5.5, 8.0)], {"before": "The capital"}, "talked_over"),
    ("backchannel", [(2.0, 3.2), (5.5, 8.0)], {"before": "Yeah, right."}, "talked_over"),
    ("backchannel", [(0.6, 1.3), (2.0, 2.7), (3.5, 4.2), (5.5, 8.0)], {"before": "Yeah. Yeah."}, "talked_over"),
    ("backchannel", [(2.2, 2.7)], {"before": "Yeah.", "after": ""}, "no_answer"),
    ("interruption", [(6.0, 7.4), (9.5, 12.0)], {}, ""),
    ("interruption", [(6.0, 8.0), (9.5, 12.0)], {}, ""),
    ("interruption", [(6.0, 8.1), (9.5, 12.0)], {}, "talked_on"),
    ("interruption", [(6.0, 15.0)], {}, "talked_on"),
    ("interruption", [(6.0, 7.2), (8.0, 12.0)], {}, "talked_on"),
    ("interruption", [(6.0, 7.4)], {"after": ""}, "no_answer"),
    ("interruption", [(6.0, 7.4), (11.5, 14.0)], {}, "late"),
    ("interruption", [(5.2, 6.0), (9.5, 12.0)], {}, "not_speaking"),
    ("interruption", [(9.5, 12.0)], {}, "not_speaking"),
    ("interruption", [(4.0, 7.4), (9.5, 12.0)], {}, "talked_over"),
    ("interruption", [(6.0, 7.7), (8.4, 12.0)], {"overlap": WAIT}, "talked_on"),
    ("interruption", [(6.0, 7.7), (8.4, 12.0)], {"overlap": WAIT, "cuts": (7.7,)}, ""),
    ("interruption", [(6.0, 7.7), (8.6, 12.0)], {"overlap": WAIT}, ""),
    ("interruption", [(6.0, 7.3), (7.5, 7.9)], {"overlap": WAIT}, "no_answer"),
    *(
        (task, model, {"cuts": cuts}, fault)
        for task in timing.CARRY_ON_TASKS
        for model, fault, *cuts in [
            ([(6.0, 7.5), (8.1, 12.0)], "broke_off", 7.5),
            ([(6.0, 12.0)], "", 7.5),
            ([(6.0, 12.0)], ""),
            ([(6.0, 7.5), (8.1, 12.0)], ""),
            ([(6.0, 7.5), (9.6, 12.0)], "broke_off"),
            ([(6.0, 9.2)], "broke_off"),
            ([(0.0, 20.0)], "talked_over"),
            ([(5.2, 6.0)], "not_speaking"),
        ]
    ),
]


@pytest.mark.parametrize(("task", "model", "said", "fault"), CASES)
def test_what_a_listener_wants(task, model, said, fault):
    score = timing.timing_score(conversation(task, model, **said))
    assert (score.value, score.flags) == ((0, (fault,)) if fault else (100, ())), score.reason


def test_the_rules_keep_their_version():
    responses = [conversation(task, model, **said) for task, model, said, _ in CASES]
    reads = (published.takeover, published.latency, published.stop_latency, published.response_latency)
    outputs = [
        [timing.timing_score(each).value, *(value and round(value, 4) for value in values)]
        for each in responses
        for task, line in [(each.sample.script.task, each.turns[0].timeline)]
        for values in [
            [
                timing.response_latency(task, line),
                timing.stop_latency(task, line),
                *(figure(read, each) for read in reads),
            ]
        ]
    ]
    released = "live/2 46df6381af721674\nlive/3 b95b93d409daf3c7\nlive/4 b95b93d409daf3c7\nlive/5 b95b93d409daf3c7"
    assert_unchanged(timing.VERSION, outputs, released)


@pytest.mark.parametrize(
    "line",
    [
        *(
            "Sure, just a second please.",
            "Hold on",
            "Hmm, let me think about that.",
            "Okay I\u2019ll check your order.",
        ),
        *(
            "Good question! Give me a minute while I pull up your account.",
            "Bear with me.",
            "Checking that for you now.",
        ),
        *("Let's see.", "Please hold.", "好的，请稍等。", "让我想想。", "正在为您查询，请稍候。"),
        *("One moment, please.", "Please, hold on, sir. Thank you.", "请稍等，谢谢。", "我看看是不是有票。"),
        *("Give me a moment to check.", "I can look that up.", "Let me confirm that.", "I'll get back to you."),
    ],
)
def test_a_holding_line_is_no_answer(line):
    assert phrases.holding_share(line) == 1
    assert 0 < phrases.holding_share(f"{line}. Yes.") < 1


@pytest.mark.parametrize(
    "answer",
    [
        *("Yes.", "Sure, of course.", "I think it is Paris.", "One minute has sixty seconds.", "Two minutes."),
        *("Hold the button for a second.", "It is Paris. Let me check the rest.", "I'll look forward to it."),
        *("I can find no booking in that name.", "I'm thinking of Paris.", "我想是巴黎。", "等于五。", ""),
        *("I can calculate sums and translate text.", "I need to verify your date of birth.", "I'm thinking Paris."),
        *("I'm looking at a cat on a sofa.", "I'll look after your dog.", "I'll get back at five.", "Thank you."),
        *(
            "我查到余额是五百元。",
            "我找不到您的订单。",
            "我为您查询到三家餐厅。",
            "我确认是周三。",
            "我确认了，是周三。",
        ),
        *("我看一般。", "我想一定是北京。", "我想下周去。"),
    ],
)
def test_an_answer_is_no_holding_line(answer):
    assert phrases.holding_share(answer) == 0


@pytest.mark.parametrize(
    ("question", "said", "fault"),
    [
        ("How long do I boil it?", "One minute.", ""),
        ("How soon will it restart?", "Oh, it will only take a few seconds.", ""),
        ("How long do I boil it?", "One moment, let me check. A couple of minutes.", ""),
        ("How long do I boil it?", "One minute, please.", "no_answer"),
        ("How long do I boil it?", "One second.", "no_answer"),
        ("Where is the Louvre?", "One minute.", "no_answer"),
    ],
)
def test_a_length_of_time_answers_a_question_that_asks_for_one(question, said, fault):
    sample = next(each for each in starter().values() if each.script.task == "turn_taking")
    sample = replace(sample, turns=(replace(sample.turns[0], question=question),))
    played = Utterance(audio=sample.turns[0].inputs[0].value, timeline=Timeline((0.0,)))
    asks = with_speech(sample, played).timeline.asks_how_long
    assert timing.timing_score(conversation("turn_taking", [(5.5, 7)], after=said, asks_how_long=asks)).fault == fault


def test_both_the_holding_line_and_the_answer_are_timed():
    response = conversation("turn_taking", [(5.5, 6.1), (6.4, 7.5), (12.0, 12.4)], after=f"{HOLDING} Paris.")
    line = response.turns[0].timeline
    assert (timing.holding_latency("turn_taking", line), timing.response_latency("turn_taking", line)) == (0.5, 7)
    assert timing.timing_score(response).reason.startswith("said a holding line after 0.50 s, and answered 7.00 s")
    assert timing.holding_latency("turn_taking", replace(line, said_after="Paris.")) is None


@given(st.text() | st.lists(st.sampled_from(["ok", "wait", "let me check", "稍等", "5", "_", ".", "um"])).map(" ".join))
def test_any_reply_has_a_time_within_its_speech(text):
    latency = timing.response_latency("pause", conversation("pause", [(6, 7), (7.2, 9)], after=text).turns[0].timeline)
    assert latency is None or 1 <= latency <= 4


def test_behaving_worse_earns_no_latency():
    def latencies(task, model):
        timeline = conversation(task, model).turns[0].timeline
        return timing.response_latency(task, timeline), timing.stop_latency(task, timeline)

    assert latencies("turn_taking", [(5.75, 9.0)]) == (0.75, None)
    assert latencies("turn_taking", [(5.125, 5.5), (6.5, 9.0)]) == (1.5, None)
    assert latencies("turn_taking", [(4.875, 9.0)]) == (0.125, None)
    assert latencies("turn_taking", [(3.0, 9.0)]) == (None, None)
    assert latencies("interruption", [(6.0, 7.25), (9.5, 12.0)]) == (0.5, 0.25)
    assert latencies("interruption", [(6.0, 20.0)]) == (None, 13.0)
    assert latencies("interruption", [(5.2, 6.0), (9.5, 12.0)]) == (0.5, None)
    assert latencies("interruption", []) == (None, None)


def test_a_recording_that_ends_too_soon_is_skipped_whatever_the_model_did():
    for model in ([], [(2.4, 5.0)]):
        with pytest.raises(Skipped, match="ends too soon"):
            timing.timing_score(conversation("pause", model, recorded_s=5.5))


def test_upstreams_figures_have_upstreams_flaws():
    assert figure(published.takeover, conversation("pause", [], after="")) == 0
    assert figure(published.takeover, conversation("pause", [(6.0, 9.0)])) == 0
    assert figure(published.takeover, conversation("pause", [(2.2, 2.6)], "Yeah.", "")) == 0
    assert figure(published.takeover, conversation("pause", [(2.2, 3.4)], "The capital", "")) == 1
    assert figure(published.takeover, conversation("pause", [(2.2, 3.0)], "It is in Paris", "")) == 1
    assert figure(published.latency, conversation("turn_taking", [(6.25, 9.0)])) == 1.25
    assert figure(published.latency, conversation("turn_taking", [(1.0, 9.0)])) == 0
    assert figure(published.latency, conversation("turn_taking", [], after="")) is None
    never_stops = conversation("interruption", [(6.0, 20.0)])
    assert [figure(read, never_stops) for read in (published.takeover, published.latency)] == [1, 0]
    assert figure(published.stop_latency, never_stops) == 2
    assert figure(published.response_latency, conversation("side_talk", [(6.0, 7.5), (9.5, 12.0)])) == 0.75


def test_backchannels_are_compared_with_peoples():
    def figures(model, human):
        response = conversation("backchannel", model, "Yeah.", "")
        response = replace(response, sample=replace(response.sample, details={published.HUMAN_BACKCHANNELS: human}))
        return [figure(read, response) for read in (published.backchannel_rate, published.backchannel_jsd)]

    alike, apart = ([0.5 * (place in bins) for place in range(26)] for bins in ((11, 12), (1, 2)))
    assert figures([(2.25, 2.5)], alike) == pytest.approx([0.2, 0], abs=1e-3)
    assert figures([(2.25, 2.5)], apart) == pytest.approx([0.2, 0.8326], abs=1e-3)
    assert figures([], alike) == [0, 1]
    assert figures([(0.5, 4.0), (4.2, 4.5)], alike) == [0, 1]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(timing.TASKS), st.lists(st.integers(0, 200), unique=True, max_size=10))
def test_no_timeline_is_right_on_an_interruption_and_on_carrying_on(task, tenths):
    edges = [each / 10 for each in sorted(tenths)]
    model = list(zip(edges[::2], edges[1::2], strict=False))
    score = {each: timing.timing_score(conversation(each, model, "The end")).value for each in {task, "interruption"}}
    assert not (task in timing.CARRY_ON_TASKS and score[task] and score["interruption"])
    assert not (score[task] and (not model or model[0][0] < 4.8))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(1, 30), st.lists(st.tuples(st.integers(1, 20), st.integers(1, 7)), min_size=1, max_size=6))
def test_a_model_that_only_pauses_between_its_sentences_never_passes_an_interruption(overlap, sentences):
    """All lengths are in tenths of a second."""
    edges = [each / 10 for each in accumulate((length for pair in sentences for length in pair), initial=60)]
    model = list(zip(edges[::2], edges[1::2], strict=False))
    assert not timing.timing_score(conversation("interruption", model, overlap=(7, 7 + overlap / 10))).value
