"""Each key reaches only the loopback server that it is for."""

import asyncio
import base64
import json
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.models.builtin import gemini, openai_chat, openai_live, openai_realtime
from pytest_spokenbench.providers.access import access_to
from tests.judges.llm.cases import case
from tests.judges.llm.conftest import Runs, opened
from tests.support.judge_server import KEY, PROVIDERS, Fails, JudgeServer, judge_server  # noqa: F401
from tests.support.model_servers import ChatServer
from tests.support.model_servers_client import ask, connect, user
from tests.support.model_servers_live import LiveServer, RealtimeServer, make_certificate

OTHER_KEY = "dummy-other-key-9876543210"
AMBIENT = {
    "OPENAI_CUSTOM_HEADERS": f"X-Gateway-Key: {KEY}",
    "ANTHROPIC_CUSTOM_HEADERS": f"X-Gateway-Key: {KEY}",
    **dict.fromkeys(("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "GOOGLE_API_KEY"), KEY),
}


class Recorder(BaseHTTPRequestHandler):
    """Notes every request's headers, and answers with the server's `status` and `location`, quoting the login."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.seen.append(f"{self.path} {self.headers}")
        body = json.dumps({"error": {"message": f"Refused {self.headers['authorization']}"}}).encode()
        self.send_response(self.server.status)
        for name, value in {"location": self.server.location + self.path, "content-length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def recorder(judge_server, monkeypatch):  # noqa: F811
    """Starts further servers. Every credential in the environment is `KEY`, and is meant for `judge_server`."""
    for name, value in AMBIENT.items():
        monkeypatch.setenv(name, value)

    def start(status=401, location=""):
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Recorder))
        server.status, server.location, server.seen = status, location, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        return server

    with ExitStack() as stack:
        yield start


def first_request(model):
    async def converse():
        try:
            await anext(model.converse(None))
        finally:
            await model.close()

    return ask(model, user("Hi")) if hasattr(model, "respond") else asyncio.run(converse())


@pytest.mark.parametrize("adapter", [openai_chat, openai_realtime, openai_live, gemini])
def test_a_model_at_another_address_gets_nothing_from_the_environment_and_its_401_says_so(recorder, adapter):
    other = recorder()
    with pytest.raises(StopRun, match=r"sent no key, since \w+_API_KEY goes only.*--model-option=api_key"):
        first_request(adapter.load("m", base_url=other.url))
    assert (len(other.seen), KEY in str(other.seen)) == (1, False)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_judge_at_another_address_gets_only_the_key_that_was_named_for_it(recorder, provider, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", KEY)
    monkeypatch.setenv("MINE", OTHER_KEY)
    runs = Runs(f"{provider}:m@{(other := recorder()).url}")
    with pytest.raises(StopRun, match=r"sent no key.*--judge-key-env"):
        runs.check()
    with pytest.raises(StopRun, match="Give --judge-key-env a key") as stopped:
        runs.check(judge_key_env="MINE")
    assert [(KEY in seen, OTHER_KEY in seen) for seen in other.seen] == [(False, False), (False, True)]
    assert OTHER_KEY not in str(stopped.value)


def test_vertex_credentials_stay_away_from_another_address(recorder, monkeypatch):
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    with pytest.raises(StopRun, match="sent no key"):
        first_request(gemini.load("m", base_url=(other := recorder()).url))
    assert (len(other.seen), KEY in str(other.seen)) == (1, False)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_no_key_follows_a_redirect_to_another_host(recorder, provider, monkeypatch):
    first = recorder(307, (second := recorder()).url)
    for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
        monkeypatch.setenv(name, first.url)
    with pytest.raises(StopRun, match="after a redirect that no key follows"):
        Runs(f"{provider}:m").judge(case())
    assert [KEY in seen for seen in first.seen + second.seen] == [True, False]


@pytest.mark.parametrize("adapter", [gemini, openai_realtime])
def test_no_key_follows_a_redirect_of_a_socket(tmp_path, monkeypatch, adapter):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate := make_certificate(tmp_path / "loopback.pem")))
    kind, scheme = (lambda: LiveServer(certificate), "wss") if adapter is gemini else (RealtimeServer, "ws")
    with kind() as first, kind() as second:
        first.moved_to = f"{scheme}://127.0.0.1:{second.port}/"
        with pytest.raises(StopRun, match="redirects elsewhere"):
            ask(connect(adapter, first, "m-live"), user("Hi"))
    assert (len(first.keys), second.keys) == (1, set())


@pytest.mark.parametrize(
    ("variable", "option", "is_sent"),
    [
        (None, None, True),
        (None, "https://api.openai.com/v1/", True),
        (None, "https://api.openai.com.example/v1", False),
        ("http://127.0.0.1:1/v1", None, True),
        ("http://127.0.0.1:1/v1", "http://127.0.0.1:1/v1", True),
        ("http://127.0.0.1:1/v1", "http://127.0.0.1:1/other/v1", False),
        ("http://127.0.0.1:1/v1", "https://api.openai.com/v1", False),
    ],
)
def test_a_key_in_the_environment_has_one_service(monkeypatch, variable, option, is_sent):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", variable or "")
    assert access_to("openai", option, None, "--key").key == (KEY if is_sent else None)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"judge": "anthropic"}, "for a judge at an address of its own"),
        ({"judge_key_env": ",MINE"}, "for a judge at an address of its own"),
        ({"audio_judge": "gemini:m@http://127.0.0.1:2"}, "different addresses"),
        ({"judge_key_env": "UNSET_ON_PURPOSE"}, "is not set"),
        ({"judge_key_env": OTHER_KEY}, "not the key itself"),
    ],
)
def test_a_key_that_could_reach_the_wrong_judge_is_refused(monkeypatch, settings, message):
    monkeypatch.setenv("MINE", OTHER_KEY)
    with pytest.raises(InputError, match=message):
        opened(**{"judge": "openai:m@http://127.0.0.1:1", "judge_key_env": "MINE", **settings})


@pytest.mark.parametrize(("names", "sent"), [("MINE,", [True, False]), (",MINE", [False, True])])
def test_each_of_two_judges_has_its_own_key(recorder, monkeypatch, names, sent):
    monkeypatch.setenv("MINE", OTHER_KEY)
    text, audio = recorder(), recorder()

    async def check(*judges):
        for judge in judges:
            with suppress(StopRun):
                await judge.check()

    Runs(f"openai:m@{text.url}").run(check, audio_judge=f"openai:m@{audio.url}", judge_key_env=names)
    assert [OTHER_KEY in seen for seen in text.seen + audio.seen] == sent


@pytest.mark.parametrize("owner", ["model", "judge"])
def test_neither_of_two_servers_sees_the_others_key_in_a_real_run(project, judge_server, owner):  # noqa: F811
    """OPENAI_API_KEY and OPENAI_BASE_URL are those of the `owner`."""
    project.dataset([{"target_text": 7}] * 2)
    with ChatServer(words="It is 7.") as server:
        if owner == "model":
            env = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": OTHER_KEY, "FOR_THE_JUDGE": KEY}
            options = [f"--judge={judge_server.spec()}", "--judge-key-env=FOR_THE_JUDGE"]
        else:
            env, options = judge_server.env, ["--judge=openai:stand-in", f"--model-option=base_url={server.url}"]
            options.append(f"--model-option=api_key={OTHER_KEY}")
        result = project.run("--model=openai:m", "--model-option=output=text", "--data=data", *options, env=env).ok()
    assert (server.keys, judge_server.keys, set(result.scores.values())) == ({OTHER_KEY}, {KEY}, {100})


@pytest.mark.parametrize("place", ["option", "variable"])
def test_a_login_that_a_server_quotes_reaches_no_file(project, recorder, place):
    project.dataset([{"target_text": 7}])
    url = (server := recorder(400)).url.replace("://", "://me:dummy%2Fword@")
    given = [f"--model-option=base_url={url}"] if place == "option" else []
    env = {"OPENAI_BASE_URL": url if place == "variable" else "http://127.0.0.1:1"}
    reports = ("--junitxml=out/junit.xml", "--html=out/pytest.html", "--model-option=output=text")
    result = project.run("--model=openai:m", "--data=data", *given, *reports, env=env).ok(1)
    login = base64.b64encode(b"me:dummy/word").rstrip(b"=")
    assert login.decode() in server.seen[0]
    assert "Refused Basic [redacted]" in result.records["uro/MLC/1"]["reason"]
    files = [path for folder in (result.folder, project.path / "out") for path in folder.rglob("*") if path.is_file()]
    assert [path for path in files if login in path.read_bytes()] == []
    assert login.decode() not in result.output
