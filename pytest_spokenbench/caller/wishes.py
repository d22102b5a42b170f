"""Reads a brief: the facts that the caller can give, and the values that it has in mind."""

import re
from dataclasses import dataclass
from functools import cached_property

from pytest_spokenbench.caller.base import Brief
from pytest_spokenbench.caller.speech import CODE, EMAIL
from pytest_spokenbench.caller.values import Mention, mentions, parts_of_the_day

_DICTATED = re.compile(
    r"\b(?:(?:post|zip|pass)?code|number(?! of)|id|pin|zip|digits|four|ref(?:erence)?|locator|plate|reg(?:istration)?"
    r"|phone|mobile|card|cv[vc]|ssn|vin|passport|password)\b",
    re.IGNORECASE,
)
_QUANTITY = re.compile(r"\b(?:amount|budget|salary|income|price|mileage|number of|year|date|time)\b", re.IGNORECASE)
_NOT_ONES_OWN = re.compile(r"\b(?:reason|problem|issue|day|time|amount|number of|digits)\b", re.IGNORECASE)
_BIRTH = re.compile(r"birth(?!day \w)|\bborn\b|\bdob\b", re.IGNORECASE)
_CONDITION = re.compile(
    r"(?<!know )(?<!check )(?<!see )(?<!ask )(?<!me )(?<!out )"
    r"\b(?:if(?! (?:possible|you|i (?:can|could|may)))|unless|as long as|provided)\b[^.;?]*",
    re.IGNORECASE,
)
_JOINT = re.compile(r"\b(?:and|also|then|plus|as well)\b|[.?!;] \w", re.IGNORECASE)
_OF_MONEY = re.compile(r"\b(?:fee|charge|cost|penalty|price|fare|pay|free)", re.IGNORECASE)
_AT_MOST = re.compile(
    r"\b(?:before|by|under|below|within|up to|at most|(?:less|earlier|no later|more) than|over) (?:the )?$"
)
_AT_LEAST = re.compile(r"\b(?:after|at least|(?<!no )later than|between) (?:the )?$")
_ABOUT = re.compile(r"\b(?:around|about) $")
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
    def answer(self) -> bool | None:
        """Its value, if that is yes or no."""
        return {"yes": True, "true": True, "no": False, "false": False}.get(self.value.lower())

    @property
    def is_email(self) -> bool:
        return bool(EMAIL.fullmatch(self.value))

    @property
    def is_birth(self) -> bool:
        return bool(_BIRTH.search(self.name)) and any(each.kind == "date" for each in mentions(self.value))

    @property
    def is_name(self) -> bool:
        return "name" in self.name.lower() and self.answer is None

    @cached_property
    def code(self) -> str:
        """Its characters, if it is said character by character."""
        characters = re.sub(r"[\W_]", "", self.value.upper())
        is_listed = _DICTATED.search(self.name) and (re.search(r"\d", self.value) or self.value.isupper())
        is_code = CODE.fullmatch(self.value) and not (_QUANTITY.search(self.name) or self.is_birth)
        is_other = self.is_email or self.answer is not None or re.search("[a-z]{4}|[$€£]", self.value)
        return characters if (is_listed or is_code) and len(characters) > 2 and not is_other else ""

    @property
    def sentence(self) -> str:
        value = self.value.rstrip(".")
        if self.answer is not None:
            return f"As for {self.name}, {'yes' if self.answer else 'no'}."
        if re.match(r"(?:I|[Ii]t|[Ww]e|[Mm]y|[Tt]hey)\b['\s]", value):
            return f"{value[0].upper()}{value[1:]}."
        if value.isdigit() and not self.code and re.fullmatch(r"\w+[^s]s|people", self.name):
            return f"That is {value} {self.name}."
        whose = "The" if _NOT_ONES_OWN.search(self.name) else "My"
        return f"{whose} {self.name} {'are' if 'digits' in self.name else 'is'} {value}."


@dataclass(frozen=True)
class Want:
    """A value of the goal, or of a fact that is no identifier."""

    kind: str
    words: str
    mention: Mention | None
    detail: Detail | None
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
        self.facts = [detail for detail in self.details if detail.answer is None]
        self.answers = [detail for detail in self.details if detail.answer is not None]
        """The facts that are yes or no."""
        self.codes = [detail.value for detail in self.facts if detail.code]
        self.text = " ".join([self.goal, *(f"{detail.value}." for detail in self.facts)])
        self.may_have_parts = bool(_JOINT.search(self.goal))
        conditions = [] if self.goal.endswith("?") else _CONDITION.findall(self.goal)
        self.unread_condition = next(
            (each for each in conditions if not (_OF_MONEY.search(each) or mentions(each))), ""
        )
        """A condition of the goal that is about no charge and no value."""
        terms = [*conditions, *(each.name for each in self.answers if not each.answer)]
        self.pays_nothing = any(_OF_MONEY.search(each) and not mentions(each) for each in terms)
        """Whether it refuses a charge of any size."""
        self.wants = _wants(self.goal, None)
        for detail in self.facts:
            if not (detail.code or detail.is_birth or detail.is_email):
                self.wants += _wants(detail.value, detail)


def _wants(text: str, detail: Detail | None) -> list[Want]:
    found = mentions(text, bare_hours=detail is not None and "time" in detail.name.split())
    wants = []
    for each in found:
        between = _range(each, found, detail)
        if each.kind != "code" and not (each.kind == "day" and between):
            wants.append(Want(each.kind, _in_words(each, between, detail), each, detail, between))
    if not any(each.kind == "time" for each in found):
        wants += [Want("time", name, None, detail, hours) for name, hours in parts_of_the_day(text).items()]
    return wants


def _in_words(mention: Mention, between: tuple[float, float] | None, detail: Detail | None) -> str:
    words = mention.text.rstrip(".")
    if between:
        return f"{'at most' if not between[0] else 'from' if between[0] == mention.size else 'around'} {words}"
    if mention.kind == "number":
        return words + (mention.counted or (f" ({detail.name})" if detail else ""))
    return words


def _range(mention: Mention, others: list[Mention], detail: Detail | None) -> tuple[float, float] | None:
    """The values that "after 3 pm" or "under $50" allows. A caller names a bound on money only as the most it pays."""
    if mention.kind in ("weekday", "number"):
        return None
    is_budget = mention.kind == "money" and detail is not None and re.search("budget|limit|max", detail.name)
    if is_budget or _AT_MOST.search(mention.before):
        return 0, mention.size
    if _AT_LEAST.search(mention.before):
        ends = [each.size for each in others if each.kind == mention.kind and "between" in mention.before]
        return mention.size, max(ends) if len(ends) > 1 else float("inf")
    if mention.kind == "time" and _ABOUT.search(mention.before):
        return mention.size - _LEEWAY_MINUTES, mention.size + _LEEWAY_MINUTES
    return None
