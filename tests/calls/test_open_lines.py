"""Simulated calls to an agent on a line that stays open while our caller listens and thinks."""

import asyncio
import json
import re
import threading
from collections import defaultdict

import pytest

from tests.support.judge_server import INPUT_TOKENS, MODEL, judge_server  # noqa: F401
from tests.support.phone_agents import AgentServer, speech

pytestmark = pytest.mark.models
WORDS = "opening/101"
EARS = """
import time
import pytest_spokenbench as sb

class Ears(sb.Transcriber):
    version = "1"

    def transcribe(self, frames, language):
        with open("heard.txt", "a") as file:
            print(time.monotonic(), file=file)
        return ["Hm.", "One moment.", "One moment. It is done."][sum(len(frames) > each for each in {lengths})]
"""
# The key that the caller presses tells the agent what to do.
SUITE = """
cases:
  - {id: holds, caller: {goal: Do it., knows: {key: 1}}, must_say: done}
  - {id: leaves-when-done, caller: {goal: Do it., knows: {key: 2}}, must_say: done}
  - {id: leaves-before, caller: {goal: Do it., knows: {key: 3}}, must_say: done}
  - {id: stays-when-alone, caller: {goal: Do it., knows: {key: 4}}, must_say: done}
"""


def test_the_callers_work_and_slowness_are_never_the_agents(warm_project, judge_server):  # noqa: F811
    caller_thinks, line_closed, owed = defaultdict(threading.Event), defaultdict(threading.Event), []
    company = defaultdict(list)

    async def agent(peer):
        await peer.until(lambda: peer.events("dtmf"))
        asked_at, pressed = peer.events("dtmf")[0]
        key, words = pressed["dtmf"]["digit"], speech(WORDS)
        company[key].append(sum(each.socket.close_code is None for each in server.peers) - 1)
        is_redial = len(company[key]) > 1
        caller_thinks[key].clear()
        line_closed[key].clear()
        # The slow answer is still owed when the others are ready to be transcribed.
        await asyncio.sleep(6 if key == "2" else 0.3)
        owed.append((asked_at, peer.now()))
        if is_redial and key == "4":
            await peer.say(words, words)
        else:
            # Words that the caller has heard before would get their answer from the cache, at once.
            await peer.say(*[words[: len(words) // 2] if is_redial else words] * (2 if key == "2" else 1))
            await asyncio.to_thread(caller_thinks[key].wait, 120)
            if key == "1":
                await peer.say(words)
                await peer.question(0.3)
            else:
                await asyncio.sleep(2.2)
        await peer.hang_up()
        line_closed[key].set()

    def caller(request):
        given = json.loads(request.prompt.splitlines()[-1])
        key, move = given["you know"]["key"], {"move": "press", "say": "Here you are."}
        if given["call"]:
            caller_thinks[key].set()
            if key != "1":
                line_closed[key].wait(120)
            is_done = "done" in given["call"][-1]["agent"]
            move = {"move": "end" if is_done else "wait" if key == "1" else "repeat", "say": "Okay."}
        return json.dumps(move | {"keys": key, "guess": False})

    judge_server.answer = caller
    warm_project.write("ears.py", EARS.format(lengths=[2 * times * len(speech(WORDS)) for times in (1, 2)]))
    warm_project.write("shop.yaml", SUITE)
    with AgentServer(agent) as server:
        options = [f"--model-option={each}" for each in ("greeting=0", "pause=1", "max_lag=60")]
        result = warm_project.run(
            *(f"--model=twilio:{server.url}", *options, "--data=shop.yaml", f"--caller={judge_server.spec()}"),
            *("--asr=ears:Ears", "--mos=none"),
            env=judge_server.env | {"SPOKENBENCH_CACHE": str(warm_project.path / "cache")},
        ).ok(1)
    held, done, undone, redialled = (
        result.records[f"suite/shop/{name}"] for name in re.findall(r"id: ([\w-]+)", SUITE)
    )

    heard = [float(each) for each in (warm_project.path / "heard.txt").read_text().split()]
    assert (len(owed), [at for at in heard for start, end in owed if start < at < end]) == (6, [])
    assert (held["score"], [turn["transcript"] for turn in held["turns"]]) == (100, ["One moment. It is done."])
    assert (done["score"], done["ending"]["by"]) == (100, "agent")
    assert (undone["status"], "hung up while our caller took" in undone["reason"]) == ("unscored", True)
    assert redialled["score"] == 100
    assert {key: others[1:] for key, others in company.items()} == {"1": [], "2": [], "3": [0], "4": [0]}
    usage = result.summary["usage"][f"caller openai:{MODEL}"]
    assert (usage["requests"], usage["input_tokens"]) == (count := len(judge_server.requests), count * INPUT_TOKENS)
