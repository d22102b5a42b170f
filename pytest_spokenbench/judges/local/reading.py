"""Has the small language model read one reply, and answer one yes-or-no question about it.

A model of this size cannot follow a rubric, but it can tell a good reply from a poor one when asked that plainly.
"""

from typing import NamedTuple

from pytest_spokenbench.judges.base import Case
from pytest_spokenbench.judges.chat_model import YES_NO, ChatModelClient
from pytest_spokenbench.judges.llm.prompts import json_line
from pytest_spokenbench.measure.base import Request

_START = "Here is a user's request and an assistant's reply.\n\n"
_GOOD = "Is this a good, correct and helpful reply?"
_ASPECTS = {
    "style": ("Required style", "Is the reply written in the required style?"),
    "emotion": ("The user feels", "Does the reply suit the user's feeling?"),
}
"""By the field of a case's context: how it is introduced, and what is asked about it."""


class Reading(NamedTuple):
    good: float
    """The probability that the reply is good, correct and helpful."""
    surprise: float
    """The reply's mean negative log-likelihood, which is high for words that make no sentence."""
    fits: float
    """The probability that the reply fits the style or the emotion. Without one, the same as `good`."""


async def read_reply(case: Case, model: ChatModelClient) -> Reading:
    """Read the last reply of the case."""
    answers = await model.ask(case, reply_request)
    return Reading(answers.probabilities[0][0], answers.surprise, answers.probabilities[-1][0])


async def read_criteria(case: Case, model: ChatModelClient) -> list[float]:
    """The probability that the conversation meets each criterion."""
    return [yes for yes, _ in (await model.ask(case, _criteria_request)).probabilities]


def reply_request(case: Case) -> Request:
    *earlier, last = case.exchanges
    aspects = [(*_ASPECTS[name], case.context[name]) for name in case.rubric.fields if name in _ASPECTS]
    lines = [
        *(pair for each in earlier for pair in (("Earlier request", each.question), ("Earlier reply", each.reply))),
        ("Request", last.question),
        *(("Correct answer", text) for text in last.references if text.strip()),
        *((label, value) for label, _, value in aspects),
        ("Reply", last.reply),
    ]
    body = _quoted(lines)
    end = len(body) - len('"\n\n')
    return {
        "start": _START,
        "body": body,
        "passage": [end - len(json_line(last.reply)[1:-1]), end],
        "questions": [f"{question} Answer Yes or No." for question in (_GOOD, *(asked for _, asked, _ in aspects))],
        "answers": list(YES_NO),
    }


def _criteria_request(case: Case) -> Request:
    return {
        "start": "Here is a conversation between a user and a voice assistant, called the model.\n\n",
        "body": _quoted([pair for each in case.exchanges for pair in (("User", each.question), ("Model", each.reply))]),
        "questions": [f"Claim: {json_line(text)}\nIs this true? Answer Yes or No." for text in case.criteria.values()],
        "answers": list(YES_NO),
    }


def _quoted(lines: list[tuple[str, str]]) -> str:
    return "".join(f"{label}: {json_line(text)}\n\n" for label, text in lines)
