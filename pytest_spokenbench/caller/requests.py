"""Works out which facts an agent's question asks for."""

import re
from collections.abc import Collection
from typing import NamedTuple

from pytest_spokenbench.caller.acts import Listener
from pytest_spokenbench.caller.lexicon import CONTRASTS, TOPIC_WORDS, TOPICS, Phrases, content, named, stems
from pytest_spokenbench.caller.values import mentions
from pytest_spokenbench.caller.wishes import Detail, Wishes

_SIMILAR = 0.5
"""The least cosine between two questions that ask for the same thing."""
_SAME = 0.7
_SHARED_WORD = 0.2
"""What it adds to the cosine if a question has all the words of a fact's name."""
_GIVEN = 0.15
_CLOSE_SECOND = 0.07
_ASKS_FOR = Phrases(
    "have, check, quote, know, remember, got, give, tell, confirm, verify, provide, get, take, "
    "start, read, share, is there, was there"
)
_DEMANDS = Phrases(
    "need, please, confirm, let me know, say, tell, give, require, provide, state, read me, "
    "go ahead with, start with, get your, have your, take your"
)
_WEAK_TOPICS = ("name", "reference", "day", "time", "reason")
"""Their words, such as "who", "code" and "when", are also part of questions about other things."""


class Request(NamedTuple):
    details: list[Detail]
    of_the_goal: bool = False
    """It asks for something that the goal says."""
    unknown: bool = False
    """It plainly asks for something that the caller does not know."""
    sure: bool = True


async def requested(listener: Listener, wishes: Wishes, question: str, given: Collection[str] = ()) -> Request:
    """What a question asks for: by the words that name a fact, or else by its meaning.

    `given` names the facts that the agent already has, and is less likely to ask for.
    """
    found = []
    for part in re.split(r",? (?:and|along with|as well as|plus) (?=\w)", question):
        request = by_name(wishes, part)
        if request is None and re.fullmatch("(?i)where|when|who", part):
            part = f"{part} {question.rpartition(' and ')[2].partition(' ')[2]}"  # As in "Where and when was it?".
        request = request or _by_one_word(wishes, part, given)
        if request is None and (content(part) or part == question):
            request = await _by_meaning(listener, wishes, part, given)
        found += [request] if request else []
    details = list(dict.fromkeys(detail for each in found for detail in each.details))
    of_the_goal, unknown = any(each.of_the_goal for each in found), any(each.unknown for each in found)
    return Request(details, of_the_goal, unknown, sure=bool(found) and all(each.sure for each in found))


def by_name(wishes: Wishes, question: str) -> Request | None:
    """What the question names, by a fact's own name or by a word of its topic."""
    lists = {f"fact {detail.key}": detail.words for detail in wishes.details if detail.answer is None}
    places = named(question, lists | TOPIC_WORDS)
    details = [detail for detail in wishes.details if f"fact {detail.key}" in places]
    taken = [places[f"fact {detail.key}"] for detail in details]
    topics = [name for name in TOPICS if name in places and places[name] not in taken]
    if "birth" in places:
        topics = [name for name in topics if name not in ("day", "time")]
    if "person" in places and not _of_topic(wishes, "person", question).details:
        topics = [name for name in topics if name != "name" or "your name" in question.lower()]
    if not details and not topics:
        return None
    # "What is the name of your pet?" asks for "pet's name", and "the dose of the medicine" for "medicine dose".
    reordered = [
        detail
        for detail in wishes.details
        if detail.answer is None and len(content(detail.name)) > 1 and content(detail.name) <= content(question)
    ]
    topics = [name for name in topics if not any(TOPICS[name].words.are_in(each.name) for each in reordered)]
    if re.search(r"\bname of (?:the|your) (?!account|patient|customer|passenger|guest|person|card|policy)", question):
        details, topics = [each for each in details if each.topic != "name"], [t for t in topics if t != "name"]
    answers = [_of_topic(wishes, name, question) for name in topics]
    # A bare "the code" may be any fact whose name has that word.
    bare = {stems(question)[places[name].start] for name in topics if name == "reference" and len(places[name]) == 1}
    if same_word := [each for each in wishes.details if each.topic != "reference" and bare & set(stems(each.name))]:
        details += [each for each in same_word if each.topic not in ("postcode", "phone")]
    details += reordered + [detail for answer in answers for detail in answer.details]
    of_the_goal = any(answer.of_the_goal for answer in answers)
    if not details and not of_the_goal and all(name in _WEAK_TOPICS or TOPICS[name].kinds for name in topics):
        return None
    return Request(list(dict.fromkeys(details)), of_the_goal, unknown=not details and not of_the_goal)


def _by_one_word(wishes: Wishes, question: str, given: Collection[str]) -> Request | None:
    """The one fact that has a word of the question in its name, as "card message" has of "And the message?"."""
    words = content(question) - content(wishes.goal) - content("number code name id type new old")
    details = [each for each in wishes.details if each.answer is None and words & content(each.name)]
    return (
        Request(details) if len(details) == 1 and details[0].key not in given and "who" not in stems(question) else None
    )


def demands(statement: str) -> bool:
    """Whether a clause that is no question in form calls for an answer, as "I need your code" does."""
    return _DEMANDS.are_in(statement)


def asks_in_passing(wishes: Wishes, question: str) -> bool:
    """Whether a yes-or-no question is really a request, as "Do you have your booking code?" is."""
    request = by_name(wishes, question)
    has_value = mentions(question) or content(question) & content(wishes.text) - content(wishes.goal)
    return bool(request and request.details and not has_value and _ASKS_FOR.are_in(question))


async def yes_or_no(
    listener: Listener, wishes: Wishes, question: str, *, is_personal: bool
) -> tuple[Detail, bool] | None:
    """The yes-or-no fact that the question is about, and the answer.

    A personal question, as opposed to an offer, is likely to be about such a fact, so less likeness is enough.
    """
    flags = [detail for detail in wishes.details if detail.answer is not None]
    if not flags:
        return None
    cosines = await listener.similarities(question, [f"{detail.name}?" for detail in flags])
    ranked = []
    for detail, cosine in zip(flags, cosines, strict=True):
        sides = [(named(detail.name, each).keys(), named(question, each).keys()) for each in CONTRASTS]
        sides = [(ours, theirs) for ours, theirs in sides if ours and theirs]
        own_words = content(detail.name) - content(wishes.goal) or content(detail.name)
        shared = len(own_words & content(question)) / max(1, len(own_words))
        is_opposite = any(ours.isdisjoint(theirs) for ours, theirs in sides)
        ranked.append((cosine + 2 * _SHARED_WORD * max(shared, bool(sides)), detail, detail.answer != is_opposite))
    score, detail, answer = max(ranked, key=lambda each: each[0])
    return (detail, answer) if score >= _SIMILAR + (-0.1 if is_personal else 0.1) else None


def _of_topic(wishes: Wishes, topic: str, question: str) -> Request:
    """The facts of a topic. Of several, those whose names share the most words with the question."""
    kinds = TOPICS[topic].kinds
    details = [detail for detail in wishes.details if detail.topic == topic]
    if not details and topic not in _WEAK_TOPICS:
        details = [detail for detail in wishes.details if TOPICS[topic].words.are_in(detail.name)]
    if not details and TOPICS[topic].within:
        details = [detail for detail in wishes.details if detail.topic == TOPICS[topic].within]
    wants = [want for want in wishes.wants if want.kind in kinds]
    if kinds and topic != "count":
        details += [want.detail for want in wants if want.detail and not want.detail.topic]
    shared = [len(_words_of(detail, topic) & _words_of_question(question)) for detail in details]
    details = [detail for detail, count in zip(details, shared, strict=True) if count == max(shared)]
    in_goal = (
        any(want.detail is None for want in wants)
        or (topic == "day" and bool(re.search(r"\b(?:today|tonight|tomorrow|week|weekend)\b", wishes.goal, re.I)))
        or (not details and topic == "reference" and any(each.kind == "code" for each in mentions(wishes.goal)))
        or (not details and topic != "name" and TOPICS[topic].words.are_in(wishes.goal))
        or (not details and any(TOPICS[topic].after.end(each) for each in _before_names(wishes.goal)))
    )
    return Request(details, in_goal, unknown=not details and not in_goal)


def _before_names(goal: str) -> list[str]:
    return [goal[: match.start()] for match in re.finditer(r"(?<= )[A-Z][a-z]", goal)]


def _words_of(detail: Detail, topic: str) -> set[str]:
    return _words_of_question(detail.name) - {"number", "code", "nam", *stems(topic)}


def _words_of_question(question: str) -> set[str]:
    return content(re.sub(r"\b(?:sur|family )name", "last name", question.lower()))


async def _by_meaning(listener: Listener, wishes: Wishes, question: str, given: Collection[str]) -> Request | None:
    details = [detail for detail in wishes.details if detail.answer is None]
    examples = [(name, each) for name, topic in TOPICS.items() for each in topic.questions]
    texts = [f"What is your {detail.name}?" for detail in details] + [detail.sentence for detail in details]
    cosines = await listener.similarities(question, texts + [text for _, text in examples])
    words = content(question)
    scored = []
    for number, detail in enumerate(details):
        shared = len(content(detail.name) & words) / max(1, len(content(detail.name)))
        scored.append((max(cosines[number], cosines[len(details) + number]) + _SHARED_WORD * shared, Request([detail])))
    for (name, _), cosine in zip(examples, cosines[len(texts) :], strict=True):
        answer = _of_topic(wishes, name, question)
        # A fact that the caller has is the likelier thing to be asked for.
        scored.append((cosine - (_SHARED_WORD if answer.unknown else 0), answer))
    scored = [
        (score - (_GIVEN if request.details and all(each.key in given for each in request.details) else 0), request)
        for score, request in scored
    ]
    best = max(score for score, _ in scored)
    if best < _SIMILAR:
        return None
    close = [request for score, request in scored if score >= best - _CLOSE_SECOND]
    return Request(
        [detail for request in close for detail in request.details],
        any(request.of_the_goal for request in close),
        all(request.unknown for request in close),
        sure=best >= _SAME,
    )
