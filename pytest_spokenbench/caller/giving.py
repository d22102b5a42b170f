"""Answers a request for facts, or for the last answer once more."""

import re

from pytest_spokenbench.caller import requests
from pytest_spokenbench.caller.acts import Clause
from pytest_spokenbench.caller.answer import Answer, doubt_about, everything, sentences, stated
from pytest_spokenbench.caller.grammar import is_polar
from pytest_spokenbench.caller.lexicon import WORDS, content, stem, stems
from pytest_spokenbench.caller.situation import Situation

_POINTS_BACK = re.compile(r"\b(?:it|that|them)\b")
_TOPICS_OF = {"who": ("name", "person"), stem("where"): ("address", "origin", "destination", "branch")}
_ASKS_FOR_A_THING = re.compile(r"\W*(?:\w+ )?(?:which|what)\b", re.IGNORECASE)


async def to_request(now: Situation, question: Clause) -> Answer | None:
    """The facts that are asked for. None if it turns out to be a yes-or-no question."""
    wishes, asked = now.wishes, question.text
    # "There is a number on the label. Can you read it?" names what it asks for in the clause before.
    at = now.clauses.index(question) if question in now.clauses else 0
    if at and not requests.by_name(wishes, asked) and _POINTS_BACK.search(asked):
        asked = f"{now.clauses[at - 1].text} {asked}"
    request = await requests.requested(now.listener, wishes, asked, now.given)
    is_lost = not (request.details or request.of_the_goal or request.unknown)
    if is_lost and is_polar(asked) and not re.search(r"\b(?:your|know|you have|you got)\b", asked):
        return None

    has_them = bool(request.details) and all(each.key in now.given for each in request.details)
    was_lost = now.last is not None and now.last.kind == "unknown" and bool(now.last.doubt)
    if now.repeats > 1 or (not request.sure and (now.repeats or was_lost or has_them)):
        return everything(now, "give" if request.details else "unknown")
    if is_lost:
        return _best_guess(now, question)
    if not (request.details or request.of_the_goal):
        return everything(now, "unknown") if now.repeats else Answer("unknown", "I'm sorry, I don't have that.")

    # An agent that asks again may be after another fact.
    others = [each for each in now.unsaid if now.repeats and each not in request.details]
    said = ["I don't have all of that."] if request.unknown else []
    said += [stated(now, detail) for detail in request.details] + sentences(others)
    if request.of_the_goal or now.repeats or (_ASKS_FOR_A_THING.match(asked) and not request.sure):
        said.append(wishes.goal)
    return Answer("give", " ".join(said), request.details + others)


def _best_guess(now: Situation, question: Clause) -> Answer:
    """The goal may hold the answer to "Which size?", and a fact of no known topic that to "What do you drive?"."""
    words, unsaid = content(question.text), [each for each in now.unsaid if each.answer is None]
    asks = next((word for word in _TOPICS_OF if word in stems(question.text)), "")
    details = [each for each in unsaid if content(each.name) & words or WORDS["wanted"].are_in(each.name)]
    details = details or [each for each in unsaid if not each.topic or each.topic in _TOPICS_OF.get(asks, ())]
    lead = [] if words & content(now.wishes.goal) else ["I'm not sure."]
    doubt = "" if details == now.unsaid else doubt_about(now, "may not have understood", question)
    return Answer("unknown", " ".join([*lead, *sentences(details), now.wishes.goal]), details, doubt=doubt)


def once_more(now: Situation, clause: Clause, *, spell: bool = False) -> Answer:
    """The facts that the clause names, or else the last answer, once more and more clearly."""
    wishes = now.wishes
    if now.repeats > 1:
        return everything(now, "give")
    request = requests.by_name(wishes, clause.text)
    if request and request.of_the_goal and not request.details:
        return Answer("give", wishes.goal)
    last = next((move for move in reversed(now.moves) if move.kind != "wait"), None)
    given = [detail for detail in wishes.details if last and detail.key in last.facts]
    details = (request.details if request else []) or [detail for detail in given if detail.answer is None]
    if spell and not details:
        details = [detail for detail in wishes.details if detail.topic == "name"]
    if not details or (last and last.kind == "confirm" and not spell and not (request and request.details)):
        return Answer("repeat", last.text.removeprefix("Hello? ") if last else wishes.goal, given)
    words = content(clause.text)
    part = -1 if words & content("last surname family") else 0 if words & content("first given") else None
    return Answer(
        "give", " ".join(stated(now, each, clearly=True, spell=spell, part=part) for each in details), details
    )
