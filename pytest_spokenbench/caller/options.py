"""Picks among the options that an agent offers."""

import re
from collections import Counter
from collections.abc import Sequence

from pytest_spokenbench.answers.mentions import read
from pytest_spokenbench.caller.acts import Clause, Listener
from pytest_spokenbench.caller.lexicon import ACTIONS, CONTRASTS, WORD, WORDS, actions, content, named, stem, without
from pytest_spokenbench.caller.readbacks import proposals
from pytest_spokenbench.caller.values import WHEN, Mention, mentions
from pytest_spokenbench.caller.wishes import Wishes

_BETWEEN_OPTIONS = re.compile(r",? \b(?:or|and)\b |[,;] (?!\d{4}\b)")
_CLEAR_LEAD = 0.1
"""By how much an option must be more like the caller's wishes than the next one is."""
_RELATED = 0.3


def offered_values(wishes: Wishes, scope: Sequence[Clause]) -> str | None:
    """The first of the offered days, times or numbers that the caller's wishes allow.

    It is empty if none will do, and None if there is no such choice.
    """
    question = scope[-1]
    texts = [clause.text for clause in scope]
    if question.act != "ask" and not any(re.search(r"\b(?:or|either|any of)\b", text) for text in texts):
        return None
    about_old = wishes.changes and bool(re.search(r"\bwhich\b.*\bto (?:move|change|reschedule)", question.text, re.I))
    options: list[list[Mention]] = []
    for clause in scope:
        if clause.act != "refuse":
            options += _options_in(wishes, clause, question, about_old)
    varying = [kind for kind, count in Counter(each.kind for option in options for each in option).items() if count > 1]
    if not any(re.search(r"\bor\b", text) for text in texts):
        varying = [kind for kind in varying if kind != "number"]
    options = [option for option in options if any(each.kind in varying for each in option)]
    if len({tuple(each.text for each in option) for option in options}) < 2:
        return None
    wants = [want for want in wishes.wants if want.is_old == about_old]
    if about_old and not wants:
        return None

    def fit(option: list[Mention]) -> int:
        """How many of its values are wanted, or -1 if one is of a kind of which the caller wants another."""
        judged = [each for each in option if any(want.kind == each.kind for want in wants)]
        return len(judged) if all(any(want.allows(each) for want in wants) for each in judged) else -1

    best = max(options, key=fit)
    if fit(best) < 0:
        return ""
    return _in_words(best) if fit(best) or any(each.kind in WHEN for each in best) else None


def _options_in(wishes: Wishes, clause: Clause, question: Clause, about_old: bool) -> list[list[Mention]]:
    """The values of each option. In "Monday at 9 or 11", the day also holds for the second time."""
    text = read(clause.text).text
    has_times = any(each.kind == "time" for each in mentions(text)) or bool(re.search(r"\btime", question.text))
    has_times = has_times or (any(want.kind == "time" for want in wishes.wants) and not _is_count(wishes, text))
    meant = {each.text for each in (mentions(text) if about_old else proposals(wishes, clause, question))}
    plain = {each.text for each in mentions(text)}
    options: list[list[Mention]] = []
    for each in mentions(text, bare_hours=has_times):
        if each.kind == "code" or (
            each.text in plain and each.text not in meant and (each.kind != "number" or not has_times)
        ):
            continue
        last = options[-1] if options else []
        kinds = [other.kind for other in last]
        if not last or each.kind in kinds:
            options.append([*last[: kinds.index(each.kind)], each] if last else [each])
        else:
            last.append(each)
    # In "at 9 or 11 on Monday", the day comes last.
    if len(options) > 1 and options[0][0].kind == "time":
        days = [each for each in options[-1] if each.kind in WHEN and each.kind != "time"]
        options = [option + days if len(option) == 1 else option for option in options]
    return options


def _is_count(wishes: Wishes, text: str) -> bool:
    numbers = [want for want in wishes.wants if want.kind == "number"]
    return any(want.allows(each) for want in numbers for each in mentions(text))


def _in_words(option: list[Mention]) -> str:
    has_date = any(each.kind == "date" for each in option)
    order = [*WHEN, "number", "money"]
    has_when = any(each.kind in WHEN for each in option)
    kept = [each for each in option if not (has_date and each.kind == "day") and (each.kind in WHEN or not has_when)]
    leads = {"day": "the ", "time": "at " if len(kept) > 1 else ""}
    return " ".join(
        leads.get(each.kind, "") + _in_full(each) for each in sorted(kept, key=lambda e: order.index(e.kind))
    )


def _in_full(value: Mention) -> str:
    """The value's words, with a time such as "7" or "8 30" made plain."""
    if value.kind != "time" or not re.fullmatch(r"[\d .]+", value.text):
        return value.text.rstrip(".")
    hour, minute = divmod(value.value.minutes, 60)
    return f"{hour or 12}:{minute:02}"


def alternatives(scope: Sequence[Clause]) -> list[str]:
    """The options of an either-or question, or of the list that a "Which?" follows."""
    question = scope[-1]
    lists = [question, *reversed(scope[:-1])] if question.act == "ask" else [question]
    for clause in lists:
        is_list = clause is question or re.search(r"\b(?:which|prefer|choose)\b", question.text, re.IGNORECASE)
        joins = r"\bor\b(?! (?:not|no|so|say no|anything|something)\b)" if clause is question else r"\b(?:or|and)\b"
        if is_list and re.search(joins, clause.text):
            return [part for part in _BETWEEN_OPTIONS.split(clause.text) if content(part)]
    return []


async def preferred(listener: Listener, wishes: Wishes, options: Sequence[str]) -> tuple[int, str] | None:
    """The number of the option that the caller's wishes name, or are clearly nearest to, and the words that name it."""
    ours = [_our_words(wishes, option) for option in options]
    ours = (
        [[word for word in words if not all(word in others for others in ours)] for words in ours] if ours[1:] else ours
    )
    weights = [_weight(wishes, option, words) for option, words in zip(options, ours, strict=True)]
    highest = max(weights, default=0)
    if highest and weights.count(highest) == 1:
        best = weights.index(highest)
        return best, " ".join(ours[best])
    if len(options) < 2:
        return None
    cosines = await listener.similarities(wishes.goal, options)
    first, second = sorted(cosines, reverse=True)[:2]
    return (cosines.index(first), "") if first >= _RELATED and first - second >= _CLEAR_LEAD else None


def _weight(wishes: Wishes, option: str, ours: list[str]) -> int:
    """An action or one side of a contrast says more than a noun, which "cancel a booking" shares with any goal."""
    if actions(" ".join(ours)) & wishes.actions or _is_our_side(wishes, option):
        return len(ours) + 2
    return 0 if actions(option) and len(ours) < 2 else len(ours)


def _is_our_side(wishes: Wishes, option: str) -> bool:
    return any(named(option, each).keys() & named(_affirmed(wishes), each).keys() for each in CONTRASTS)


def _affirmed(wishes: Wishes) -> str:
    return " ".join([wishes.text, *(detail.name for detail in wishes.details if detail.answer)])


def _our_words(wishes: Wishes, option: str) -> list[str]:
    """The option's words that are the caller's too, or that mean the same."""
    words = WORD.findall(read(option).text)
    places = [place for name, place in named(option, ACTIONS).items() if name in wishes.actions]
    for contrast in CONTRASTS:
        places += [
            place for name, place in named(option, contrast).items() if name in named(_affirmed(wishes), contrast)
        ]
    same = {at for place in places for at in place}
    return [word for at, word in enumerate(words) if at in same or stem(word) in content(_affirmed(wishes))]


def is_go_ahead(option: str) -> bool:
    """Whether the option is only to go on, as in "Shall I go ahead, or is there something to change?"."""
    return WORDS["neutral"].are_in(option) and not without(option, [WORDS["neutral"]])
