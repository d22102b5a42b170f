"""Building a client makes no request."""

import sys

import pytest

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.providers.access import access_to
from pytest_spokenbench.providers.clients import anthropic_client, gemini_client, openai_client
from pytest_spokenbench.providers.secrets import redact

URL = "http://127.0.0.1:1"


def given(key):
    return access_to("openai", URL, key, "--key")


@pytest.mark.parametrize(
    ("module", "connect", "package"),
    [("openai", openai_client, r"openai\[realtime\]"), ("google.genai", gemini_client, "google-genai")],
)
def test_a_missing_sdk_names_its_package(monkeypatch, module, connect, package):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(StopRun, match=f"pip install '{package}'"):
        connect(given("dummy"))


@pytest.mark.parametrize(
    ("connect", "name"),
    [(anthropic_client, "ANTHROPIC_API_KEY"), (openai_client, "OPENAI_API_KEY"), (gemini_client, "GEMINI_API_KEY")],
)
def test_a_missing_key_names_its_variable(monkeypatch, tmp_path, connect, name):
    monkeypatch.setattr("os.environ", {"HOME": str(tmp_path), "ANTHROPIC_BASE_URL": URL})
    with pytest.raises(StopRun, match=f"Set {name}"):
        connect(access_to(name.partition("_")[0].lower(), None, None, "--key"))


def test_a_key_given_as_an_option_is_trimmed_and_kept_secret():
    assert openai_client(given("dummy-option-value\n")).api_key == "dummy-option-value"
    assert redact("with dummy-option-value") == "with [redacted]"


def test_a_key_that_cannot_go_into_a_header_is_refused():
    with pytest.raises(StopRun, match="a character that no key has"):
        given("“dummy-in-quotes”")
