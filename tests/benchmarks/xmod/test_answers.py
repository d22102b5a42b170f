import json
from collections import Counter

import pytest

from pytest_spokenbench.benchmarks.xmod import XModBench
from pytest_spokenbench.benchmarks.xmod.answers import VERSION, mark, score
from tests.benchmarks.xmod.data import question, write_lines
from tests.test_scorer_versions import assert_unchanged


def chosen(reply):
    right = [letter for letter in "ABCD" if mark(reply, letter).value == 100]
    assert ("unparsed" in mark(reply, "A").flags) == (not right)
    return "".join(right)


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        pytest.param("c\n", "C", id="bare"),
        pytest.param("Option A", "A", id="as asked"),
        pytest.param("", "", id="empty"),
        pytest.param("**D**", "D", id="bold"),
        pytest.param("Going by the pitch, my pick is **B**", "B", id="bold after a preamble"),
        pytest.param("The second clip is brighter.\n\n**B**", "B", id="bold on a new line"),
        pytest.param("Well, I think it's A. Does that sound right to you?", "A", id="in chatter"),
        pytest.param("I can't make this out. Could you tell me more?", "", id="no letter"),
        pytest.param("I cannot choose any of A, B, C, or D.", "", id="refusal that lists all four"),
        pytest.param("So the answer is not B, but one of the others.", "", id="named to be rejected"),
        pytest.param("If you hear four beeps in clip C, then the answer would be C.", "", id="supposed"),
        pytest.param("The best match would be D. A bus pulls away.", "D", id="before the article"),
        pytest.param("A bus pulls away.", "", id="the article alone"),
        pytest.param("We can rule out A. I'd go with D.", "D", id="one rejected and one chosen"),
        pytest.param("C。需要我解释吗？", "C", id="full-width stop"),
        pytest.param("听起来我觉得是B呀", "B", id="in Chinese"),
        pytest.param("**B: A tram.**\n**C: A ship.**\n\nI hear rails.\n\n**The answer is B.**", "B", id="own list"),
        pytest.param("system\nHelp.\nuser\nA: x B: y C: z D: w\nassistant\nI'd say it's C.", "C", id="transcript"),
        pytest.param("system\nHelp.\nuser\nThe answer is A or B?\nassistant\nNo idea.", "", id="transcript, no letter"),
    ],
)
def test_each_shape_of_reply(reply, letter):
    assert chosen(reply) == letter


def test_each_kind_of_recorded_reply(reference_data):
    read_outputs = json.loads((reference_data / "xmodbench-recorded/odd-replies.json").read_text(encoding="utf-8"))
    read, unread = Counter(), Counter()
    for row in (row for rows in read_outputs.values() for row in rows if row["reply"] is not None):
        (read if chosen(row["reply"]) else unread)[row["kind"]] += row["count"]
    assert read == {"bold_letter": 138, "prose_one_letter": 1438, "prose_several_letters": 9}
    assert unread == {"empty": 2, "prose_no_letter": 684, "prose_one_letter": 8, "prose_several_letters": 6}


@pytest.mark.parametrize(("direction", "value"), [("audio_text", 100), ("text_audio", 0)])
def test_an_options_words_count_but_never_its_file_name(tmp_path, direction, value):
    (sample,) = XModBench().load(write_lines(tmp_path / f"{direction}.jsonl", [question(direction, "C")]))
    assert score(sample, "That is a bicycle.").value == value
    assert score(sample, "That is a door.").value == 0


def test_an_option_that_repeats_the_right_one_is_right(tmp_path):
    replies = ("Option C.", "Option A.", "Option B.", "That is a bicycle.", "That is a door.", "A or B")
    scores = {}
    for direction in ("audio_text", "text_audio"):
        asked = question(direction, "C")
        asked["options"]["A"] = asked["options"]["C"]
        (sample,) = XModBench().load(write_lines(tmp_path / f"{direction}.jsonl", [asked]))
        scores[direction] = [score(sample, reply).value for reply in replies]
    assert scores == {"audio_text": [100, 100, 0, 100, 0, 0], "text_audio": [100, 100, 0, 0, 0, 0]}
    assert_unchanged(VERSION, scores, "xmod-marking/1 222b765d9142891f")
