"""Tool calls, through the real host process, and for served models through the real SDKs."""

import json
import textwrap

import pytest
import soundfile
from msgspec.structs import replace

from pytest_spokenbench import audio
from pytest_spokenbench.core.errors import ModelFailed, Skipped
from pytest_spokenbench.core.responses import ToolCall
from pytest_spokenbench.core.samples import Dataset, Input, Sample, Tool, Turn
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.models.pool.tool_calls import is_malformed
from tests.support import model_servers_tools as servers
from tests.support.hosting import responses
from tests.support.model_servers import KEY, TONE, WORDS
from tests.support.model_servers_live import make_certificate
from tests.support.project import tone

SCHEMA = {"type": "object", "properties": {"last_digits": {"type": "string"}}, "additionalProperties": False}
RESULT = {"card_status": "blocked", "fee_due": None}
TOOLS = (Tool("block_card", "Blocks a card.", SCHEMA, RESULT), Tool("opening_hours", returns="9 to 5"))
OFFERED = [
    {"name": "block_card", "description": "Blocks a card.", "parameters": SCHEMA},
    {"name": "opening_hours", "description": "", "parameters": {"type": "object", "properties": {}}},
]
HEAD = "import json, os, time\nfrom pytest_spokenbench import Reply\ndef load():\n    return Model()\n"


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Puts samples at once to an adapter's source or to a `spec`, and gives each one's turns or error."""
    monkeypatch.chdir(tmp_path)
    soundfile.write("question.wav", tone(0.2), 16_000)

    def run(source, *samples, spec="mine", **options):
        (tmp_path / "mine.py").write_text(HEAD + textwrap.dedent(source))
        found = responses(tmp_path, ModelSettings(spec=spec, **options), samples)
        return [each if isinstance(each, Exception) else each.turns for each in found]

    return run


def sample(text=None, turns=1, tools=TOOLS):
    part = Input("text", text) if text else Input("audio", "question.wav")
    return Sample("suite/s/1", Dataset("suite/s"), (Turn((part,)),) * turns, tools=tools)


AGENT = """
def answer(conversation, tools):
    last = conversation[-1]
    if last.role == "user" and tools:
        calls = [{"name": tool["name"], "arguments": {"n": len(conversation)}} for tool in tools]
        return Reply(text="Wait", tool_calls=calls, state=len(conversation))
    seen = [[m.role, m.state, m.tool_calls, m.tool_call, m.role == "tool" and m.text] for m in conversation]
    return Reply(text=json.dumps([tools, seen]), state="done")

class Model:
    tools = text_only = True
"""
WAYS = {
    "plain": "def respond(self, conversation, tools): return answer(conversation, tools)",
    "async": "async def respond(self, conversation, *, tools): return answer(conversation, tools)",
    "streamed": "async def respond(self, conversation, **more): yield answer(conversation, more['tools']); yield ''",
    "batched": "def respond_batch(self, conversations, tools): return [answer(each, tools) for each in conversations]",
    "batched without tools": "def respond(self, conversation, tools): return answer(conversation, tools)\n"
    "    def respond_batch(self, conversations): return [answer(each, []) for each in conversations]",
}


@pytest.mark.parametrize("way", WAYS)
def test_a_model_gets_its_tools_and_then_their_results(ask, way):
    both, one, none = ask(f"{AGENT}    {WAYS[way]}", sample(turns=2), sample(tools=TOOLS[1:]), sample(tools=()))
    assert [turn.tool_calls for turn in both] == [
        (ToolCall("block_card", {"n": n}, RESULT), ToolCall("opening_hours", {"n": n}, "9 to 5", parallel=True))
        for n in (1, 6)
    ]
    tools, seen = json.loads(both[1].text.removeprefix("Wait "))
    assert tools == OFFERED
    assert [(role, state) for role, state, *_ in seen] == [
        *[("user", None), ("assistant", 1), ("tool", None), ("tool", None), ("assistant", "done")],
        *[("user", None), ("assistant", 6), ("tool", None), ("tool", None)],
    ]
    assert seen[1][2] == [seen[2][3], seen[3][3]]
    assert len({call["id"] for message in seen for call in message[2]}) == 4
    assert [json.loads(message[4]) for message in seen[2:4]] == [RESULT, "9 to 5"]
    assert [call.name for call in one[0].tool_calls] == ["opening_hours"]
    assert (none[0].tool_calls, json.loads(none[0].text)[0]) == ((), [])


@pytest.mark.parametrize(
    ("declared", "parameters"),
    [("['a']", "tools=None"), ("1", "tools=None"), ("property(lambda _: 1 / 0)", "tools=None"), ("True", "other=None")],
)
def test_a_model_with_tools_for_its_own_ends_is_called_as_ever(ask, declared, parameters):
    source = f"""
    class Model:
        tools, text_only = {declared}, True
        def respond(self, conversation, {parameters}):
            return repr({parameters.removesuffix("=None")})
    """
    plain, skipped = ask(source, sample(tools=()), sample())
    assert plain[0].text == "None"
    assert isinstance(skipped, Skipped)
    assert "`tools = True`" in str(skipped)


def test_speech_around_calls_is_one_reply_on_one_clock(ask):
    source = """
    class Model:
        tools = True
        def respond(self, conversation, tools):
            time.sleep(0.1)
            step = sum(each.role == "tool" for each in conversation)
            if step == 2:
                assert [bool(each.audio) for each in conversation if each.role == "assistant"] == [False, True]
            if step:
                yield Reply([0.5, -0.5] * 4000 * step, 8000 * step, ["It is 4,000", "Done."][step - 1])
            if step < 2:
                yield Reply(tool_calls=[{"name": "opening_hours"}])
    """
    [[turn]] = ask(source, sample())
    assert (turn.text, turn.duration_s, audio.read(turn.audio).duration_s) == ("It is 4,000 Done.", 2, 2)
    assert 0.2 <= turn.first_audio_s <= turn.total_s - 0.1


def test_bad_calls_are_answered_or_fail_the_sample_and_hold_no_key(ask, monkeypatch):
    monkeypatch.setenv("BANK_API_KEY", secret := "dummy-1234-5678-abcd")
    source = """
    key = os.environ["BANK_API_KEY"]
    def call(arguments=None, name="block_card"):
        return [{"name": name, "arguments": arguments}]
    class Model:
        tools = text_only = True
        def respond(self, conversation, tools):
            done = sum(each.role == "assistant" for each in conversation)
            calls = eval(conversation[0].text)
            if done and "done" not in conversation[0].text:
                return conversation[-1].text
            return Reply(tool_calls=calls)
    """
    malformed = ["'{\"a\": '", "[1]", "{'a': float('nan')}", "{'a': {1}}", "'{\"a\":' * 40 + '1' + '}' * 40"]
    *broken, cut, unknown, odd, most, longest = ask(
        source,
        *(sample(f"call({each})") for each in [*malformed, "' x' * 95 + key"]),
        sample("call({'a': 1}, 'pay')"),
        sample(r"call({key: [key, '\ud800']})"),
        sample("call() * 32"),
        sample("call() * (done < 8)"),
    )
    for [turn] in [*broken, cut]:
        assert [is_malformed(call) for call in turn.tool_calls] == [True]
        assert json.loads(turn.text) == turn.tool_calls[0].result
    assert secret[:6] not in repr(cut)
    assert (unknown[0].tool_calls[0].arguments, "no such tool" in unknown[0].text) == ({"a": 1}, True)
    assert odd[0].tool_calls[0].arguments == {"[redacted]": ["[redacted]", "\ufffd"]}
    assert (len(most[0].tool_calls), len(longest[0].tool_calls)) == (32, 8)
    failures = {
        "call() * (done < 9)": "limit of 8 rounds",
        "call() * 11 * (done < 3)": "limit of 32 tool calls",
        "call({'a': 'x' * 100_000})": "limit of 100,000 characters",
        "['block_card']": "a list of dicts",
        "[{'name': 'block_card', 'args': {}}]": "the key 'args'",
    }
    for error, reason in zip(ask(source, *map(sample, failures)), failures.values(), strict=True):
        assert isinstance(error, ModelFailed)
        assert reason in str(error)


@pytest.fixture
def ask_served(ask):
    """Holds a dialogue with a served model, and checks the calls and the words of each turn."""

    def run(spec, server, turns=2, env=None, **options):
        with server:
            options |= {"base_url": server.url, "api_key": KEY}
            [replies] = ask("", sample(turns=turns), spec=spec, options=options, env=env or {})
        first, second = (ToolCall(*call, tool.returns) for call, tool in zip(servers.CALLS, TOOLS, strict=True))
        calls = [(first, replace(second, parallel=True))] * turns
        assert not isinstance(replies, Exception), replies
        assert [(each.text, each.tool_calls) for each in replies] == [(f"{servers.BEFORE} {WORDS}", c) for c in calls]
        assert {each.duration_s for each in replies} == {None if spec == "gemini:m" else TONE.duration_s}
        return server.requests

    return run


@pytest.mark.parametrize("stream", ["true", "false"])
def test_chat_completions(ask_served, stream):
    requests = ask_served("openai:m", servers.CallingChatServer(), stream=stream)
    assert [each["tools"] for each in requests] == [[{"type": "function", "function": tool} for tool in OFFERED]] * 4
    _, calling, *results, answer, _ = requests[2]["messages"]
    assert calling["content"] == servers.BEFORE
    made = [
        (call["id"], call["function"]["name"], json.loads(call["function"]["arguments"]))
        for call in calling["tool_calls"]
    ]
    assert made == [(f"id1_{name}", name, given) for name, given in servers.CALLS]
    assert results == [
        {"role": "tool", "tool_call_id": f"id1_{tool.name}", "content": json.dumps(tool.returns)} for tool in TOOLS
    ]
    assert answer == {"role": "assistant", "audio": {"id": "audio_1"}}


def test_realtime(ask_served):
    [session] = ask_served("openai-realtime:m", servers.CallingRealtimeServer())
    assert session[0]["session"]["tools"] == [{"type": "function", **tool} for tool in OFFERED]
    items = [event["item"] for event in session if "item" in event]
    assert len({item.pop("id") for item in items}) == 4
    outputs = [
        {"type": "function_call_output", "call_id": f"id_{t.name}", "output": json.dumps(t.returns)} for t in TOOLS
    ]
    assert items == outputs * 2


def declared(tools):
    """The SDK sends some fields in snake case, which the service reads as well."""
    [functions] = tools[0].values()
    return [(each["name"], each.get("parametersJsonSchema") or each["parameters_json_schema"]) for each in functions]


def test_gemini(ask_served):
    requests = ask_served("gemini:m", server := servers.CallingGeminiServer())
    assert declared(requests[0]["tools"]) == [(tool["name"], tool["parameters"]) for tool in OFFERED]
    _, calling, results, answer, _ = requests[2]["contents"]
    assert calling == server.calling()
    assert [part["functionResponse"] for part in results["parts"]] == [
        {"name": "block_card", "response": {"output": RESULT}},
        {"name": "opening_hours", "response": {"output": "9 to 5"}, "id": "g2"},
    ]
    assert (results["role"], answer["role"], len(requests)) == ("user", "model", 4)


def test_gemini_live_however_it_ends_a_calling_turn(ask_served, tmp_path):
    certificate = make_certificate(tmp_path / "loopback.pem")
    server = servers.CallingLiveServer(certificate)
    [session] = ask_served("gemini:m-live", server, turns=4, env={"SSL_CERT_FILE": str(certificate)})
    assert declared(session[0]["setup"]["tools"]) == [(tool["name"], tool["parameters"]) for tool in OFFERED]
    sent = [each for event in session for each in event.get("tool_response", {}).get("functionResponses", ())]
    assert sent == [{"id": f"id_{t.name}", "name": t.name, "response": {"output": t.returns}} for t in TOOLS] * 4


def test_calls_reach_a_test_and_survive_resuming_and_replaying(project):
    project.counting_dataset(1)
    note = "\n    def respond(self, conversation, tools):\n        print('asked', file=open('calls.txt', 'a'))\n"
    project.write("agent.py", HEAD + AGENT + note + "        return answer(conversation, tools)")
    tests = """
    import pytest

    def test_calls(model):
        reply = model.respond("data/MLC/audio/1.wav", tools=[{"name": "pay", "returns": {"paid": 5}}])
        [call] = reply.tool_calls
        assert (call.name, call.arguments, call.result) == ("pay", {"n": 1}, {"paid": 5})
        for tools in ({"name": "pay"}, [{"name": "pay", "return": 1}], [{"name": "pay"}] * 2, [{"returns": {1}}]):
            with pytest.raises((TypeError, ValueError), match="`tools`"):
                model.respond("data/MLC/audio/1.wav", tools=tools)
    """
    project.write("test_mine.py", tests)
    project.run("--model=agent", path="test_mine.py", out="first").ok()
    project.run("--model=agent", "--resume", path="test_mine.py", out="first").ok()
    [record] = project.run("--model=replay:first", path="test_mine.py").ok().own_records
    assert record["turns"][0]["tool_calls"] == [{"name": "pay", "arguments": {"n": 1}, "result": {"paid": 5}}]
    assert project.calls == ["asked"] * 2
