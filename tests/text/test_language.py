import pytest

from pytest_spokenbench.text.language import language_shares, named_language


@pytest.mark.parametrize(
    "requirement",
    [
        "German",
        " german ",
        "de",
        "DE",
        "de-DE",
        "de_AT",
        "deu",
        "Deutsch",
        "德语",
        "德文",
        "請用德語回答",
        "Answer in German.",
    ],
)
def test_a_language_may_be_named_in_any_way(requirement):
    assert named_language(requirement) == "de"


@pytest.mark.parametrize(
    ("requirement", "code"),
    [
        ("Mandarin Chinese", "zh"),
        ("中文", "zh"),
        ("日本語", "ja"),
        ("Español", "es"),
        ("espanol", "es"),
        ("Bahasa Indonesia", "id"),
        ("白俄罗斯语", "be"),
        ("Answer this English question in French", "fr"),
        ("Use Italian, not English", "it"),
        ("Klingon", None),
        ("", None),
        ("Say it nicely", None),
        ("French or German", None),
    ],
)
def test_only_one_known_language_counts(requirement, code):
    assert named_language(requirement) == code


@pytest.mark.models
@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Claro. Puedes dar un paseo por el parque o ir a la playa.", "es"),
        ("Sure. You can take a walk in the park.", "en"),
        ("你可以去公园散步。", "zh"),
        ("了解。公園を散歩できます。", "ja"),
    ],
)
def test_a_text_in_one_language(text, code):
    assert language_shares(text, "es") == {code: 1.0}


@pytest.mark.models
def test_mixed_text_is_shared_out():
    shares = language_shares("Am Morgen essen die Leute gern Brot. They also like to drink some coffee.", "de")
    assert shares == {"de": pytest.approx(0.5, abs=0.05), "en": pytest.approx(0.5, abs=0.05)}
    assert language_shares("12 34", "de") == {}
