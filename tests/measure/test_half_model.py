"""The half model gives what transformers gives at the same layers, whatever shares its batch."""

import shutil

import numpy as np
import pytest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.judges.local.reader import START
from pytest_spokenbench.measure import half_model, hardware
from pytest_spokenbench.measure.weights import fetch_weights
from tests.support.local_judge import loaded

pytestmark = pytest.mark.models


def request(body="The sky is blue. ", questions=("Is it?", "Is the sky green, as some say?"), start="Read this. "):
    return {"start": start, "body": body, "questions": list(questions), "heads": ["true"] * len(questions)}


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    """A narrow SmolLM3 with seeded weights, and its folder, from which the files of the last layers are gone."""
    import torch
    from transformers import SmolLM3Config, SmolLM3ForCausalLM

    folder = tmp_path_factory.mktemp("judge") / "SmolLM3-3B"
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 2, "num_key_value_heads": 1}
    whole = SmolLM3ForCausalLM(SmolLM3Config(num_hidden_layers=28, initializer_range=0.05, **sizes)).bfloat16()
    whole.save_pretrained(folder, max_shard_size="200KB")
    names = ["chat_template.jinja", "tokenizer.json", "tokenizer_config.json"]
    for name in names:
        shutil.copy(fetch_weights(half_model.MODEL, names) / name, folder)
    max(folder.glob("model-*.safetensors")).unlink()
    return whole.float().eval(), folder


def halved(folder):
    model = half_model.HalfModel(str(folder))
    model.load_layers()
    return model


def plain_states(whole, prompts):
    import torch

    rows = []
    for prompt in prompts:
        with torch.inference_mode():
            layers = whole.model(torch.tensor([prompt]), output_hidden_states=True).hidden_states
        closing = [torch.nn.functional.rms_norm(layers[number][0, -10:], (64,)) for number in (18, 20)]
        rows.append(torch.cat([part for tokens in closing for part in (tokens.mean(0), tokens[-1])]).numpy())
    return np.array(rows)


@pytest.mark.parametrize(("precision", "error"), [("float32", 1e-3), ("int8", 0.1)])
def test_it_agrees_with_the_whole_model_on_one_prompt_at_a_time(untrained, monkeypatch, precision, error):
    if precision == "int8" and not hardware.is_x86():
        pytest.skip("int8 needs an x86 processor")
    monkeypatch.setattr(half_model, "precision", lambda: precision)
    model = halved(untrained[1])
    (states,), expected = model.states([request()]), plain_states(untrained[0], model.prompts(request()))
    assert np.linalg.norm(states - expected) / np.linalg.norm(expected) < error
    assert model.chat.tokenizer.decode(model.prompts(request())[0][-11:]).startswith("<|im_end|>")


def test_in_a_gpu_s_batches_a_state_does_not_depend_on_its_neighbours(untrained, monkeypatch):
    monkeypatch.setattr(half_model, "precision", lambda: "float32")
    model, one = halved(untrained[1]), request()
    others = [request("Grass is green. " * n) for n in (1, 2, 3, 30)] + [request(start="Now read this. ")]
    (unbatched,) = model.states([one])
    monkeypatch.setattr(half_model, "batch_shape", lambda tokens: (3, 64 * (1 + tokens // 64)))
    (alone,) = model.states([one])
    together = model.states([*others, one])
    assert np.array_equal(together[-1], alone)
    assert alone == pytest.approx(unbatched, abs=1e-4)
    assert together[3] == pytest.approx(plain_states(untrained[0], model.prompts(others[3])), abs=1e-3)


def test_a_gpu_s_pass_has_a_shape_that_depends_on_the_length_alone(monkeypatch):
    monkeypatch.setattr(hardware, "torch_device", lambda: "cuda")
    assert [half_model.batch_shape(tokens) for tokens in (1, 64, 65, 3000)] == [
        (32, 64),
        (32, 64),
        (16, 128),
        (1, 3008),
    ]


def test_other_weights_under_the_same_name_are_refused(untrained):
    with pytest.raises(InputError, match="not those that the judge's heads were fitted on"):
        half_model.HalfModel(str(untrained[1])).load()


def test_a_prompt_beyond_the_limit_is_not_run(untrained, monkeypatch):
    monkeypatch.setattr(half_model, "MAX_TOKENS", 40)
    assert halved(untrained[1]).measure([request("Grass is green. " * 9)]) == [{"too_long": True}]


def test_a_real_verdict_does_not_depend_on_its_batch_or_on_what_came_before():
    model, one = loaded(half_model.MODEL, half_model.KIND), request(questions=["Is it?"], start=START)
    (alone,) = model.measure([one])
    assert model.measure([request("Grass is red. ", ["Is it?"], START), one])[1] == alone
