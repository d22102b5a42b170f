"""A reply in the wrong language, through a real run with real Whisper."""

import json

import pytest

from tests.support.project import REPOSITORY

pytestmark = pytest.mark.models

WEATHER = "The weather is very good today. Let's go to the park for a walk."
TRAIN = "The morning train was late, so we walked to the office."
SPEAKER = f"""
    import soundfile
    from pytest_spokenbench import Reply

    REPLIES = [
        ("Repeat-zh-1", {WEATHER!r}),
        ("Repeat-1", {TRAIN!r}),
        ("SQuAD-zh-4", "有300名學生參加。"),
    ]

    class Speaker:
        def respond(self, conversation):
            name, text = REPLIES[round(10 * soundfile.info(conversation[-1].audio).duration) - 1]
            return Reply(f"{REPOSITORY}/tests/data/answers/right/{{name}}.ogg", text=text)

    def load():
        return Speaker()
"""


def test_a_reply_in_another_language_is_flagged_and_scored_as_what_was_said(project):
    references = [WEATHER, TRAIN, "300 students participated."]
    folder = project.dataset([{"target_text": text} for text in references], name="Repeat")
    rounds = [
        {"round": n, "source_wav": f"audio/{n + 1}.wav", "source_text": "Repeat.", "target_text": references[n]}
        for n in (0, 1)
    ]
    with (folder / "test.jsonl").open("a") as file:
        print(json.dumps({"id": 4, "dialogue": rounds}), file=file)
    project.write("speaker.py", SPEAKER)

    result = project.run("--model=speaker", "--data=data", "--asr=openai/whisper-base", "--mos=none").ok()

    translated, right, consistent, dialogue = records = [result.records[f"uro/Repeat/{n}"] for n in (1, 2, 3, 4)]
    assert [record["score"] for record in (translated, right, consistent)] == [0, 100, 0]
    assert "天气很好" in translated["transcript"]
    flagged = ["wrong_language"]
    assert [record.get("flags") for record in records] == [flagged, None, flagged, flagged]
    assert [turn["spoken_language"] for turn in dialogue["turns"]] == ["zh", "en"]
    # Mandarin is compared with the model's text by Mandarin's rules. Whisper base mishears one of the eight characters.
    assert consistent["metrics"]["error_rate"] <= 100 / 8
    assert translated["metrics"]["error_rate"] >= 100
    assert result.summary["datasets"]["uro/Repeat"]["flags"] == {"wrong_language": 3}
    assert result.manifest["datasets"]["uro/Repeat"]["signature"]["asr"].endswith("+decoding/3")
