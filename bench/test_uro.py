"""URO-Bench: one test for each way of scoring, run on every sample of the datasets that use it.

`correctness.score` transcribes the reply's audio and scores what was said. `speech.score` adds predicted MOS and the
error rate of the speech against the model's own text.
"""

import pytest

pytestmark = pytest.mark.spokenbench_protocol


@pytest.mark.samples("uro", mode="wer")
def test_repeats_exactly(sample, model, correctness, speech):
    """100 less the error rate, and 0 once more than half is wrong."""
    reply = model.respond(sample)
    correctness.score(reply)
    speech.score(reply)


@pytest.mark.samples("uro", mode="qa")
def test_answers_correctly(sample, model, correctness, speech):
    """100 or 0, by whether the judge finds the reference's answer."""
    reply = model.respond(sample)
    correctness.score(reply)
    speech.score(reply)


@pytest.mark.samples("uro", mode="choice")
def test_picks_the_right_option(sample, model, correctness, speech):
    """For a dataset of your own with `choices`: 100 for the right option, by its letter or its words."""
    reply = model.respond(sample)
    correctness.score(reply)
    speech.score(reply)


@pytest.mark.samples("uro", mode=("open", "semi-open", "gs", "ue", "sf", "ml", "multi", "sa"))
def test_answers_well(sample, model, correctness, speech):
    """20 times the judge's grade, from 1 to 5, on the mode's rubric. A dialogue gets one grade."""
    reply = model.respond(sample)
    correctness.score(reply)
    speech.score(reply)


@pytest.mark.samples("uro", mode=("ge", "srt"))
def test_sounds_as_asked(sample, model, correctness, speech):
    """Scored by ear: an emotion model hears the feeling, and an audio judge the singing or reciting."""
    reply = model.respond(sample)
    correctness.score(reply)
    speech.score(reply)
