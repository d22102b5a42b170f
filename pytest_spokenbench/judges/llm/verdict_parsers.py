"""The forms that a verdict takes: how each is asked for, and how it is read without guessing."""

import json
import re
from collections.abc import Collection
from typing import Any

from pytest_spokenbench.judges.base import Verdict
from pytest_spokenbench.judges.rubrics import VerdictForm

_ASK = "Answer with one JSON object and nothing else. Give the reason first, in one to three English sentences:\n"
_THINKING = re.compile(r"\A\s*<think>.*?</think>|\A.*?^</think>$", re.S | re.M)
"""Some chat templates open the tag themselves, so that only its end is in the answer."""
_QUOTATION = re.compile(r"\"[^\"\n]*\"|“[^”“\n]*”|「[^」「\n]*」|(?<!\w)'[^'\n]*'(?!\w)|^>.*", re.M)
_REFUSAL = re.compile(r"\bi(?: am|['’]m)? (?:can['’]?t|cannot|won['’]t|will not|unable|not able|not sure)\b|无法")
_SENTENCE = r"(?:^|(?<=[.!;,] )|(?<=[。，])|\b(?:final|overall|my) )"
_YES_OR_NO = {
    **dict.fromkeys(("yes", "true", "1", "correct", "met", "是", "正确"), 100.0),
    **dict.fromkeys(("no", "false", "0", "incorrect", "not correct", "not met", "wrong", "否", "不正确", "错误"), 0.0),
}

_OBJECT_START = re.compile(r'\{\s*(?:"|//|/\*)')
_STRING = r'"(?:[^"\\]|\\.)*+(?:"|\Z)'
_TOKEN = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)|[{}]", re.S)
_STRING_OR_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])", re.S)


class UnreadableVerdict(Exception):
    """A judge's answer holds no single clear verdict. The message says what is wrong with it."""


class VerdictParser:
    """Asks for one form of verdict, and reads it from a judge's answer."""

    request: str
    """The last paragraph of the prompt."""
    fields: tuple[str, ...]
    """The field that we ask for, then other names that judges give it."""
    values: tuple[int, ...] | tuple[str, ...]
    """What the schema allows in that field."""
    statements: tuple[re.Pattern[str], ...] = ()
    """The ways in which prose states a verdict outright."""

    def schema(self, criteria: Collection[str]) -> dict[str, Any]:
        kind = "integer" if isinstance(self.values[0], int) else "string"
        return _object({"reason": {"type": "string"}, self.fields[0]: {"type": kind, "enum": list(self.values)}})

    def read(self, text: str, criteria: Collection[str] = ()) -> Verdict:
        """The one verdict that the text gives. Raises Unreadable if it gives none, or several that differ."""
        text = _THINKING.sub("", text, count=1)
        if text.lstrip().startswith("<think>"):
            raise UnreadableVerdict("it ends before its reasoning does")
        objects, prose = _split_objects(text)
        verdicts = [verdict for found in objects for verdict in self._in_object(found, criteria)]
        plain = _plain(prose)
        if verdicts or not _REFUSAL.search(plain):
            verdicts += [Verdict(self._score(value), prose.strip()) for value in self._in_prose(plain)]
        if not verdicts:
            raise UnreadableVerdict("it holds no verdict" if text.strip() else "it is empty")
        if any((other.score, other.criteria) != (verdicts[0].score, verdicts[0].criteria) for other in verdicts):
            raise UnreadableVerdict("it holds verdicts that differ")
        return verdicts[0]

    def _in_object(self, found: dict[str, Any], criteria: Collection[str]) -> list[Verdict]:
        return [Verdict(self._score(_word(found[field])), _reason(found)) for field in self.fields if field in found]

    def _score(self, word: str) -> float:
        """The score of a yes or a no. A form with other answers overrides it."""
        if word not in _YES_OR_NO:
            raise UnreadableVerdict("its answer is neither yes nor no")
        return _YES_OR_NO[word]

    def _in_prose(self, prose: str) -> list[str]:
        """Each verdict that the prose, in lower case and without quotations, states outright."""
        return ["".join(found.groups("")) for statement in self.statements for found in statement.finditer(prose)]


class GradeParser(VerdictParser):
    request = _ASK + '{"reason": "...", "score": <a whole number from 1 to 5>}'
    fields = ("score", "grade", "rating")
    values = (1, 2, 3, 4, 5)
    _NUMBER = r"(-?\d+(?:\.\d+)?(?: ?(?:/|out of) ?\d+)?)(?: ?(?:分|points?|stars?))?"
    _END = (
        r"(?= ?$|[.!;。，](?!\d)|,(?! ?(?:\d|but|if|or|maybe|perhaps))| ?\(| [-–—] [a-z]| (?:because|since|as|for)\b)"
    )
    statements = (
        re.compile(rf"\A{_NUMBER}(?:\.\Z|$)", re.M),
        re.compile(rf"\[\[{_NUMBER}\]\]"),
        re.compile(
            rf"{_SENTENCE}(?:the )?(?:score|grade|rating|评分|得分|分数)(?: ?[:：=]| is:?)\s?{_NUMBER}{_END}", re.M
        ),
        re.compile(
            r"\bi(?: would| will|['’]d|['’]ll)? (?:give|rate|grade|score|award)(?: it| this| that| the)?"
            rf"(?: reply| response| answer)?(?: as)?(?: an?)?(?: (?:score|grade|rating) of)? {_NUMBER}{_END}",
            re.M,
        ),
    )

    def _score(self, word: str) -> float:
        if not (found := re.fullmatch(r"([1-5])(?:\.0+)?(?: ?(?:/|out of) ?5)?", word)):
            raise UnreadableVerdict("its grade is not a whole number from 1 to 5")
        return 20.0 * int(found[1])


class YesNoParser(VerdictParser):
    request = _ASK + '{"reason": "...", "correct": <"yes" or "no">}'
    fields = ("correct", "verdict", "is_correct")
    values = ("yes", "no")
    _WORDS = r"(yes|no|correct|incorrect|not correct|wrong|是|否|正确|不正确|错误)(?= ?$|[.!;。，]|,(?! but)| [-–—] )"
    _STATEMENT = re.compile(
        rf"(?:\A|{_SENTENCE}(?:(?:verdict|correct) ?[:：]\s?|the (?:reply|response) is )){_WORDS}", re.M
    )
    _SECOND_THOUGHT = re.compile(r"\b(yes|no)(?= ?$|[.,!;])|\b(incorrect|not correct|wrong)\b", re.M)

    def _in_prose(self, prose: str) -> list[str]:
        stated = self._STATEMENT.findall(prose)
        return [*stated, *map("".join, self._SECOND_THOUGHT.findall(prose))] if stated else []


class WinnerParser(VerdictParser):
    request = _ASK + '{"reason": "...", "winner": <"A", "B" or "tie">}'
    fields = ("winner", "verdict")
    values = ("A", "B", "tie")
    _SIDE = r"(?:model |assistant |side )?(a|b|tie|draw)"
    _NAMED = rf"{_SENTENCE}(?:the )?(?:winner|verdict)(?: ?:| is)\s?{_SIDE}(?= ?$|[.!;])"
    statements = (re.compile(rf"\A{_SIDE}\.?$|\[\[{_SIDE}\]\]|{_NAMED}", re.M),)

    def _score(self, word: str) -> float:
        if not (found := re.fullmatch(self._SIDE, word)):
            raise UnreadableVerdict("its winner is not A, B or a tie")
        return {"a": 100.0, "b": 0.0}.get(found[1], 50.0)


class CriteriaParser(VerdictParser):
    request = _ASK + '{"reason": "...", "criteria": {<each id>: <true if it is met, false if not>, ...}}'

    def schema(self, criteria: Collection[str]) -> dict[str, Any]:
        marks = _object({name: {"type": "boolean"} for name in criteria})
        return _object({"reason": {"type": "string"}, "criteria": marks})

    def _in_object(self, found: dict[str, Any], criteria: Collection[str]) -> list[Verdict]:
        """Read the mark of each criterion from a JSON object.

        MTalk-Bench's own prompts ask for a flat object of ones and zeros, so that is read too.
        """
        marks = found["criteria"] if isinstance(found.get("criteria"), dict) else found
        given = {name: marks[key] for name in criteria if (key := name.strip().lower()) in marks}
        if not given:
            return []
        if len(given) < len(criteria):
            raise UnreadableVerdict(f"it answers {len(given)} of {len(criteria)} criteria")
        met = {name: self._score(_word(mark)) / 100 for name, mark in given.items()}
        return [Verdict(100 * sum(met.values()) / len(met), _reason(found), criteria=met)]


PARSERS: dict[VerdictForm, VerdictParser] = {
    "grade": GradeParser(),
    "yes_no": YesNoParser(),
    "criteria": CriteriaParser(),
    "battle": WinnerParser(),
}


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _plain(prose: str) -> str:
    """Lower case, without Markdown, and without quotations, which may be the words of the reply under test."""
    text = re.sub(r"```\w*|[*`#]", "", prose).strip()
    text = text[1:-1] if re.fullmatch(r'"[\w ./]*"', text) else _QUOTATION.sub("….", text)
    return "\n".join(" ".join(line.split()) for line in text.lower().splitlines() if line.strip())


def _word(value: Any) -> str:
    return str(value).strip(" .*").lower()


def _reason(found: dict[str, Any]) -> str:
    return str(found.get("reason") or found.get("reasoning") or found.get("explanation") or "").strip()


def _split_objects(text: str) -> tuple[list[dict[str, Any]], str]:
    """Split a text into its outermost JSON objects, with their keys in lower case, and the prose around them.

    They may be fenced, or have comments or trailing commas. An object with no `reason` in the middle of a sentence is
    a quotation, and is in neither. Nothing is completed: an object that is cut short or malformed makes the whole text
    Unreadable.
    """
    objects, prose, position = [], [], 0
    while start := _OBJECT_START.search(text, position):
        prose.append(text[position : start.start()])
        source, position = _without_comments(text, start.start())
        try:
            value = json.loads(_STRING_OR_LAST_COMMA.sub(r"\1", source), strict=False, object_pairs_hook=_folded)
        except (ValueError, RecursionError):
            raise UnreadableVerdict("its JSON is malformed") from None
        if "reason" in value or not text[position:].partition("\n")[0].strip("` \t\r"):
            objects.append(value)
    return objects, "\n".join([*prose, text[position:]])


def _without_comments(text: str, start: int) -> tuple[str, int]:
    """Return the object that opens at `start`, without its comments, and the position of its end."""
    kept, depth, position = [], 0, start
    for token in _TOKEN.finditer(text, start):
        kept.append(text[position : token.start() if token[0][0] == "/" else token.end()])
        position = token.end()
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return "".join(kept), position
    raise UnreadableVerdict("its JSON is cut short")


def _folded(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    folded: dict[str, Any] = {}
    for key, value in pairs:
        if folded.setdefault(key.strip().lower(), value) != value:
            raise UnreadableVerdict("it gives two values for one field")
    return folded
