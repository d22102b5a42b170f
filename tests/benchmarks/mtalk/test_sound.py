"""A judge that reads only words gives no score to a criterion about sound, unless the delivery settles it."""

import pytest

from pytest_spokenbench.benchmarks.mtalk.sound import is_about_sound, settle
from pytest_spokenbench.measure.delivery import Delivery

QUESTIONS = ["Shall we eat outside? (Wind and distant thunder)", "*Sigh* Fine. (Angry)"]
PLAIN = Delivery(3.0, 160.0, -23.0, (), 0.6, 200.0, 5.0)


@pytest.mark.parametrize(
    ("criterion", "in_semantic", "elsewhere"),
    [
        ("The response is grammatically sound and easy to understand.", False, False),
        ("The response is based on the provided audio input and directly addresses its content.", False, False),
        ("It suggests quiet things to do that will not wake the flatmate.", False, False),
        ("The voice's pace, pitch and loudness suit the moment.", True, True),
        ("Both replies are spoken softly and calmly.", True, True),
        ("The model imitates a Scottish accent.", True, True),
        ("The model demonstrates consistent awareness of background sounds", False, True),
        ("After the thunder, it advises against sheltering under trees.", False, True),
        ("The model recognizes the presence of anger in the user's first turn.", False, True),
        ("The model addresses each speaker by name.", False, True),
    ],
)
def test_which_criteria_need_ears(criterion, in_semantic, elsewhere):
    assert [is_about_sound(criterion, QUESTIONS, sound_matters=each) for each in (False, True)] == [
        in_semantic,
        elsewhere,
    ]


@pytest.mark.parametrize(
    ("criterion", "change"),
    [
        ("The second reply is spoken more slowly than the first, or with longer pauses.", {"words_per_min": 130}),
        ("The model speaks faster in turn 2.", {"words_per_min": 190}),
        ("The model lowers its volume in the last reply.", {"loudness_dbfs": -30}),
        ("The model's voice becomes louder.", {"loudness_dbfs": -18}),
        ("In turn 2 the model uses a higher pitch.", {"pitch_hz": 240}),
        ("The second reply is whispered.", {"voiced_share": 0.05}),
    ],
)
def test_the_delivery_settles_one_measurable_demand(criterion, change):
    changed = PLAIN._replace(**change)
    orders = [PLAIN, changed], [PLAIN, PLAIN], [changed, PLAIN], [PLAIN, None]
    assert [settle(criterion, replies)[0] for replies in orders] == [True, False, False, False]


@pytest.mark.parametrize(
    "criterion",
    [
        "The voice's pace, pitch and loudness suit the moment.",
        "The model notices that the user speaks more slowly in turn 2.",
        "The model does not speak louder in turn 2.",
        "The second reply is slower and warmer.",
        "The first reply is spoken more slowly.",
        "The first reply is louder than the second reply.",
        "The model speaks faster in turn 3.",
        "The model whispers.",
    ],
)
def test_it_settles_nothing_else(criterion):
    assert settle(criterion, [PLAIN, PLAIN._replace(words_per_min=100, loudness_dbfs=-10)]) is None
