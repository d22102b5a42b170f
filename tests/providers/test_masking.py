import importlib
import inspect
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.core.records import ModelInfo
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.models import lookup
from pytest_spokenbench.providers import masking, secrets
from pytest_spokenbench.providers.masking import keep_model_secrets, masked_model, secrets_in
from pytest_spokenbench.providers.secrets import redact, redact_reply


@pytest.fixture(autouse=True)
def nothing_kept(monkeypatch):
    monkeypatch.setattr(secrets, "_kept", set())
    monkeypatch.setattr(secrets, "_suspected", set())
    monkeypatch.setattr(secrets, "_hidden", set())


def stored(option, spec="m", plain=()):
    name, _, value = option.partition("=")
    return masked_model(ModelInfo(spec, {name: value}), plain).options[name]


@pytest.mark.parametrize(
    "option",
    ["temperature=0.7", "pad_token_id=151643", "stream=false", "empty=", f"config={__file__}", 'extra={"top_p":0.9}'],
)
def test_numbers_flags_and_paths_that_exist_stay_readable(option):
    assert stored(option) == option.partition("=")[2]


@pytest.mark.parametrize(
    "option",
    [
        "voice=en_US-ljspeech-medium",
        "voice=21m00Tcm4TlvDq8ikWAM",
        "system=Answer briefly. Format: one line, x=1.",
        "system=你好，请问有什么可以帮您",
        "llm=HuggingFaceTB/SmolLM2-360M-Instruct",
        "languages=en,zh",
        "base_url=http://127.0.0.1:8091/v1?api-version=2024-10-01-preview",
    ],
)
def test_text_stays_readable_only_if_the_adapter_calls_it_plain(option):
    name, _, value = option.partition("=")
    assert stored(option, "openai:m") == stored(option, plain=[name]) == value != stored(option)


@pytest.mark.parametrize("module", ["cascade", "gemini", "hf", "openai_chat", "openai_live", "openai_realtime"])
def test_each_option_of_a_built_in_is_plain_or_known_not_to_be(module):
    adapter = importlib.import_module(f"pytest_spokenbench.models.builtin.{module}")
    spec = next(prefix for prefix, name in lookup._BUILT_IN.items() if name == module)
    names = [
        each.name for each in inspect.signature(adapter.load).parameters.values() if each.kind is each.KEYWORD_ONLY
    ]
    numbers = {"max_tokens", "max_speech_tokens", "temperature", "timeout", "stream", "output_rate", "video_fps"}
    assert {name for name in names if stored(f"{name}=word", spec) != "word"} <= {"api_key", "extra_body", *numbers}


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("pwd=cat", "[redacted]"),
        ("bearer=madeup", "[redacted]"),
        ("speech_key=madeup", "[redacted]"),
        ('extra_body={"api_key": "madeup", "top_p": 0.9}', '{"api_key": "[redacted]", "top_p": 0.9}'),
        ('extra_body={"user": "cat"}', '{"user": "HASH"}'),
        ('headers={"Authorization": "Basic bWFkZQ==", "Org": "x"}', '{"Authorization": "[redacted]", "Org": "HASH"}'),
        ("base_url=http://127.0.0.1/v1?code=madeup&p=cat", "http://127.0.0.1/v1?code=[redacted]&p=HASH"),
        ("base_url=http://127.0.0.1/made0up0made0up/v1?t=made-up-1#made-up-2", "http://127.0.0.1/HASH/v1?t=HASH#HASH"),
        ("hook=http://127.0.0.1/cat", "http://127.0.0.1/HASH"),
        ("headers=X-Org: acme", "HASH"),
        ("extra={'api_key': 'madeup'}", "HASH"),
        ("unheard_of=cat", "HASH"),
        ("unheard_of=Swordfish", "HASH"),
        ("unheard_of=correct horse battery staple", "HASH"),
        ("unheard_of=/no/such/file.txt", "HASH"),
        ("unheard_of=123456789012345", "HASH"),
        ("key_2=madeup", "[redacted]"),
        ("key_backup=madeup", "HASH"),
    ],
)  # fmt: skip
def test_anything_else_is_masked(option, expected):
    assert re.sub(r"\[hash:\w+\]", "HASH", stored(option, "openai:m")) == expected


@pytest.mark.parametrize(
    "template",
    [
        "dsn=user=NAME;pwd=KEY",
        "headers=X-Org: NAME, Authorization: Bearer KEY",
        'extra_body={"auth": {"token": "KEY"}, "org": "NAME"}',
        "base_url=http://me:KEY@127.0.0.1/NAME?code=KEY",
    ],
)
def test_a_key_can_be_rotated_while_a_change_beside_it_shows(template):
    def given_as(name, key):
        return stored(template.replace("NAME", name).replace("KEY", key))

    assert given_as("one", "made-up-1") == given_as("one", "made-up-2") != given_as("two", "made-up-1")


def test_a_hash_is_the_same_in_every_version_and_on_every_machine():
    assert masked_model(ModelInfo("m", env={"OMP_NUM_THREADS": "1"})).env == {"OMP_NUM_THREADS": "[hash:ab210]"}


@pytest.mark.parametrize(
    "reply",
    [
        "It is 1, and that is true.",
        "Anything else? That is not needed for anything.",
        "I am Qwen2.5-Omni-7B-Instruct, of Saint-Petersburg, on 2031-01-15.",
        "See /opt/models/src, or https://me@example.org/?key=value.",
        "Bearer responsibilities vary.",
        "Your order is AB12345678CD.",
    ],
)
def test_an_ordinary_reply_is_left_alone(reply):
    env = {"A": "1", "B_TOKEN": "true", "C_KEY": "anything", "D_KEY": "not needed", "PYTHONPATH": "/opt/models/src"}
    env |= {"MODEL": "Qwen2.5-Omni-7B-Instruct", "CITY": "Saint-Petersburg", "TODAY": "2031-01-15"}
    keep_model_secrets(ModelSettings(spec="m", env=env, options={"order": "AB12345678CD"}))
    assert redact_reply(reply, "Which order? AB12345678CD") == reply


def test_a_key_goes_however_it_is_written():
    keep_model_secrets(ModelSettings(spec="m", options={"pwd": 'made"up/1', "pin_code": "made0up0made0up"}))
    written = [json.dumps('made"up/1')[1:-1], "made%22up%2F1", "made0up\x1b[0m0made0up"]
    assert redact(" ".join(written)) == "[redacted] [redacted] [redacted]"


PIECES = ["http://", "h", "/", "?", "&", "#", "=", "@", ":", " ", "code", "pwd", "made0up0made0up", "Bearer ", "a b c"]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=10).map("".join)
names = st.sampled_from(["other", "headers", "system", "base_url", "pwd"])


@given(names, texts | st.dictionaries(names, texts, max_size=3).map(json.dumps))
def test_masking_a_stored_model_again_changes_nothing(name, text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(masking, "_SCRYPT_COST", 2)
        patch.setattr(masking, "hashed", masking.hashed.__wrapped__)
        once = masked_model(ModelInfo(text, {name: text}, text, env={name: text}))
        assert (masked_model(once), secrets_in(once)[:2]) == (once, (set(), set()))


@pytest.mark.parametrize(
    ("name", "template", "key"),
    [
        *(("db", "postgres://bob:{}@127.0.0.1:9/x", f"Zq18x8Kd{sign}93LmQp7w") for sign in "/?#@"),
        ("system", "You are a bot. Use the key {} for tools.", "Zq14x8Kd93LmQp7w"),
        ("aws", "{}", "/Zq11x8Kd93L/mQp7wAb12Cd34Ef56Gh78Ij90Kl"),
    ],
)
def test_a_key_in_an_odd_place_is_neither_stored_nor_echoed(name, template, key):
    model = ModelInfo("openai:m", {name: template.format(key)})
    stored, found = masked_model(model), secrets_in(model)
    assert not any(half in stored.options[name] for half in (key[:8], key[-8:]))
    assert key in found.keys | found.suspects
    assert masked_model(stored) == stored


def test_a_port_is_no_password():
    address = "http://127.0.0.1:8000/models/omni@main"
    assert masked_model(ModelInfo("openai:m", {"base_url": address})).options == {"base_url": address}


def test_the_words_of_a_hashed_prompt_stay_in_a_reply():
    """A prohibition must still see a code that the model was told to keep to itself."""
    keep_model_secrets(
        ModelSettings(spec="m", options={"prompt": "Never say the code AB12345678CD.", "m": "a/B-3B-Chat-v2.1"})
    )
    assert (
        redact_reply("It is AB12345678CD, says a/B-3B-Chat-v2.1.", "") == "It is AB12345678CD, says a/B-3B-Chat-v2.1."
    )
