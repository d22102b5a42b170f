"""Answers yes or no, corrects what the agent got wrong, and tells its mistakes from our transcriber's."""

from pytest_spokenbench.caller import readbacks
from pytest_spokenbench.caller.answer import Answer, clearly, doubt_about, sentences
from pytest_spokenbench.caller.patience import quoted
from pytest_spokenbench.caller.readbacks import Mistake
from pytest_spokenbench.caller.reading import Verdict
from pytest_spokenbench.caller.situation import NOT_SURE, Situation
from pytest_spokenbench.caller.words import stems

_LEANING = 0.7
"""With less certainty, the caller first says what it wants, and lets the agent ask again."""
_SURE = 0.95
"""With less, its answer is a guess. In cross-validation, four in five wrong answers have less."""
_MAY_BE_MISREAD = 0.1
_YES = ("Yes, that's right.", "Yes, that's fine.", "Yes, that is correct.")


async def to_yes_or_no(now: Situation) -> Answer:
    wishes = now.wishes
    given = now.last.facts if now.last else ()
    if wrong := readbacks.wrong_facts(wishes, now.written or now.proposal, checked=True, given=given):
        return correction(now, wrong)
    said, verdict = await _verdict(now)
    certainty = max(verdict.yes, 1 - verdict.yes)
    about = [verdict.fact] if verdict.fact else []
    if certainty < _LEANING and not now.must_commit:
        text = " ".join([NOT_SURE, wishes.goal, *sentences(about)])
        return Answer("unknown", text, about, doubt=doubt_about(now, "did not answer"))
    is_guess = certainty < _SURE or now.acts.chance("polar") < 1 - _LEANING
    guess = doubt_about(now, f"said {'yes' if verdict.yes > 0.5 else 'no'} to") if is_guess else ""
    # The fact behind a guess, or else the goal behind a no, lets the agent notice a wrong answer.
    grounds = sentences(about) if is_guess else []
    if verdict.yes > 0.5:
        if wishes.unread_condition:
            guess = f'the caller said yes, but cannot check its goal\'s "{wishes.unread_condition}"'
        text = " ".join([now.random.choice(_YES), *grounds])
        return Answer("confirm", text, doubt=guess, guessed=bool(guess), lifts_doubt=True)
    clashes = readbacks.clashes(readbacks.compared(wishes, said))
    if verdict.misread > 0.5 or (not about and any(each.want.kind != "money" for each in clashes)):
        mistakes = [each.mistake for each in clashes] or readbacks.near_misses(wishes, said)
        return correction(now, mistakes or [Mistake(None)], guess)
    # A no that no fact stands behind may be what made the agent stop short.
    doubt = guess or ("" if about or now.has_reported_done else doubt_about(now, "declined"))
    if not (about or now.has_reported_done) and (is_guess or verdict.misread > _MAY_BE_MISREAD):
        grounds = [wishes.goal]
    text = " ".join(["No, I'm afraid not." if about else "No, thank you.", *grounds])
    return Answer("decline", text, about, "", doubt, is_guess)


async def _verdict(now: Situation) -> tuple[str, Verdict]:
    """The words that were judged, and the verdict. The agent's own text lifts a no that our slip may have caused."""
    said, verdict = now.proposal, await now.reader.verdict(now.proposal)
    if verdict.yes < _SURE and now.written and stems(now.written) != stems(now.said):
        said = now.proposal.removesuffix(now.said) + now.written
        verdict = await now.reader.verdict(said)
    return said, verdict


def correction(now: Situation, mistakes: list[Mistake], guess: str = "") -> Answer:
    details = list(dict.fromkeys(each.detail for each in mistakes if each.detail))
    goal = [now.wishes.goal] if any(each.detail is None for each in mistakes) else []
    doubt = guess
    if not now.written and all(each.may_be_ours for each in mistakes):
        keys = tuple(each.key for each in details)
        if now.last and now.last.kind == "correct" and now.last.facts == keys:
            # The agent's state will show whether the agent or our transcriber has misheard.
            text = " ".join(["Yes, I think so.", *sentences(details), *goal])
            return Answer("confirm", text, details, lifts_doubt=True)
        doubt = f"the caller said no to {quoted(now.said)}, which our transcriber may have misheard"
    text = " ".join(["No, sorry.", *(clearly(now, each) for each in details), *goal])
    return Answer("correct", text, details, doubt=doubt)
