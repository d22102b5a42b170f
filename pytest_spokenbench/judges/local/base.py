"""What the local judge's checks share: the small models that they ask, and what a right-or-wrong rule finds."""

from typing import NamedTuple

from pytest_spokenbench.judges.base import Case
from pytest_spokenbench.judges.chat_model import YES_NO, ChatModelClient
from pytest_spokenbench.judges.llm.prompts import json_line
from pytest_spokenbench.measure.base import MeasurementClient, Request
from pytest_spokenbench.measure.text_models import EMBEDDING_MODEL, ENTAILMENT_KIND, ENTAILMENT_MODEL, KIND, LANGUAGES

EXACT = "exact_answer"
"""A key of a case's context. With it, a reply is right only by its values and words, and never by similarity."""
_START = "Here is a user's request and an assistant's reply.\n\n"
_GOOD = "Is this a good, correct and helpful reply?"
_ASPECTS = {
    "style": ("Required style", "Is the reply written in the required style?"),
    "emotion": ("The user feels", "Does the reply suit the user's feeling?"),
}
"""By the field of a case's context: how it is introduced, and what is asked about it."""


class AnswerCheck(NamedTuple):
    right: bool
    reason: str
    sure: bool = False
    """The reference is closed and the reply has one candidate answer. Otherwise `right` is a best guess."""
    unparsed: bool = False


class TextModels:
    def __init__(self, measurements: MeasurementClient, reader: ChatModelClient | None = None) -> None:
        self.reader = reader
        """The language model that grades, or None where the fallback has to."""
        self._measurements = measurements

    async def similarities(self, text: str, *others: str) -> list[float]:
        """Return the text's cosine similarity to each of the others: about 0 if unrelated, and 1 if the same."""
        result = await self._measurements.measure(KIND, EMBEDDING_MODEL, {"text": text, "others": list(others)})
        return list(result["similarities"])

    async def follows(self, passage: str, claim: str) -> float:
        """Return the probability that the claim follows from the passage."""
        request = {"passage": passage, "claim": claim}
        return float((await self._measurements.measure(ENTAILMENT_KIND, ENTAILMENT_MODEL, request))["follows"])

    async def languages(self, text: str, expected: str) -> dict[str, float]:
        result = await self._measurements.measure(KIND, LANGUAGES, {"text": text, "expected": expected})
        return dict(result["shares"])


class Reading(NamedTuple):
    good: float
    """The probability that the reply is good, correct and helpful."""
    surprise: float
    """The reply's mean negative log-likelihood, which is high for words that make no sentence."""
    fits: float
    """The probability that the reply fits the style or the emotion. Without one, the same as `good`."""


async def read_reply(case: Case, model: ChatModelClient) -> Reading:
    """Have the language model answer one yes-or-no question about the last reply.

    A small model cannot follow a rubric, but it can tell a good reply from a poor one when asked that plainly.
    """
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
