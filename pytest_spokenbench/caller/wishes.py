"""Reads a brief: the facts that the caller can give, and the values and actions that it wants."""

import re
from dataclasses import dataclass
from functools import cached_property

from pytest_spokenbench.caller.base import Brief
from pytest_spokenbench.caller.lexicon import (
    ACTIONS,
    TOPIC_WORDS,
    WORDS,
    Phrases,
    actions,
    content,
    named,
    stems,
    without,
)
from pytest_spokenbench.caller.speech import CODE, EMAIL
from pytest_spokenbench.caller.values import WHEN, Mention, mentions, parts_of_the_day

_DICTATED_TOPICS = {"phone", "postcode", "reference", "secret", "card", "social_security", "passport", "loyalty"}
_DICTATED_TOPICS |= {"voucher", "vehicle"}
_QUALIFIED = {"name": {"person", "security_answer", "branch"}, "reference": _DICTATED_TOPICS}
_CONDITION = re.compile(r"\b(?:if(?! (?:possible|you|i (?:can|could|may)))|unless|as long as|provided)\b[^.;?]*", re.I)
_REFUSAL = re.compile(r"\b(?:don't|do not|not|never|won't|without|no)\b[^.,;?]*", re.I)
_QUESTION = re.compile(r"\b(?:what|when|where|which|who|why|how|whether|know|tell me|check|find out|status)\b", re.I)
_UNWANTED = re.compile(r"\b(?:not|can't|cannot|except|but|instead of|rather than)(?: (?:make|do|on|at|the|come|it))* $")
_AT_MOST = re.compile(
    r"\b(?:before|by|under|below|up to|at most|less than|earlier than|no later than|more than) (?:the )?$"
)
_AT_LEAST = re.compile(r"\b(?:after|at least|(?<!no )later than|between) (?:the )?$")
_ABOUT = re.compile(r"\b(?:around|about) $")
_WISH = re.compile(r"\b(?:want|like|need|have to|wish|hoping|calling to)\b", re.IGNORECASE)
_LEEWAY_MINUTES = 60


@dataclass(frozen=True)
class Detail:
    """One fact that the caller knows."""

    key: str
    value: str

    @cached_property
    def name(self) -> str:
        return re.sub(r"^(?:my|the) |\?$", "", self.key.replace("_", " ").strip(), flags=re.IGNORECASE)

    @cached_property
    def words(self) -> Phrases:
        return Phrases(self.name, "\n")

    @cached_property
    def topic(self) -> str:
        if EMAIL.fullmatch(self.value):
            return "email"
        topics = list(named(self.name, TOPIC_WORDS))
        if "number" in stems(self.name) and not topics and CODE.fullmatch(self.value):
            return "reference"
        if "reason" in topics or not topics:
            return "reason" if topics else ""
        # The last word says what it is, as in "guest name", but not in "doctor's name" or "loyalty id".
        return next((each for each in topics if each in _QUALIFIED.get(topics[-1], ())), topics[-1])

    @cached_property
    def answer(self) -> bool | None:
        """Its value, if that is yes or no."""
        return {"yes": True, "true": True, "no": False, "false": False}.get(self.value.lower())

    @cached_property
    def code(self) -> str:
        """Its characters, if it is said character by character."""
        is_listed = self.topic in _DICTATED_TOPICS and (re.search(r"\d", self.value) or self.value.isupper())
        is_code = CODE.fullmatch(self.value) and self.topic not in ("amount", "count", "birth", "day", "time")
        if self.topic == "email" or re.search("[a-z]{4}", self.value) or not (is_listed or is_code):
            return ""
        return re.sub(r"[\W_]", "", self.value.upper())

    @property
    def sentence(self) -> str:
        value = self.value.rstrip(".")
        if self.answer is not None:
            return f"As for {self.name}, {'yes' if self.answer else 'no'}."
        if re.match(r"(?:I|[Ii]t|[Ww]e|[Mm]y|[Tt]hey)\b['\s]", value):
            return f"{value[0].upper()}{value[1:]}."
        if self.topic == "count" and self.value.isdigit() and self.name.endswith("s") and " " not in self.name:
            return f"That is {value} {self.name}."
        is_own = self.topic not in ("reason", "day", "time", "amount", "count", "card")
        return f"{'My' if is_own else 'The'} {self.name} {'are' if 'digits' in self.name else 'is'} {value}."


@dataclass(frozen=True)
class Want:
    """A value of the goal, or of a fact that is no identifier."""

    kind: str
    mention: Mention | None
    detail: Detail | None
    is_old: bool = False
    """It is how things stand, or what the caller does not want."""
    between: tuple[float, float] | None = None

    def allows(self, said: Mention) -> bool:
        if said.kind != self.kind:
            return False
        if self.between:
            return self.between[0] <= said.size <= self.between[1]
        return self.mention is not None and self.mention.equals(said)


class Wishes:
    def __init__(self, brief: Brief) -> None:
        self.goal = re.sub(r"(?<![.?!])$", ".", " ".join(brief.goal.split()))
        self.details = [Detail(key, " ".join(value.split())) for key, value in brief.knows.items() if value.strip()]
        self.codes = [detail.value for detail in self.details if detail.code]
        asked = _REFUSAL.sub("", _CONDITION.sub("", self.goal))
        self.actions = actions(asked)
        self.forbidden = actions(" ".join(_REFUSAL.findall(self.goal))) - self.actions - {"pay"}
        self.only_asks = not self.actions and bool(_QUESTION.search(self.goal))
        self.parts = [part for part in re.split(r"(?<=[.?!]) |,? and (?:then |also )?", asked) if _is_a_request(part)]
        """Each thing that the goal asks to be done."""
        self.text = " ".join([asked, *(f"{each.value}." for each in self.details if each.answer is None)])
        self.words = content(self.text)

        terms = _CONDITION.findall(self.goal) + _REFUSAL.findall(self.goal)
        terms += [each.name for each in self.details if each.answer is False]
        terms = [term for term in terms if _is_about_money(term)]
        limits = [each.size for term in terms for each in mentions(term) if each.kind == "money"]
        self.most_to_pay = max(limits, default=0.0) if terms else None
        """The highest charge that the caller accepts, if it has a limit."""
        conditions = [] if self.only_asks else _CONDITION.findall(self.goal)
        self.unread_condition = next((each for each in conditions if not (_is_about_money(each) or mentions(each))), "")

        self.wants = self._wants(self.goal, None)
        for detail in self.details:
            if not detail.code and detail.topic not in ("birth", "email", "reason"):
                self.wants += self._wants(detail.value, detail)

    @property
    def changes(self) -> bool:
        """Whether the goal replaces a value, so that the agent will also speak of the old one."""
        return "change" in self.actions

    def is_meant_by(self, text: str) -> bool:
        """Whether the text has an action of the goal, or a value that it wants."""
        has_value = any(want.allows(each) and not want.is_old for want in self.wants for each in mentions(text))
        return has_value or bool(actions(text) & self.actions)

    def _wants(self, text: str, detail: Detail | None) -> list[Want]:
        is_old = detail is not None and (
            WORDS["standing"].are_in(detail.name)
            or (self.changes and detail.topic in ("day", "time", "") and self._goal_has_a_when(detail))
        )
        found = mentions(text, bare_hours=detail is not None and detail.topic == "time")
        wants = [
            Want(each.kind, each, detail, is_old or self._is_old(each), _range(each, found))
            for each in found
            if each.kind != "code" and not (each.kind == "day" and _range(each, found))
        ]
        if not any(each.kind == "time" for each in found):
            wants += [Want("time", None, detail, is_old, hours) for hours in parts_of_the_day(text)]
        return wants

    def _goal_has_a_when(self, detail: Detail) -> bool:
        """Whether the goal names the new day or time, so that a fact such as "appointment" names the old one."""
        kinds = {each.kind for each in mentions(self.goal) if not self._is_old(each)}.intersection(WHEN)
        return not WORDS["wanted"].are_in(detail.name) and any(each.kind in kinds for each in mentions(detail.value))

    def _is_old(self, mention: Mention) -> bool:
        if _UNWANTED.search(mention.before):
            return True
        # In "move my Monday appointment to Tuesday", what stands before the last "to" is old.
        later = mentions(re.split(r"[.?!] ", mention.after)[0].partition(" to ")[2])
        return self.changes and bool(later) and mention.kind in (*WHEN, "number")


def _is_a_request(part: str) -> bool:
    """Whether it asks for an action on a thing of its own, as "I lost my card" and "block it" do not."""
    is_a_report = re.match(r"(?:i|my|we|it|the)\b", part, re.IGNORECASE) and not _WISH.search(part)
    return bool(actions(f"to {part}") and without(f"to {part}", ACTIONS.values())) and not is_a_report


def _is_about_money(term: str) -> bool:
    return WORDS["charge"].are_in(term) or any(each.kind == "money" for each in mentions(term))


def _range(mention: Mention, others: list[Mention]) -> tuple[float, float] | None:
    """The values that "after 3 pm" or "under $50" allows."""
    if mention.kind in ("weekday", "number"):
        return None
    if _AT_MOST.search(mention.before):
        return 0, mention.size
    if _AT_LEAST.search(mention.before):
        ends = [each.size for each in others if each.kind == mention.kind and "between" in mention.before]
        return mention.size, max(ends) if len(ends) > 1 else float("inf")
    if mention.kind == "time" and _ABOUT.search(mention.before):
        return mention.size - _LEEWAY_MINUTES, mention.size + _LEEWAY_MINUTES
    return None
