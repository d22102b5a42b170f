"""Turns the cases of suites into samples."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pytest_spokenbench.answers.dates import dates
from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.answers.mentions import read
from pytest_spokenbench.benchmarks.suite.discovery import find_suites
from pytest_spokenbench.benchmarks.suite.document import Node, read_document
from pytest_spokenbench.benchmarks.suite.schemas import read_schema
from pytest_spokenbench.benchmarks.suite.whole_calls import read_caller, read_state, read_world
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.metrics import BUILT_IN_METRICS, TEXT_SCORE
from pytest_spokenbench.core.samples import (
    KEYS,
    CallPlan,
    Cue,
    Dataset,
    Input,
    Sample,
    Script,
    Tool,
    Turn,
    World,
    language_code,
)
from pytest_spokenbench.core.speech_checks import SPEECH_CHECKS
from pytest_spokenbench.files.paths import inside
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.normalise import guess_language
from pytest_spokenbench.world.changes import demands_a_change
from pytest_spokenbench.world.matching import IN_ORDER

NAME = "suite"
ANSWERS, BEHAVIOURS, REPLIES = "answers", "behaviours", "replies"
"""A dataset's mode lists which of these its cases have, since each needs a judge. The last is `takes_any_reply`."""
CALLS = "calls"
"""In a dataset's mode, it says that some case has a caller or a world."""
_IN_DIGITS = re.compile(r"\b\d\d?[/.-]\d\d?[/.-]\d{2,4}\b")
PROHIBITIONS = ("never_say", "must_not")

TEXT_CHECKS = ("must_say", "never_say", "must", "must_not")
_CHECKS = ("answer", *TEXT_CHECKS, "calls", "within", "state")
_DEFAULTS = ("within", "may_call")
"""The keys of a case that a suite may set for all of them."""
_CASE_KEYS = ("id", "tags", "say", *_CHECKS, "may_call", "caller")
_SEPARATOR = re.compile(r"(?<!\d),|,(?!\d{3}(?!\d))|[;，、；]| / ")
_PATTERN = re.compile(r"[|\\^]|\S\*|\*\S|\.\+|\{\d|\[\w-\w")
_MAX_TOOLS_SIZE = 1 << 30
"""Of the tools in all of a suite's samples together."""

_NAMES = {
    "name": (re.compile(r"\w[\w.-]{0,99}"), "letters, digits, dots, dashes and underscores"),
    "id": (re.compile(r"\w[\w .-]{0,99}"), "letters, digits, spaces, dots, dashes and underscores"),
    "tag": (re.compile(r"[^\W_][\w-]{0,99}"), "letters, digits, dashes and underscores"),
    "tool name": (re.compile(r"[A-Za-z_][\w-]{0,63}", re.ASCII), "ASCII letters, digits, dashes and underscores"),
}
_METRICS = {*BUILT_IN_METRICS, *SPEECH_CHECKS, TEXT_SCORE}
_PYTESTS_WORDS = """and or not skip skipif xfail parametrize usefixtures filterwarnings tryfirst trylast
samples spokenbench_protocol xdist_group timeout flaky repeat order dependency forked asyncio anyio trio no_cover"""
"""What `-m` reads as an operator, and the markers with which pytest and well-known plugins change how a test runs."""
_TAKEN = {"name": {"overall", "tag", *_METRICS}, "tag": {*_PYTESTS_WORDS.split(), *_METRICS}}
_MAX_QUESTION_CHARS = 2_000
_OVERLAPS = {"interrupt": "interruption", "backchannel": "user_backchannel"}
"""The task of a live conversation that ends with each key."""
_ENTRY_KEYS = ("audio", "text", "press", "pause", *_OVERLAPS)
_MISTYPED_ENTRY = re.compile(
    rf"(?:{'|'.join(_ENTRY_KEYS)}|after)(?::\S.*|\s*=.*)"
    r"|pause\W+\d\S*(?: ?s[a-z]*)?|\S+\.(?:wav|flac|mp3|ogg|opus|m4a|webm)",
    re.IGNORECASE,
)
"""What YAML takes for a text, though nobody meant a voice to read it out."""
_SECONDS = re.compile(r"(\d{1,3}(?:\.\d{1,3})?|\.\d{1,3}) ?s?", re.ASCII)
_CUE_RANGE_S, _WITHIN_RANGE_S = (0.1, 10), (0.01, 120)
_LEAD_IN_S, _OVERLAP_AFTER_S = 0.5, 1.0
_LISTEN_S = 60.0
"""Enough for the checks to read a whole answer. The microphone closes sooner once the model stays silent."""


def load(path: Path) -> Iterator[Sample]:
    files: dict[str, Path] = {}
    for file in find_suites(path):
        samples = _samples(read_document(file))
        if (other := files.setdefault(key := samples[0].dataset.key, file)) != file:
            raise InputError(f"{file}: {other} is {key} too. Give each suite its own `name`.")
        yield from samples


def takes_any_reply(sample: Sample) -> bool:
    """Whether the case has checks, but none that asks for anything to be said or done."""
    details = sample.details
    if sample.references or any(details.get(key) for key in ("must_say", "must", "calls")):
        return False
    if sample.world and demands_a_change(sample.world.state):
        return False
    # A live case may be about the model's timing alone.
    return not (sample.script and details.keys().isdisjoint({*PROHIBITIONS, "calls"}))


def _samples(root: Node) -> list[Sample]:
    suite = root.fields("a suite", ("name", "language", "tools", "world", *_DEFAULTS, "cases"), ["cases"])
    name = _name(suite.get("name") or Node(root.path.stem, root.path, 1), "name")
    tools = _tools(suite["tools"]) if "tools" in suite else {}
    nodes = suite["cases"].listed("`cases`")
    if tools and suite["tools"].size * len(nodes) > _MAX_TOOLS_SIZE:
        raise suite["tools"].error(f"the tools are too large to go with {len(nodes):,} cases. Split the suite.")
    cases = [node.fields("a case", _CASE_KEYS, ["id"]) for node in nodes]
    dialogues, scripts, plans = zip(*map(_dialogue, cases, nodes), strict=True)
    world = _with_world(suite["world"], tools) if "world" in suite else None
    language = _language(suite.get("language"), (turn.question for turns in dialogues for turn in turns))
    dataset = Dataset(f"{NAME}/{name}", "", language, source="custom", live=any(scripts), has_caller=any(plans))
    defaults = _details({key: suite[key] for key in _DEFAULTS if key in suite}, tools)
    offered = tuple(tools.values())
    lines: dict[str, int] = {}
    samples = []
    for case, turns, script, plan in zip(cases, dialogues, scripts, plans, strict=True):
        if (case_id := _name(case["id"], "id")) in lines:
            raise case["id"].error(f"the id {case_id} is already on line {lines[case_id]}. Give each case its own.")
        lines[case_id] = case["id"].line
        _require_speakable(turns, language, case.get("say") or case["caller"])
        tags = dict.fromkeys(_name(tag, "tag") for tag in case["tags"].listed("`tags`")) if "tags" in case else {}
        details = defaults | _details(case, tools)
        sample = Sample(f"{dataset.key}/{case_id}", dataset, turns, details, tags=tuple(tags))
        needs_tools = "calls" in case or bool(world and world.tools)
        sample = replace(sample, tools=offered, needs_tools=needs_tools, script=script, call=plan)
        samples.append(replace(sample, world=_world_of(case, world)))
        _require_demand(samples[-1], case)
    dataset = replace(dataset, mode=_mode(samples))
    return [replace(sample, dataset=dataset) for sample in samples]


def _mode(samples: list[Sample]) -> str:
    judged = {
        ANSWERS: any(sample.references for sample in samples),
        BEHAVIOURS: any(sample.details.keys() & {"must", "must_not"} for sample in samples),
        REPLIES: any(map(takes_any_reply, samples)),
        CALLS: any(sample.call or sample.world for sample in samples),
    }
    return "+".join(kind for kind, is_needed in judged.items() if is_needed)


def _dialogue(case: dict[str, Node], node: Node) -> tuple[tuple[Turn, ...], Script | None, CallPlan | None]:
    if "caller" in case:
        if "say" in case:
            raise node.error("the case has both `say` and `caller`. Keep one, and put the opening words in `goal`.")
        if "answer" in case:
            raise case["answer"].error("`answer` reads the last reply, which in a call is a goodbye. Use `must_say`.")
        goal, plan = read_caller(case["caller"])
        return (_turn(goal, "`goal`"),), None, plan
    if "say" not in case:
        raise node.error("a case has no `say`. Add it, or a `caller`.")
    (*earlier, last), script = _read_turns(case["say"])
    if not script and case.keys().isdisjoint(_CHECKS):
        raise node.error(f"the case has no check, so any reply would pass. Add one of {', '.join(_CHECKS)}.")
    return (*earlier, replace(last, references=tuple(_texts(case, "answer")))), script, None


def _with_world(node: Node, tools: dict[str, Tool]) -> World:
    """The suite's world, whose tools are added to `tools`."""
    world, functions = read_world(node)
    for tool in functions:
        if tools.setdefault(tool.name, tool) is not tool:
            raise node.error(f"the world has a method {tool.name}, which is in `tools` too. Remove it there.")
    return world


def _world_of(case: dict[str, Node], world: World | None) -> World | None:
    if "state" not in case:
        return world
    if world is None:
        raise case["state"].error("`state` needs the suite to have a `world`. Add it above `cases`.")
    return replace(world, state=read_state(case["state"]))


def _require_demand(sample: Sample, case: dict[str, Node]) -> None:
    """Refuse a call that an agent would pass by doing nothing, and a case that checks only that nothing changes."""
    if takes_any_reply(sample) and (sample.call or case.keys() & _CHECKS == {"state"}):
        raise case["id"].error(
            "an agent that does nothing would pass this case. Add a `state` that changes, or a `must_say`, a `must` "
            "or `calls`."
        )


def _details(case: dict[str, Node], tools: dict[str, Tool]) -> dict[str, Any]:
    """The checks other than `answer`, by their keys."""
    details: dict[str, Any] = {key: _texts(case, key) for key in TEXT_CHECKS if key in case}
    if within := case.get("within"):
        details["within"] = _seconds(within, "within", _WITHIN_RANGE_S)
    for key in ("calls", "may_call"):
        if key in case and not tools:
            raise case[key].error(f"`{key}` needs the suite to have `tools`. Add them above `cases`.")
    if calls := case.get("calls"):
        if isinstance(calls.value, dict) and "name" not in calls.value and "arguments" not in calls.value:
            calls, details[IN_ORDER] = calls.fields("`calls`", (IN_ORDER, "name"), [IN_ORDER])[IN_ORDER], True
        details["calls"] = [] if calls.value == [] else [_call(each, tools) for each in calls.listed("`calls`")]
    if allowed := case.get("may_call"):
        names = [] if allowed.value == [] else allowed.listed("`may_call`")
        for each in names:
            each.require_among("`tools`", "tool", tools)
        details["may_call"] = sorted({each.text("a tool") for each in names})
    return details


def _call(node: Node, tools: dict[str, Tool]) -> dict[str, Any]:
    call = {"name": node} if isinstance(node.value, str) else node.fields("a call", ("name", "arguments"), ["name"])
    name = call["name"].text("a call's `name`")
    call["name"].require_among("`tools`", "tool", tools)
    if not (arguments := call.get("arguments")):
        return {"name": name, "arguments": {}}
    if not isinstance(arguments.value, dict):
        raise arguments.error("`arguments` must be a mapping, such as {city: Oslo}.")
    schema = tools[name].parameters
    if isinstance(declared := schema.get("properties"), dict) and declared and not schema.get("additionalProperties"):
        for key, _ in arguments.value.values():
            key.require_among(name, "parameter", declared)
    return {"name": name, "arguments": arguments.as_typed()}


def _tools(node: Node) -> dict[str, Tool]:
    tools = {}
    for each in node.listed("`tools`"):
        tool = each.fields("a tool", ("name", "description", "parameters", "returns"), ["name"])
        if (name := _name(tool["name"], "tool name")) in tools:
            raise each.error(f"there is already a tool {name}. Give each its own name.")
        parameters = read_schema(tool["parameters"]) if "parameters" in tool else {}
        description = tool["description"].text("`description`") if "description" in tool else ""
        tools[name] = Tool(name, description, parameters, tool["returns"].as_json() if "returns" in tool else None)
    return tools


def _texts(case: dict[str, Node], key: str) -> list[str]:
    nodes = case[key].listed(f"`{key}`") if key in case else []
    # Several prohibitions that are read as one would never be broken, and nor would a pattern.
    for node in nodes if key in PROHIBITIONS else ():
        _require_one(node, key, in_list=node is not case[key])
    for node in nodes if key in ("must_say", "never_say") else ():
        if _PATTERN.search(node.text(f"`{key}`")):
            raise node.error(f"`{key}` takes words, and not a pattern. List each phrase, as in [a, b].")
    # A demand for such a date would be met by a wrong one.
    for node in nodes if key in ("must_say", "answer") else ():
        for date in _IN_DIGITS.findall(_words(node, f"`{key}`")):
            if any(len(each.readings) > 1 for _, each in dates(read(date))):
                raise node.error(f"{date} is {fact(date)}. Write the month's name, or the year first as in 2021-03-04.")
    return list(dict.fromkeys(_words(node, f"`{key}`") for node in nodes))


def _require_one(node: Node, key: str, *, in_list: bool) -> None:
    """Refuse a prohibition that was meant as a list. A behaviour is a sentence, which may have commas or be wrapped."""
    text = node.text(f"`{key}`")
    is_sentence = key == "must_not" and (in_list or not node.plain)
    if is_sentence and "\n" not in text:
        return
    lines = node.lines or [text]
    meant = [each for line in lines for each in _SEPARATOR.split(line)] if node.plain else lines
    if len(meant := [each.strip().removeprefix("- ") for each in meant if each.strip()]) > 1:
        shown = one_line(json.dumps(meant, ensure_ascii=False), 200)
        raise node.error(f"`{key}` is read as one text. If it is several, write {shown}. If not, put it in quotes.")


def _name(node: Node, kind: str) -> str:
    pattern, characters = _NAMES[kind]
    name = node.text(f"the {kind}")
    fix = "Give the suite another `name`" if kind == "name" else "Choose another"
    if not pattern.fullmatch(name):
        raise node.error(f"{one_line(name, 60)!r} cannot be the {kind}. {fix}: a short one of {characters}.")
    if name in _TAKEN.get(kind, ()):
        raise node.error(f"the {kind} {name} already means something to pytest or in a key. {fix}.")
    return name


def _language(node: Node | None, questions: Iterator[str]) -> str:
    if node is None:
        return guess_language(next(filter(None, questions), ""))
    if not (code := language_code(written := node.text("`language`"))):
        raise node.error(f"{one_line(written, 60)!r} is not a language code. Give one such as en or zh.")
    return code


def _read_turns(say: Node) -> tuple[tuple[Turn, ...], Script | None]:
    """The turns, and the script that makes them a live conversation if any entry asks for one."""
    entries = say.listed("`say`")
    if not any(map(_live_key, entries)):
        return tuple(_keys(each) if _has(each, "press") else _turn(each) for each in entries), None
    parts, cues, task, delay_s = [], [], "pause", _LEAD_IN_S
    for entry in entries:
        key = _live_key(entry)
        if task != "pause":
            raise entry.error("nothing may follow an `interrupt` or a `backchannel`. Give it a case of its own.")
        if key and delay_s:
            raise entry.error(
                f"`{key}` must follow something that the caller says. Put a text or a recording above it."
            )
        if key == "pause":
            delay_s = _seconds(entry.fields("a pause", [key])[key], key)
        elif key:
            fields, task = entry.fields(f"an entry with `{key}`", (key, "after")), _OVERLAPS[key]
            parts.append(_turn(fields[key], f"`{key}`"))
            cues.append(Cue(_seconds(fields["after"], "after") if "after" in fields else _OVERLAP_AFTER_S, True))
        elif delay_s:
            parts.append(_turn(entry))
            cues.append(Cue(delay_s))
            delay_s = 0
        else:
            raise entry.error("a live conversation has one question. Join this to the entry above, or add a `pause`.")
    if delay_s:
        raise entries[-1].error("the question ends with a `pause`. Add the words that follow it.")
    turn = Turn(tuple(part.inputs[0] for part in parts), " … ".join(part.question for part in parts if part.question))
    return (turn,), Script(task, tuple(cues), _LISTEN_S)


def _words(node: Node, what: str) -> str:
    """The text on one line, so that the way it is wrapped changes neither the speech nor the hash."""
    if not any(map(str.isalnum, text := " ".join(node.text(what).split()))):
        raise node.error(f"{what} has {one_line(text, 60)!r}, in which there is nothing to pronounce. Write words.")
    return text


def _live_key(entry: Node) -> str:
    return next((key for key in ("pause", *_OVERLAPS) if _has(entry, key)), "")


def _has(entry: Node, key: str) -> bool:
    return isinstance(entry.value, dict) and key in entry.value


def _keys(entry: Node) -> Turn:
    node = entry.fields("an entry with `press`", ["press"])["press"]
    if not KEYS.fullmatch(keys := "".join(node.text("`press`").split())):
        raise node.error(f'`press` is {one_line(keys, 60)!r}. Give up to 40 of 0 to 9, * and #, in quotes: "12#".')
    return Turn.pressing(keys)


def _seconds(node: Node, key: str, range_s: tuple[float, float] = _CUE_RANGE_S) -> float:
    shortest_s, longest_s = range_s
    found = _SECONDS.fullmatch(written := node.text(f"`{key}`"))
    if not found or not shortest_s <= float(found[1]) <= longest_s:
        raise node.error(f"`{key}` is {one_line(written, 60)!r}. Give seconds from {shortest_s} to {longest_s}.")
    return float(found[1])


def _turn(node: Node, what: str = "`say`") -> Turn:
    if not isinstance(node.value, dict):
        text = _words(node, what)
        if node.plain and _MISTYPED_ENTRY.fullmatch(text):
            raise node.error(
                f"{one_line(text, 60)!r} would be read aloud. Write an entry as in `pause: 1.2` or `audio: FILE`, with "
                "a space after the colon, or put the text in quotes."
            )
        if len(text) > _MAX_QUESTION_CHARS:
            raise node.error(f"the question is over the limit of {_MAX_QUESTION_CHARS:,} characters. Record it.")
        return Turn((Input("speech", text),), text)
    if len(node.value) == 1 and not any(map(_is_like_a_key, node.value)):
        raise node.error("YAML splits this question at its colon. Put it in quotes.")
    if "press" in node.value:
        raise node.error("a live conversation takes no `press`. Give the keys a case of their own.")
    recording = node.fields("an entry of `say`", _ENTRY_KEYS, ["audio"])
    if live := recording.keys() - {"audio", "text"}:
        raise node.error(f"`{min(live)}` must be an entry of its own in `say`.")
    path = inside(node.path.parent, named := recording["audio"].text("`audio`"), node.place)
    if not os.path.isfile(path):  # noqa: PTH113 - it also answers for a name that is too long.
        raise node.error(f"there is no file {one_line(named)}. Give its path from the suite's folder.")
    return Turn((Input("audio", str(path)),), _words(recording["text"], "`text`") if "text" in recording else "")


def _require_speakable(turns: tuple[Turn, ...], language: str, node: Node) -> None:
    """Refuse Chinese text for a voice of another language, which would say "Chinese letter" for each character."""
    written = (part.value for turn in turns for part in turn.inputs if part.kind == "speech")
    if language not in ("zh", "ja", "yue") and any(map(has_han, written)):
        raise node.error(f"a voice for {language} cannot say Chinese. Set the suite's `language`, or give a recording.")


def _is_like_a_key(written: str) -> bool:
    return (written.islower() and written.isidentifier()) or written.lower().partition(":")[0] in _ENTRY_KEYS
