"""Finds the suites under a path, and turns their cases into samples."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pytest_spokenbench.benchmarks.suite.document import MAX_BYTES, Node, read_document
from pytest_spokenbench.benchmarks.suite.turns import read_turns, words
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.metrics import BUILT_IN_METRICS, TEXT_SCORE
from pytest_spokenbench.core.samples import Dataset, Sample, Script, Tool, Turn, language_code
from pytest_spokenbench.core.speech_checks import SPEECH_CHECKS
from pytest_spokenbench.files.search import find_files
from pytest_spokenbench.files.text import peek
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.normalise import guess_language

NAME = "suite"
ANSWERS, BEHAVIOURS = "answers", "behaviours"
"""A dataset's mode lists which of these two its cases have, since each needs a judge."""
PROHIBITIONS = ("never_say", "must_not")

_TEXT_CHECKS = ("must_say", "never_say", "must", "must_not")
_CHECKS = ("answer", *_TEXT_CHECKS, "calls")
_CASE_KEYS = ("id", "tags", "say", *_CHECKS)
_SUFFIXES = (".yaml", ".yml")
_KEY = re.compile(rf"""(?:^|[-{{\[,])[ \t]{{0,80}}["']?(cases|say|{"|".join(_CHECKS)})["']? ?:""", re.M | re.I)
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


def load(path: Path) -> Iterator[Sample]:
    files: dict[str, Path] = {}
    for file in _find(path):
        samples = _samples(read_document(file))
        if (other := files.setdefault(key := samples[0].dataset.key, file)) != file:
            raise InputError(f"{file}: {other} is {key} too. Give each suite its own `name`.")
        yield from samples


def _find(path: Path) -> Iterator[Path]:
    """Yield the suites at or under a path. No file is parsed, since it may be another program's, or broken.

    A file in a folder is a suite if it has two of a suite's marks, so that one mistyped key cannot hide it.
    """
    for file in filter(Path.is_file, find_files(path, _SUFFIXES)):
        keys = {key.lower() for key in _KEY.findall(peek(file, MAX_BYTES))}
        if file == path:
            is_suite = not keys.isdisjoint({"cases", "say"})
        else:
            is_suite = len(keys) > 1 and not keys.isdisjoint({"say", "must_say", "never_say"})
        if is_suite:
            yield file


def _samples(root: Node) -> list[Sample]:
    suite = root.fields("a suite", ("name", "language", "tools", "cases"), ["cases"])
    name = _name(suite.get("name") or Node(root.path.stem, root.path, 1), "name")
    tools = _tools(suite["tools"]) if "tools" in suite else {}
    nodes = suite["cases"].listed("`cases`")
    if tools and suite["tools"].size * len(nodes) > _MAX_TOOLS_SIZE:
        raise suite["tools"].error(f"the tools are too large to go with {len(nodes):,} cases. Split the suite.")
    cases = [node.fields("a case", _CASE_KEYS, ["id", "say"]) for node in nodes]
    dialogues, scripts = zip(*map(_dialogue, cases, nodes), strict=True)
    language = _language(suite.get("language"), (turn.question for turns in dialogues for turn in turns))
    judged = {ANSWERS: {"answer"}, BEHAVIOURS: {"must", "must_not"}}
    mode = "+".join(kind for kind, keys in judged.items() if not all(map(keys.isdisjoint, cases)))
    dataset = Dataset(f"{NAME}/{name}", mode, language, source="custom", live=any(scripts))
    offered = tuple(tools.values())
    lines: dict[str, int] = {}
    samples = []
    for case, turns, script in zip(cases, dialogues, scripts, strict=True):
        if (case_id := _name(case["id"], "id")) in lines:
            raise case["id"].error(f"the id {case_id} is already on line {lines[case_id]}. Give each case its own.")
        lines[case_id] = case["id"].line
        _require_speakable(turns, language, case["say"])
        tags = dict.fromkeys(_name(tag, "tag") for tag in case["tags"].listed("`tags`")) if "tags" in case else {}
        details = _details(case, tools)
        sample = Sample(f"{dataset.key}/{case_id}", dataset, turns, details, tags=tuple(tags))
        samples.append(replace(sample, tools=offered, needs_tools="calls" in case, script=script))
    return samples


def _dialogue(case: dict[str, Node], node: Node) -> tuple[tuple[Turn, ...], Script | None]:
    (*earlier, last), script = read_turns(case["say"])
    if not script and case.keys().isdisjoint(_CHECKS):
        raise node.error(f"the case has no check, so any reply would pass. Add one of {', '.join(_CHECKS)}.")
    return (*earlier, replace(last, references=tuple(_texts(case, "answer")))), script


def _details(case: dict[str, Node], tools: dict[str, Tool]) -> dict[str, Any]:
    """The checks other than `answer`, by their keys."""
    details: dict[str, Any] = {key: _texts(case, key) for key in _TEXT_CHECKS if key in case}
    if calls := case.get("calls"):
        if not tools:
            raise calls.error("`calls` needs the suite to have `tools`. Add them above `cases`.")
        details["calls"] = [] if calls.value == [] else [_call(each, tools) for each in calls.listed("`calls`")]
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
        parameters = tool["parameters"].as_json() if "parameters" in tool else {}
        if parameters != {} and not (isinstance(parameters, dict) and parameters.get("type") == "object"):
            raise tool["parameters"].error(
                "`parameters` must be a JSON Schema, such as {type: object, properties: {city: {type: string}}}."
            )
        description = tool["description"].text("`description`") if "description" in tool else ""
        tools[name] = Tool(name, description, parameters, tool["returns"].as_json() if "returns" in tool else None)
    return tools


def _texts(case: dict[str, Node], key: str) -> list[str]:
    nodes = case[key].listed(f"`{key}`") if key in case else []
    # Several prohibitions that are read as one would never be broken, and nor would a pattern.
    node = case.get(key) if key in PROHIBITIONS else None
    if node and node.plain and (node.wrapped or _SEPARATOR.search(node.text(f"`{key}`"))):
        raise node.error(f"`{key}` is read as one text. Put several in brackets, as in [a, b], or one in quotes.")
    for node in nodes if key in ("must_say", "never_say") else ():
        if _PATTERN.search(node.text(f"`{key}`")):
            raise node.error(f"`{key}` takes words, and not a pattern. List each phrase, as in [a, b].")
    return list(dict.fromkeys(words(node, f"`{key}`") for node in nodes))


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


def _require_speakable(turns: tuple[Turn, ...], language: str, node: Node) -> None:
    """Refuse Chinese text for a voice of another language, which would say "Chinese letter" for each character."""
    written = (part.value for turn in turns for part in turn.inputs if part.kind == "speech")
    if language not in ("zh", "ja", "yue") and any(map(has_han, written)):
        raise node.error(f"a voice for {language} cannot say Chinese. Set the suite's `language`, or give a recording.")
