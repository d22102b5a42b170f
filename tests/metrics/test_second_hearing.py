"""A model's own text in a real run: it settles a spelling, and never stands in for what was not said."""

import json

import pytest

from tests.support.project import REPOSITORY
from tests.support.spoken import said, saved

pytestmark = pytest.mark.models


def test_the_right_words_get_the_points_and_the_right_text_alone_does_not(project):
    name = "Your parcel goes to Katowice on Monday."
    replies = [(name, name), (name, None), ("Nine.", "Five.")]
    project.dataset([{"target_text": text or name} for _, text in replies], "Repeat")
    recorded = {
        1600 * row: [saved(project.path / f"{row}.wav", said(speech)), text]
        for row, (speech, text) in enumerate(replies, 1)
    }
    project.write("replies.json", json.dumps(recorded))
    project.write("replayer.py", "from tests.support.replayer import load")
    options = ("--model=replayer", "--model-option=replies=replies.json", "--data=data", "--mos=none")
    result = project.run(*options, "--asr=openai/whisper-base", env={"PYTHONPATH": str(REPOSITORY)}).ok()
    right, unaided, wrong = (result.records[f"uro/Repeat/{row}"] for row in (1, 2, 3))
    assert (right["score"], wrong["score"], wrong["cause"]) == (100, 0, "spoke_badly")
    assert unaided["score"] < 100
