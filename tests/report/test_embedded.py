import base64
import io
import shutil

import numpy as np
import pytest
from PIL import Image

from pytest_spokenbench import audio
from pytest_spokenbench.core.records import InputRecord
from pytest_spokenbench.report.html.embedded import LEFT_OUT, embed
from pytest_spokenbench.report.html.media import MISSING
from tests.report.toy import SPEECH, spoken, write_heard

pytestmark = pytest.mark.usefixtures("toy")


def embedded(run, budget_bytes=10**7):
    return embed(list(run.records.values()), run.media, budget_bytes)


def content(address):
    return base64.b64decode(address.partition(",")[2])


def test_the_lowest_scores_get_the_budget(tmp_path):
    scores = [90, 10, 50, 0]
    run = write_heard(tmp_path, {"toy/a": [spoken(score, "x", audio=f"{score}.ogg") for score in scores]})
    for score in scores:
        shutil.copy(SPEECH, tmp_path / f"{score}.ogg")
    _, everything, cut = embedded(run)
    assert (len(everything), cut) == (5, 0)
    size = len(next(iter(everything.values())))
    assert size < len(audio.read(SPEECH).wav()) / 4
    records, files, cut = embedded(run, int(3.5 * size))
    assert [record.turns[0].audio == LEFT_OUT for record in records] == [True, False, True, False]
    assert (sum(map(len, files.values())), cut) == (3 * size, 2)
    records, _, _ = embed(list(run.records.values()), run.media, int(3.5 * size), first={"toy/a/1"})
    assert [record.turns[0].audio == LEFT_OUT for record in records] == [False, True, True, False]


def test_direction_survives_and_pictures_shrink(tmp_path):
    parts = (InputRecord("image", path="inputs/picture.png"), InputRecord("audio", path="left.wav"))
    run = write_heard(tmp_path, {"toy/a": [spoken(0, "x", inputs=parts)]})
    speech = audio.read(SPEECH)
    (tmp_path / "left.wav").write_bytes(audio.Clip(speech.frames * np.float32([1, 0]), speech.rate).wav())
    (record,), files, _ = embedded(run)
    picture, sound = (content(files[part.path]) for part in record.turns[0].inputs)
    assert Image.open(io.BytesIO(picture)).size == (640, 320)
    heard = audio.decode(sound)
    assert heard.duration_s == pytest.approx(speech.duration_s, abs=0.15)
    assert heard.frames[:, 0].std() > 10 * heard.frames[:, 1].std()


def test_odd_files_cost_only_themselves(tmp_path):
    parts = tuple(
        InputRecord(*part) for part in [("audio", None, "junk"), ("image", None, "junk"), ("video", None, "big")]
    )
    run = write_heard(tmp_path, {"toy/a": [spoken(0, "", inputs=parts, audio="empty.wav")]})
    (tmp_path / "junk").write_text("not media")
    (tmp_path / "big").write_bytes(bytes(3_000_000))
    (tmp_path / "empty.wav").write_bytes(audio.Clip(np.zeros((0, 1), np.float32), 16_000).wav())
    (record,), files, cut = embedded(run)
    assert [part.path for part in record.turns[0].inputs] == [MISSING, MISSING, LEFT_OUT]
    assert (list(files), cut) == ([record.turns[0].audio], 1)
