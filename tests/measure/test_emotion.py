import numpy as np
import pytest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.measure import emotion
from tests.support.project import LENIENT, SCRIPTED, STARTER
from tests.support.spoken import noise, question, saved
from tests.support.tiny_emotion import tiny_emotion, tiny_whisper_emotion


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("ang", "angry"),
        ("HAP", "happy"),
        ("生气/angry", "angry"),
        (" Joy ", "happy"),
        ("sadness", "sad"),
        ("<unk>", "unknown"),
        ("<|SURPRISED|>", "surprised"),
        ("not happy", None),
        ("LABEL_0", None),
    ],
)
def test_spellings(label, expected):
    assert emotion.emotion_of(label) == expected


def measure(folder, *clips):
    classifier = emotion.build(str(folder))
    classifier.load()
    requests = [{"audio": saved(folder.parent / f"{number}.wav", clip)} for number, clip in enumerate(clips)]
    return [result["emotions"] for result in classifier.measure(requests)]


@pytest.mark.models
def test_probabilities_follow_the_audio_and_not_the_batch(tmp_path):
    folder = tiny_emotion(tmp_path / "model", ("neu", "hap", "joy", "calm", "ang"))
    results = measure(folder, question("MLC"), noise(65, -20), np.zeros(0))
    for emotions in results:
        assert set(emotions) == {"neutral", "happy", "other", "angry"}
        assert sum(emotions.values()) == pytest.approx(1, abs=1e-4)
    assert results[0] != results[1]
    assert measure(folder, question("MLC")) == results[:1]


@pytest.mark.models
def test_each_probability_goes_to_its_own_label(tmp_path):
    labels = (*(f"class{number}" for number in range(10)), "sad", "ang")
    (emotions,) = measure(tiny_emotion(tmp_path / "model", labels, favourite="sad"), question("MLC"))
    assert emotions["sad"] > 0.99


@pytest.mark.models
def test_the_signature_and_the_cache_carry_our_version(tmp_path):
    classifier = emotion.build(str(tiny_emotion(tmp_path / "model")))
    assert classifier.name().endswith("+hearing/2")
    assert "hearing/2" in classifier.identity().values()


@pytest.mark.models
def test_a_classifier_of_other_things_is_refused_before_it_loads(tmp_path):
    folder = tiny_emotion(tmp_path / "model", ("dog", "cat", "other"))
    with pytest.raises(InputError, match=r"names no emotion among its labels \(dog, cat, other\)"):
        emotion.build(str(folder)).name()


@pytest.mark.models
def test_a_head_that_would_be_random_is_refused(tmp_path):
    from safetensors.torch import load_file, save_file

    weights = tiny_emotion(tmp_path / "model") / "model.safetensors"
    save_file(
        {name.replace("classifier.", "head."): value.clone() for name, value in load_file(weights).items()}, weights
    )
    with pytest.raises(InputError, match=r"no weights for classifier\.bias"):
        measure(weights.parent)


@pytest.mark.models
def test_a_default_of_the_real_ones_kind_scores_gen_emotion_against_a_baseline_that_skipped_it(project):
    options = ("--model=parrot", f"--data={STARTER / 'uro/pro/GenEmotion-zh'}", "--data=data", "--limit=1")
    options += (*SCRIPTED, LENIENT)
    project.counting_dataset(2)
    before = project.run(*options).ok()
    assert before.summary["datasets"]["uro/GenEmotion-zh"]["skipped"] == 1
    default = {emotion.MODEL_VARIABLE: str(tiny_whisper_emotion(project.path / "emotion"))}
    after = project.run(*options, f"--baseline={before.folder}", env=default).ok()
    assert after.summary["datasets"]["uro/GenEmotion-zh"]["signature"]["emotion"].startswith("emotion@")
    assert "with probability 0.14" in after.records[after.manifest["selected"]["uro/GenEmotion-zh"][0]]["reason"]
