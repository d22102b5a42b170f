"""Corrects what the agent got wrong, and tells its mistakes from our transcriber's."""

from collections.abc import Sequence

from pytest_spokenbench.caller.acts import Clause
from pytest_spokenbench.caller.answer import Answer, sentences, stated
from pytest_spokenbench.caller.grammar import YES_OR_NO
from pytest_spokenbench.caller.lexicon import actions
from pytest_spokenbench.caller.patience import quoted
from pytest_spokenbench.caller.readbacks import Mistake, wrong_facts, wrong_wishes
from pytest_spokenbench.caller.situation import Situation


def correction(now: Situation, scope: Sequence[Clause]) -> Answer | None:
    """The answer to the last clause if it, or what leads up to it, has a mistake."""
    if not (mistakes := _mistakes(now, scope)):
        return None
    details = list(dict.fromkeys(mistake.detail for mistake in mistakes if mistake.detail))
    goal = [now.wishes.goal] if any(mistake.detail is None for mistake in mistakes) else []
    doubt = ""
    if scope[-1].act in YES_OR_NO and all(mistake.may_be_ours for mistake in mistakes):
        if any(move.kind == "correct" for move in now.moves[-2:]):
            # The agent's state will show whether the agent or our transcriber has misheard.
            return Answer(
                "confirm", " ".join(["Yes, I think so.", *sentences(details), *goal]), details, lifts_doubt=True
            )
        heard = quoted(" ".join(clause.text for clause in now.clauses))
        doubt = f"the caller said no to {heard}, which our transcriber may have misheard"
    said = [stated(now, detail, clearly=True) for detail in details]
    return Answer("correct", " ".join(["No, sorry.", *said, *goal]), details, doubt=doubt)


def _mistakes(now: Situation, scope: Sequence[Clause]) -> list[Mistake]:
    """Where the agent's own text has a value right, the mistake was our transcriber's, and where not, the agent's."""
    wishes, question = now.wishes, scope[-1]
    proposes = question.act in YES_OR_NO
    checked = proposes and (question.act != "offer" or bool(actions(question.text) & wishes.actions))

    def among(clauses: Sequence[Clause], *, exact: bool) -> list[Mistake]:
        said = " ".join(clause.text for clause in clauses)
        found = wrong_facts(wishes, said, checked=checked, given=now.last.facts if now.last else (), exact=exact)
        return found + wrong_wishes(wishes, clauses) if proposes else found

    heard = among(scope, exact=False)
    if not now.written:
        return heard
    if len(now.written) == len(now.clauses):
        as_written = [now.written[now.clauses.index(each)] if each in now.clauses else each for each in scope]
    else:
        as_written = now.unanswered + now.written
    wrongly_heard = {mistake.detail for mistake in heard}
    written = among(as_written, exact=True)
    return [Mistake(each.detail) for each in written if each.detail in wrongly_heard or each.may_be_ours]
