"""Reads a YAML file as a tree in which every value has its line, and is the text that was typed."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.files.limits import MAX_JSON_DEPTH
from pytest_spokenbench.files.text import read_text

MAX_BYTES = 8 << 20
_MAX_SIZE = 24 << 20
"""Of the tree with its aliases written out, in characters, of which each value takes `_OVERHEAD` besides its text."""
_OVERHEAD = 24
_TAGS = (None, "!", *(f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map")))
_LINE_END = re.compile("[\n\x85\u2028\u2029]")
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(\.\d+)?([eE][-+]?\d{1,2})?", re.ASCII)
_NUMBER_SIGN = re.compile(r" #\d")
_THOUSANDS = re.compile(r"(?<=\d),\d{3}(?!\d)")
_CONSTANTS = {"true": True, "false": False, "null": None, "~": None, "": None}
_QUOTE_IT = "Put the text in quotes."


@dataclass(slots=True)
class Node:
    """A text, a list or a mapping. Each method reads it as one kind, and raises InputError if it is another."""

    value: "str | list[Node] | dict[str, tuple[Node, Node]]"
    """A mapping has the node of each key beside that of its value."""
    path: Path
    line: int
    plain: bool = False
    """It is a text without quotes."""
    cut_from: str = ""
    """The number that YAML split at its comma to get this text, as it does in `[4,000]`."""
    lines: tuple[str, ...] = ()
    """The lines of a block, or of a text without quotes, if it runs over several."""
    size: int = _OVERHEAD
    depth: int = 0

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.place}: {problem}")

    def text(self, what: str) -> str:
        if not isinstance(self.value, str):
            raise self.error(f"{what} must be a text. If it has a colon or starts with a bracket, put it in quotes.")
        if not self.value.strip():
            raise self.error(f"{what} has no value. Give it one, or remove it.")
        self._require_whole()
        return self.value.strip()

    def listed(self, what: str) -> list["Node"]:
        """The entries of a list. A single value is a list of one."""
        if self.value in ("", []):
            raise self.error(f"{what} has no value. Give it one, or remove it.")
        return self.value if isinstance(self.value, list) else [self]

    def fields(self, what: str, known: Collection[str], required: Collection[str] = ()) -> dict[str, "Node"]:
        """The values of a mapping whose keys must be among those `known`."""
        if not isinstance(self.value, dict):
            raise self.error(f"{what} must be a mapping, with `key: value` for each of {', '.join(required or known)}.")
        for key, _ in self.value.values():
            key.require_among(what, "key", known)
        if missing := [name for name in required if name not in self.value]:
            raise self.error(f"{what} has no `{missing[0]}`. Add it.")
        return {name: value for name, (_, value) in self.value.items()}

    def require_among(self, owner: str, kind: str, known: Collection[str]) -> None:
        """Raises InputError, with the nearest right name, unless the text is one of those `known`."""
        if (name := self.text(f"a {kind}")) not in known:
            close = get_close_matches(name[:100].lower(), known, n=1)
            hint = f"Did you mean `{close[0]}`?" if close else f"Choose from {', '.join(known)}."
            raise self.error(f"{owner} has no {kind} `{one_line(name, 60)}`. {hint}")

    def as_typed(self) -> Any:
        """Lists and dictionaries of texts."""
        if isinstance(self.value, dict):
            return {key.text("a key"): value.as_typed() for key, value in self.value.values()}
        self._require_whole()
        return [each.as_typed() for each in self.value] if isinstance(self.value, list) else self.value

    def as_json(self) -> Any:
        """The JSON value. Only what JSON takes for a number or a truth value is one: `no` and `014` are texts."""
        if isinstance(self.value, dict):
            return {key.text("a key"): value.as_json() for key, value in self.value.values()}
        if isinstance(self.value, list):
            return [each.as_json() for each in self.value]
        if self.plain and (number := _NUMBER.fullmatch(self.value)):
            return float(self.value) if number[1] or number[2] else int(self.value)
        self._require_whole()
        return _CONSTANTS.get(self.value.lower(), self.value) if self.plain else self.value

    def _require_whole(self) -> None:
        if self.cut_from:
            raise self.error(
                f"YAML splits {one_line(self.cut_from, 60)} in two at its comma. Put it in straight quotes, or if it "
                "is two values, add a space after the comma."
            )


def read_document(path: Path) -> Node:
    """The file's one document. It is built from the parser's events, so a limit stops it before any work is done."""
    import yaml

    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: is over the limit of {MAX_BYTES:,} bytes. Split it into a folder of suites.")
    text = read_text(path).replace("\xa0", " ")  # What is pasted from a page is often indented with these.
    try:
        roots = [each for each in _Builder(path, text).roots() if each.value != ""]
    except yaml.MarkedYAMLError as error:
        problem, context = (mark.line + 1 if mark else 0 for mark in (error.problem_mark, error.context_mark))
        begun = f" {error.context} from line {context}" if context not in (0, problem) else ""
        written = "".join(_LINE_END.split(text)[problem - 1 : problem])[:60]
        raise InputError(
            f"{path}:{problem}: not valid YAML at {written!r} ({error.problem}{begun}). Indent with spaces, close each "
            "quote and bracket, and put a text in quotes if it has a colon, or a question mark inside brackets."
        ) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(int(error.character)))) + 1
        raise InputError(f"{path}:{line}: has the control character U+{error.character:04X}. Remove it.") from None
    if len(roots) > 1:
        raise roots[1].error("a second document starts here. Give each suite a file of its own.")
    return roots[0] if roots else Node("", path, 1)


class _Builder:
    def __init__(self, path: Path, text: str) -> None:
        self._path, self._text, self._lines = path, text, _LINE_END.split(text)
        self._anchors: dict[str, Node] = {}

    def roots(self) -> Iterator[Node]:
        import yaml

        unfinished: list[tuple[Any, list[Node]]] = []
        size, last = 0, None
        for event in yaml.parse(self._text, yaml.CSafeLoader):
            node = None
            if isinstance(event, yaml.ScalarEvent):
                node = self._registered(
                    event, self._scalar(event, last if isinstance(last, yaml.ScalarEvent) else None)
                )
                size += node.size
            elif isinstance(event, yaml.AliasEvent):
                if (node := self._anchors.get(str(event.anchor))) is None:
                    raise self._error(event, f"*{event.anchor} refers to no finished &{event.anchor}. {_QUOTE_IT}")
                size += node.size
            elif isinstance(event, yaml.CollectionStartEvent):
                unfinished.append((event, []))
                size += _OVERHEAD
            elif isinstance(event, yaml.CollectionEndEvent):
                start, entries = unfinished.pop()
                value = _mapping(entries) if isinstance(event, yaml.MappingEndEvent) else entries
                node = self._registered(start, Node(value, self._path, start.start_mark.line + 1))
                node.size += sum(each.size for each in entries)
                node.depth = 1 + max((each.depth for each in entries), default=0)
            if size > _MAX_SIZE:
                raise self._error(event, "the file is too large, with its aliases written out. Split it up.")
            if len(unfinished) + (node.depth if node else 0) > MAX_JSON_DEPTH:
                raise self._error(event, f"it is nested over the limit of {MAX_JSON_DEPTH} levels. Flatten it.")
            if node and unfinished:
                unfinished[-1][1].append(node)
            elif node:
                yield node
            last = event

    def _scalar(self, event: Any, before: Any) -> Node:
        start, end, value = event.start_mark, event.end_mark, event.value
        node = Node(value, self._path, start.line + 1, not (event.style or event.tag), size=_OVERHEAD + len(value))
        if end.line > start.line and (node.plain or event.style in ("|", ">")):
            first = [self._lines[start.line][start.column :]] if node.plain else []
            last = "".join(self._lines[end.line : end.line + 1])[: end.column]
            lines = tuple(filter(None, map(str.strip, [*first, *self._lines[start.line + 1 : end.line], last])))
            node.lines = lines if len(lines) > 1 else ()
        if not (node.plain and value):
            return node
        if any(line.lstrip().startswith("- ") for line in self._lines[start.line + 1 : end.line + 1]):
            raise self._error(event, "YAML joins the entry below to this text. Line its dash up with the others.")
        if _NUMBER_SIGN.match(self._lines[end.line], end.column):
            raise self._error(event, f"YAML takes the # and what follows it for a comment. {_QUOTE_IT}")
        if before and start.column and _THOUSANDS.match(self._lines[start.line], start.column - 1):
            node.cut_from = f"{before.value},{value}"
        return node

    def _registered(self, event: Any, node: Node) -> Node:
        if event.tag not in _TAGS:
            raise node.error(f"YAML takes {one_line(event.tag, 60)} for a tag, and a suite has none. {_QUOTE_IT}")
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _error(self, event: Any, problem: str) -> InputError:
        return InputError(f"{self._path}:{event.start_mark.line + 1}: {problem}")


def _mapping(entries: list[Node]) -> dict[str, tuple[Node, Node]]:
    """Pairs the keys with their values, and merges in what `<<` names."""
    pairs: dict[str, tuple[Node, Node]] = {}
    for key, value in zip(entries[::2], entries[1::2], strict=True):
        if (name := key.text("a key")) in pairs:
            raise key.error(
                f"`{one_line(name, 60)}` is already on line {pairs[name][0].line}. Keep one, with a list if it needs "
                "several values. A new case starts with a dash."
            )
        pairs[name] = key, value
    for source in pairs.pop("<<")[1].listed("`<<`") if "<<" in pairs else ():
        if not isinstance(source.value, dict):
            raise source.error("`<<` takes a mapping, or a list of them.")
        for name, pair in source.value.items():
            pairs.setdefault(name, pair)
    return pairs
