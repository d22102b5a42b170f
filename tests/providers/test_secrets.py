import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.providers import secrets
from pytest_spokenbench.providers.secrets import is_secret_name, keep_secret, redact, redact_output, redact_reply


@pytest.mark.parametrize(
    "name",
    ["api_key", "hf_token", "password", "apiKey", "X-Api-Key", "key", "AWS_SECRET_ACCESS_KEY", "AZURE_SPEECH_KEY"],
)
def test_secret_names(name):
    assert is_secret_name(name)


@pytest.mark.parametrize(
    "name",
    ["max_tokens", "eos_token", "pad_token_id", "tokenizer", "monkey", "PWD", "HF_TOKEN_PATH", "SSH_AUTH_SOCK", ""],
)
def test_ordinary_names(name):
    assert not is_secret_name(name)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("bad key sk-" + "ant-" + "x1" * 12 + ".", "bad key [redacted]."),
        ("AIza" + "y" * 35, "[redacted]"),
        ("'hf_" + "z" * 34 + "'", "'[redacted]'"),
        ("Authorization: Bearer " + "q" * 20, "Authorization: Bearer [redacted]"),
        ("at http://me:p@ss@127.0.0.1/v1 now", "at http://[redacted]@127.0.0.1/v1 now"),
        ("/v1?alt=sse&key=abc&max_tokens=5", "/v1?alt=sse&key=[redacted]&max_tokens=5"),
    ],
)
def test_keys_are_known_by_shape_and_place(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "text",
    ["a task-oriented-dialogue-benchmark", "openai:m@http://127.0.0.1:8000/v1", "me@example.org", "EMPTY pockets"],
)
def test_ordinary_text_is_left_alone(text, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "EMPTY")
    assert redact(text) == text


def test_values_from_the_environment_go_even_when_set_late_or_url_encoded(monkeypatch):
    assert redact("dummy/value+1") == "dummy/value+1"
    monkeypatch.setenv("MY_SERVICE_TOKEN", "dummy/value+1\n")
    assert redact("dummy/value+1 and dummy%2Fvalue%2B1") == "[redacted] and [redacted]"


@given(st.text(), st.text())
def test_a_kept_secret_goes_wherever_it_stands(before, after):
    keep_secret("dummy-kept-value")
    assert "dummy-kept-value" not in redact(f"{before}dummy-kept-value{after}")


def test_a_short_key_leaves_a_message_but_not_a_reply_and_a_placeholder_stays(monkeypatch):
    monkeypatch.setattr(secrets, "_kept", {"walrus", "dTphYg", "EMPTY", "400", "x"})
    message = "HTTP 400: x is EMPTY for walruses. Bearer walrus, Basic dTphYg=="
    assert redact(message) == "HTTP 400: x is EMPTY for walruses. Bearer [redacted], Basic [redacted]=="
    assert redact_reply("It is a walrus.", "Which animal?") == "It is a walrus."


@pytest.mark.parametrize("variable", ["OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"])
def test_the_keys_in_an_sdks_custom_headers_go(monkeypatch, variable):
    monkeypatch.setenv(variable, "X-Team: research\nProxy-Auth: Token dummy-gateway\n\nX-Tenant: made0up1value2")
    assert redact("research dummy-gateway made0up1value2") == "research [redacted] [redacted]"


@pytest.mark.parametrize(
    ("printed", "stored"),
    [
        ("db password: swordfish, port: 5432", "db password: [redacted], port: 5432"),
        ("{'user': 'me', 'apiKey': 'open sesame'}", "{'user': 'me', 'apiKey': '[redacted]'}"),
        ("PIN=7 x=1", "PIN=[redacted] x=1"),
        ("signed in with abc, 4471 and otter", "signed in with [redacted], [redacted] and [redacted]"),
        ("abcd 44712 x EMPTY", "abcd 44712 x EMPTY"),
        ("next token: the, max_tokens=5, if password == given", "next token: the, max_tokens=5, if password == given"),
    ],
)
def test_what_a_model_prints_loses_short_keys_and_named_passwords(monkeypatch, printed, stored):
    monkeypatch.setattr(secrets, "_kept", {"abc", "4471", "x", "EMPTY"})
    monkeypatch.setenv("DB_PASSWORD", "otter")
    assert redact_output(printed) == stored


@given(st.text(" :=\"'{}\npasswordx1"))
def test_redacting_output_twice_changes_nothing_more(text):
    once = redact_output(f"password{text}")
    assert redact_output(once) == once
