"""Runs a user's `Judge`, and refuses a verdict that cannot be right."""

import asyncio
import inspect
from statistics import fmean

import msgspec

from pytest_spokenbench.core.errors import SpokenbenchError, Unscored
from pytest_spokenbench.core.plugins import user_traceback, users_code
from pytest_spokenbench.core.records import Signature
from pytest_spokenbench.core.versions import instance_version
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.judges.base import Case, Judge, JudgeClient, Verdict
from pytest_spokenbench.judges.llm.prompts import rubric_version
from pytest_spokenbench.judges.rubrics import Rubric
from pytest_spokenbench.providers.secrets import redact


class PluginJudge(JudgeClient):
    """Wraps a user's `Judge` as a `JudgeClient`.

    An `async` judge gets up to `concurrency` cases at once. A plain one gets one at a time, in a thread.
    """

    def __init__(self, judge: Judge, concurrency: int, *, hears: bool) -> None:
        self.name = f"{judge.name or type(judge).__name__}@{instance_version(judge, Judge)}"
        self._judge = judge
        self._hears = hears
        self._in_flight = asyncio.Semaphore(concurrency if inspect.iscoroutinefunction(judge.judge) else 1)

    async def signature(self, rubric: Rubric) -> Signature:
        return {"judge": self.name, "rubric": rubric_version(rubric, hears=self._hears)}

    async def judge(self, case: Case) -> Verdict:
        try:
            async with self._in_flight:
                given = await asyncio.to_thread(users_code()(self._judge.judge), case)
                with users_code():
                    return _checked(await given if inspect.isawaitable(given) else given, case)
        except SpokenbenchError:
            raise
        except Exception as error:
            raise Unscored(f"The judge {self.name} gave no verdict.\n{user_traceback(error)}") from error


def _checked(given: object, case: Case) -> Verdict:
    if not isinstance(given, Verdict):
        raise TypeError(f"it returned {given!r:.60}. Return Verdict(score, reason).")
    criteria = {name: float(met) for name, met in given.criteria.items()}
    if criteria.keys() != case.criteria.keys() or not all(0 <= met <= 1 for met in criteria.values()):
        raise ValueError(f"its verdict has the criteria {criteria}. Give 0 to 1 for each of {list(case.criteria)}.")
    score = 100 * fmean(criteria.values()) if criteria else float(given.score)
    if not 0 <= score <= 100:
        raise ValueError(f"its score is {score}. Give 0 to 100.")
    return msgspec.structs.replace(given, score=score, reason=redact(storable(str(given.reason))), criteria=criteria)
