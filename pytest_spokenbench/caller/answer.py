"""What the default caller answers, and the ways of stating its facts that every kind of answer shares."""

from dataclasses import dataclass, field

from pytest_spokenbench.caller.base import MoveKind
from pytest_spokenbench.caller.patience import quoted
from pytest_spokenbench.caller.situation import Situation
from pytest_spokenbench.caller.speech import spelled
from pytest_spokenbench.caller.values import mentions
from pytest_spokenbench.caller.wishes import Detail
from pytest_spokenbench.caller.words import content


@dataclass(frozen=True)
class Answer:
    kind: MoveKind
    text: str
    """It is never one word, since a transcriber often mishears a lone "Yes."."""
    details: list[Detail] = field(default_factory=list)
    keys: str = ""
    doubt: str = ""
    guessed: bool = False
    lifts_doubt: bool = False
    """It makes good whatever the caller may have misunderstood before."""


def sentences(details: list[Detail]) -> list[str]:
    return [detail.sentence for detail in details]


def clearly(now: Situation, detail: Detail, *, spell: bool = False) -> str:
    """The fact as a sentence, with a code, a name or an email address spelled out. `spell` has any words spelled."""
    with_examples = sum(detail.key in move.facts for move in now.moves) > 1
    if detail.is_email:
        return f"{detail.sentence} Before the at sign, that is {spelled(detail.value.partition('@')[0])}."
    if detail.code and with_examples:
        return f"{detail.sentence} That is {spelled(detail.code, with_examples=True)}."
    if detail.code:
        return detail.sentence.replace(detail.value, spelled(detail.code))
    if detail.is_name or (spell and detail.answer is None and not detail.is_birth):
        words, asked = detail.value.split(), content(now.said) if spell else set()
        words = [word for word in words if word.isalpha() or not mentions(word)]
        words = words[-1:] if asked & content("last surname family") else words[:1] if "1st" in asked else words
        if words:
            return f"{detail.sentence} That is spelled {spelled(' '.join(words), with_examples=with_examples)}."
    return detail.sentence


def doubt_about(now: Situation, did: str) -> str:
    return f"the caller {did} {quoted(now.said)}, which its goal and what it knows do not plainly settle"
