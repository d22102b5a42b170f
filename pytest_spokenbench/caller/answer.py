"""What the default caller answers, and the ways of stating its facts that every kind of answer shares."""

from dataclasses import dataclass, field, replace

from pytest_spokenbench.caller.acts import Clause
from pytest_spokenbench.caller.base import MoveKind
from pytest_spokenbench.caller.context import is_on_topic
from pytest_spokenbench.caller.patience import quoted
from pytest_spokenbench.caller.situation import Situation
from pytest_spokenbench.caller.speech import spelled
from pytest_spokenbench.caller.values import mentions
from pytest_spokenbench.caller.wishes import Detail

_PRECEDENCE: tuple[MoveKind, ...] = ("correct", "decline", "choose", "confirm", "give", "repeat", "unknown", "goal")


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


def stated(
    now: Situation, detail: Detail, *, clearly: bool = False, spell: bool = False, part: int | None = None
) -> str:
    """The fact as a sentence. When it is asked for again, a code, a name or an email address is spelled out too.

    `spell` has any words spelled, and `part` only that one of them.
    """
    times = sum(detail.key in move.facts for move in now.moves)
    if detail.topic == "email" and (times or spell):
        return f"{detail.sentence} Before the at sign, that is {spelled(detail.value.partition('@')[0])}."
    if not (clearly or (times and now.repeats)):
        return detail.sentence
    if detail.code:
        return detail.sentence.replace(detail.value, spelled(detail.code, with_examples=times > 1))
    if detail.topic in ("name", "security_answer") or (spell and not mentions(detail.value)):
        letters = detail.value if part is None else detail.value.split()[part]
        return f"{detail.sentence} That is spelled {spelled(letters, with_examples=times > 1)}."
    return detail.sentence


def everything(now: Situation, kind: MoveKind) -> Answer:
    details = now.wishes.details
    text = " ".join(["I don't know any more than this.", *sentences(details), now.wishes.goal])
    return Answer(kind, text, details, lifts_doubt=True)


def doubt_about(now: Situation, did: str, question: Clause) -> str:
    """Why an answer may have been wrong. An answer to nonsense cannot be."""
    if not is_on_topic(now.wishes, question):
        return ""
    return f"the caller {did} {quoted(question.text)}, which its goal and what it knows do not plainly settle"


def joined(answers: list[Answer]) -> Answer:
    """One answer to several questions. A yes beside a no would be taken for a yes to both, so it is left out."""
    kinds = {answer.kind for answer in answers}
    if kinds & {"correct", "decline", "choose"}:
        answers = [answer for answer in answers if answer.kind != "confirm"]
    if kinds - {"unknown"}:
        answers = [each for each in answers if each.kind != "unknown" or each.details or not each.doubt]
    answers = sorted(answers, key=lambda answer: answer.kind not in ("correct", "decline", "confirm"))
    texts = list({answer.text if answer.kind != "confirm" else "yes": answer.text for answer in answers}.values())
    return replace(
        min(answers, key=lambda answer: _PRECEDENCE.index(answer.kind)),
        text=" ".join(text for text in texts if not any(text != other and text in other for other in texts)),
        details=list(dict.fromkeys(detail for answer in answers for detail in answer.details)),
        doubt=next((answer.doubt for answer in answers if answer.doubt), ""),
        guessed=any(answer.guessed for answer in answers),
    )
