"""An actor's own logic, around a real model process but without Ray."""

import asyncio
import tempfile

import msgspec
import pytest

from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.placement.ray import file_transfer
from pytest_spokenbench.placement.ray.actor import NodeActor

SLEEPER = """
import time

class Sleeper:
    def respond(self, conversation):
        time.sleep(float(conversation[-1].text))
        return __file__

def load():
    return Sleeper()
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    (file := tmp_path / "sleeper.py").write_text(SLEEPER)
    adapter = Adapter(file=str(file), folder=str(tmp_path), source=str(file))
    code = file_transfer.adapter_code(adapter)

    async def started(timeout_s):
        actor, settings = NodeActor(), ModelSettings(spec="sleeper", timeout_s=timeout_s)
        setup = {"settings": settings, "adapter": adapter, "weights": None, "replicas_per_node": 1}
        await actor.start(
            {"op": "start", "gpus": 0, "model": msgspec.to_builtins(setup | {"cwd": str(tmp_path)})}, code
        )
        load = {"op": "load", "adapter": None, "checkpoint": None, "options": {}, "concurrency": None, "seed": 0}
        load["only_import"] = False
        await actor.call(load, {})
        return actor

    return started


def sleep(actor, seconds):
    messages = [{"role": "user", "parts": [{"kind": "text", "text": str(seconds), "path": None}]}]
    request = {"op": "respond", "dialogue": 0, "messages": messages, "last_turn": True, "seed": 0}
    return asyncio.create_task(actor.call({**request, "audio_file": "", "limit_s": 60}, {}))


@pytest.mark.parametrize(("reply_s", "limit_s", "lost"), [(0.2, 60, True), (60, 0.2, False)])
def test_a_request_that_arrived_late_gets_its_full_time_before_the_model_is_blamed(start, reply_s, limit_s, lost):
    async def main():
        actor = await start(limit_s)
        replying = sleep(actor, reply_s)
        await asyncio.sleep(0)
        report = await actor.kill(hung=True)
        await replying
        return report["lost"]

    assert asyncio.run(main()) is lost


@pytest.mark.parametrize("stale", [False, True])
def test_the_nodes_own_copy_of_an_adapter_runs_only_if_it_is_the_same(start, tmp_path, stale):
    async def main():
        actor = await start(60)
        report, _ = await sleep(actor, 0)
        await actor.kill(hung=False)
        return report["answer"]["text"]

    if stale:
        (tmp_path / "sleeper.py").write_text(SLEEPER + "# An older version.")
    assert (asyncio.run(main()) != str(tmp_path / "sleeper.py")) is stale
