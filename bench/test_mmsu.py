"""MMSU: multiple-choice questions about speech, and how it was said."""

import pytest

pytestmark = pytest.mark.spokenbench_protocol


@pytest.mark.samples("mmsu")
def test_picks_the_right_option(sample, model, correctness, speech):
    """100 for the right option, by its letter or its words. A reply that picks none scores 0."""
    reply = model.respond(sample)
    correctness.score(reply)
    speech.score(reply)
