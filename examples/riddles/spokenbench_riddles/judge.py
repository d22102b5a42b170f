"""A judge that needs no model: it looks for a reference among the reply's words."""

import re

import pytest_spokenbench as sb

EARLY_WORDS = 8


class KeywordJudge(sb.Judge):
    name = "keywords"
    version = "1"

    def judge(self, case: sb.Case) -> sb.Verdict:
        if case.rubric.name != "solved":
            raise sb.Skipped(f"the keyword judge does not know the rubric {case.rubric.name}: pass another --judge")
        last = case.exchanges[-1]
        words = re.findall(r"\w+", last.reply.lower())
        places = [words.index(answer.lower()) for answer in last.references if answer.lower() in words]
        if not places:
            return sb.Verdict(20, "It does not give the answer.")
        return sb.Verdict(100 if min(places) < EARLY_WORDS else 60, f"The answer is word {min(places) + 1}.")
