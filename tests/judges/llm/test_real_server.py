"""The `openai` judge against `transformers serve`, which nobody here wrote."""

import asyncio
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.judges.llm import judge as llm
from pytest_spokenbench.judges.llm.endpoint import Endpoint, JudgeAddress
from pytest_spokenbench.judges.llm.providers import ChatRequest
from pytest_spokenbench.providers.access import access_to
from pytest_spokenbench.providers.limit import ConcurrencyLimit
from tests.judges.llm.cases import case
from tests.judges.llm.conftest import Runs

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
pytestmark = [pytest.mark.models, pytest.mark.slow]


@pytest.fixture(scope="module")
def base_url(tmp_path_factory):
    log = tmp_path_factory.mktemp("serve") / "log"
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--device=cpu", "--dtype=float32"]
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, f"--host={address[0]}", f"--port={address[1]}"],
            stdout=output,
            stderr=output,
            env={**os.environ, "OMP_NUM_THREADS": "1"},
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 300
        while True:
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            with socket.socket() as probe:
                if probe.connect_ex(address) == 0:
                    break
            time.sleep(0.2)
        yield f"http://{address[0]}:{address[1]}/v1"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)  # The model runs in a child of the server.
        server.wait()


@pytest.fixture(autouse=True)
def dummy_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")


def test_the_check_passes_the_served_model_and_stops_another(base_url):
    Runs(f"openai:{MODEL}@{base_url}").check()
    with pytest.raises(StopRun, match=r"openai:typo .* was not found"):
        Runs(f"openai:typo@{base_url}").check()


def test_an_answer_and_its_tokens_are_read(base_url):
    async def ask():
        endpoint = Endpoint(
            JudgeAddress("openai", MODEL, access_to("openai", base_url, None, "--key")), ConcurrencyLimit(1), "judge"
        )
        try:
            return await endpoint.ask(ChatRequest("What is the capital of France?", max_tokens=12, temperature=0))
        finally:
            await endpoint.close()

    answer = asyncio.run(ask())
    assert "Paris" in answer.text
    assert 0 < answer.output_tokens <= 12 < answer.input_tokens


def test_a_whole_prompt_is_taken_and_an_answer_cut_short_is_no_verdict(base_url, monkeypatch):
    monkeypatch.setattr(llm, "MAX_TOKENS", 2)
    monkeypatch.setattr(llm, "ASKS_PER_VOTE", 1)
    runs = Runs(f"openai:{MODEL}@{base_url}")
    with pytest.raises(Unscored, match="was cut short"):
        runs.judge(case("qa"))
    assert runs.usage.input_tokens > 200
