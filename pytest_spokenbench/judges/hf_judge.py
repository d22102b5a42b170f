"""`--judge=hf:ID`: a transformers chat model that is given the rubrics, and read by its answers' probabilities."""

import hashlib
from statistics import fmean

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.records import Signature
from pytest_spokenbench.judges.base import Case, JudgeClient, Verdict
from pytest_spokenbench.judges.chat_model import YES_NO, ChatModelClient
from pytest_spokenbench.judges.llm.prompts import filled, instructions, json_line
from pytest_spokenbench.judges.rubrics import Rubric, VerdictForm
from pytest_spokenbench.measure.base import MeasurementClient, Request

_VERSION = "answers/1"
"""Raise it with any change to how probabilities become a verdict."""
_TRUSTED_PARAMETERS = 7_000_000_000
"""The verdicts of a smaller model are estimates."""
_FORMS: dict[VerdictForm, tuple[str, dict[str, int]]] = {
    "yes_no": ("What is your verdict? Answer Yes or No.", dict(zip(YES_NO, (100, 0), strict=True))),
    "criteria": ("Criterion: {criterion}\nIs it met? Answer Yes or No.", dict(zip(YES_NO, (100, 0), strict=True))),
    "grade": ("What is your grade? Answer with one digit from 1 to 5.", {str(n): 20 * n for n in range(1, 6)}),
    "battle": ("Which assistant was better? Answer A, B or Tie.", {"A": 100, "B": 0, "Tie": 50}),
}
"""For each form of verdict, the closing question and the score of each answer."""


class HfJudge(JudgeClient):
    def __init__(self, model: str, measurements: MeasurementClient) -> None:
        self.name = f"hf:{model}"
        self._model = ChatModelClient(model, measurements)

    async def signature(self, rubric: Rubric) -> Signature:
        digest = hashlib.sha256(f"{instructions(rubric)}{_FORMS[rubric.form]}".encode()).hexdigest()[:8]
        return {"judge": f"hf:{await self._model.name()}+{_VERSION}", "rubric": f"{rubric.name}@{digest}"}

    async def check(self) -> None:
        await self._model.name()

    async def judge(self, case: Case) -> Verdict:
        """Turn the answers' probabilities into a verdict.

        Yes or no goes to the likelier answer, and a grade or a battle gets the expected value.
        """
        form = case.rubric.form
        if form == "criteria" and not case.criteria:
            raise Unscored("The dialogue has no criteria to judge.")
        answers = await self._model.ask(case, request_for)
        scores, first, met = _FORMS[form][1], answers.probabilities[0], {}
        shown = dict(zip(scores, first, strict=True))
        if form == "criteria":
            shown = {name: yes for name, (yes, _) in zip(case.criteria, answers.probabilities, strict=True)}
            met = {name: float(yes > 0.5) for name, yes in shown.items()}
            score = 100 * fmean(met.values())
        elif form == "yes_no":
            score = 100.0 * (first[0] > 0.5)
        else:
            score = round(sum(scores[answer] * probability for answer, probability in shown.items()), 1)
        doubts = {
            "The middles of long texts were left out to fit the model.": answers.shortened,
            "The model does not know this language.": not await self._model.knows(case.language),
        }
        reason = f"Probabilities: {', '.join(f'{name}: {probability:.0%}' for name, probability in shown.items())}."
        return Verdict(
            score,
            " ".join([reason, *(doubt for doubt, holds in doubts.items() if holds)]),
            votes=(score,),
            criteria=met,
            estimate=any(doubts.values()) or answers.parameters < _TRUSTED_PARAMETERS,
        )


def request_for(case: Case) -> Request:
    """The hosted judges' prompt, with a closing question for each answer that is wanted in place of their JSON."""
    question, scores = _FORMS[case.rubric.form]
    start, body = filled(instructions(case.rubric), case)
    subjects = case.criteria.values() if case.rubric.form == "criteria" else [""]
    return {
        "start": start,
        "body": f"{body}\n\n",
        "questions": [question.format(criterion=json_line(subject)) for subject in subjects],
        "answers": list(scores),
    }
