"""`--judge=local+SPEC`: the local rules keep the cases that they are sure of, and another judge gets the rest."""

from collections.abc import Collection
from contextlib import suppress

from msgspec.structs import asdict

from pytest_spokenbench.core.errors import Skipped, Unscored
from pytest_spokenbench.core.records import Signature
from pytest_spokenbench.judges.base import Case, JudgeClient, Usage, Verdict
from pytest_spokenbench.judges.rubrics import Rubric


class HybridUsage(Usage):
    calls_saved: int = 0
    """The votes that the second judge was not asked for."""


class HybridJudge(JudgeClient):
    def __init__(self, local: JudgeClient, second: JudgeClient, replacements: Collection[Rubric], votes: int) -> None:
        """`replacements` are the user's own rubrics, which the rules cannot follow. A verdict takes `votes` calls."""
        self.name = f"local+{second.name}"
        self._local = local
        self._second = second
        self._replacements = replacements
        self._votes = votes
        self._decided = 0

    @property
    def usage(self) -> Usage:
        return HybridUsage(**asdict(self._second.usage), calls_saved=self._decided * self._votes)

    async def signature(self, rubric: Rubric) -> Signature:
        """Name both judges, or only the second for a rubric that the rules never decide.

        Such a dataset can then be compared with runs of the second judge alone.
        """
        second = await self._second.signature(rubric)
        if not self._has_rules(rubric):
            return second
        return second | {"judge": f"{(await self._local.signature(rubric))['judge']}+{second['judge']}"}

    async def check(self) -> None:
        await self._second.check()

    async def judge(self, case: Case) -> Verdict:
        if self._has_rules(case.rubric):
            with suppress(Skipped, Unscored):
                if not (verdict := await self._local.judge(case)).estimate:
                    self._decided += 1
                    return verdict
        return await self._second.judge(case)

    async def close(self) -> None:
        await self._second.close()

    def _has_rules(self, rubric: Rubric) -> bool:
        return rubric.local_check in ("correctness", "exact_answer") and rubric not in self._replacements
