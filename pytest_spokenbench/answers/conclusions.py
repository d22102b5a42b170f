"""Extracts the answer that a reasoned reply ends on. A reply that settles on none gives none."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Literal, NamedTuple

from pytest_spokenbench.answers.cues import ANSWER, OPEN, SENTENCE, SO, UNDECIDED
from pytest_spokenbench.answers.facts import whole_answer
from pytest_spokenbench.answers.results import Number, find_result
from pytest_spokenbench.text.chinese import simplified
from pytest_spokenbench.text.markup import without_markup
from pytest_spokenbench.text.normalise import tidy
from pytest_spokenbench.text.tokens import with_digits

VERSION = "conclusions/4"
"""For signatures. Raise it when some reply comes to be read differently."""
Kind = Literal["yes_no", "number", "valid", "plausible", "returns", "truthful"]

_READ_CHARS = 8_000
"""Of a longer reply, this much is read at each end."""
_PLEASANTRY = re.compile(
    r"^\W*no,? (?:problem|worries|doubt|idea)\b|\b(?:let me know|feel free|hope th|happy to help).*"
    r"|\b(?:yes|yeah|no),? (?:sorry,? )?(?=let's|(?:how can )?i(?: can|'ll| will)? (?:help|assist)\b"
    r"|i (?:\w+n't|cannot|(?:do|did) not) (?:know|answer|help|hear|catch|understand|tell|say)\b"
    r"|that(?:'s| is) an? \w+ (?:one|question|puzzle))"
)
_QUESTION = re.compile(
    r"(?:^|[,:;] )(?:do (?:you|we|i) return\b|does \w+ tell the truth|how many .{1,60}\bdo i have\b"
    r"|is (?:the|this) (?:following )?(?:argument|sentence)\b)"
)
"""The questions that the kinds answer. A transcript of one may well end with a full stop."""
_ABOUT_THE_WHOLE = re.compile(
    r"(?:.*[,:;] )?(?:but |yet )?(?:(?:the|this|that) (?:\w+ )?(?:argument|sentence)|it|you|we)"
    r"(?:n't|'t|'re|'ll|'s| (?:is|are|do|will|wo|not|\w+ly))* "
)
_EITHER = re.compile(
    r"\b(?:valid,? or not valid|plausible,? or not plausible|(?:valid|plausible) or not|true or false)\b"
    r"|\b(?:may|might|could) (?:or (?:\w+ )?not\b.*|.{1,80}\bor (?:\w+ )?(?:may|might) not\b)"
)
_HEDGE = re.compile(
    r"(?:\W|\b(?:or|n?either|nor|and|but it (?:could|may|might)|maybe|perhaps|possibly|else|also|could|may|might|be"
    r"|(?<=or )it(?: is|'s)?|it (?:could|may|might))\b)*+"
)
"""All that stands between two answers of which neither is preferred."""
_DENIAL = re.compile(r"(?:\b(?:not|never|cannot|no longer|hardly|unlikely|fails? to)|n't)(?! only\b)[^,;:]{0,45}$")
_CLAUSE = re.compile(
    r"\b(?:but|and|so|because|since|therefore|thus|which|hence|as)\b"
    r"|(?<!think)(?<!believe)(?<!say)(?<!mean)(?<!that) (?=(?:it|the argument|the sentence) is)"
)
_REASON = re.compile(r"\b(?:because|since|although|though|as (?=\w+ (?:is|does|lies|tells)|\w+ $))[^,;:]*$")
_YES_PHRASE = r"yes|yeah|yep|yup|i (?:think|believe) so|(?:是的?|对的?|没错|正确|有|会|能|可以)(?=[,.!;。]|$)"
_NO_PHRASE = (
    r"no|nope|nah|(?:absolutely|certainly|definitely|of course|unfortunately|i'm afraid) not"
    r"|not (?:necessarily|really|at all|quite|yet|anymore|at (?:the moment|this time|present)|right now|today"
    r"|currently)|i (?:don't|do not) (?:think|believe) so"
    r"|(?:不是的?|不对|不行|否|不|错误?|没有|不会|不能|不可以|不一定)(?=[,.!;。]|$)"
)
_YES_NO = re.compile(
    r"\banswer(?: to [^,:]{1,80}?)?(?: is| would be| must be| should be| as)?(?:[ ,:(\[-]| \w+ly\b)+"
    r"(?P<stated>yes|no(?! (?:one|longer|more|less|doubt)\b)|(?:true|false)(?!\w| [a-z]))\b"
    rf"|(?:^\W*|[,:;/] ?|{ANSWER} ?|{SO} ?|\b(?:say|it's|it is|that's|is a) )(?P<bare>{_YES_PHRASE}|{_NO_PHRASE})"
    r"(?= ?(?:$|[,.!?;:/)。-])| (?:because|since|as|it|you|we|i|he|she|they|the|this|that|there)\b"
    r"| (?!one\b|body\b)\w+ (?:does|doesn't|tells|lies|is (?:not )?(?:telling|lying))\b)"
    r"|^\W*(?P<verdict>true|false|(?:in)?correct)(?=[,.!;]|$)"
)
_YES, _NO = ("yes", "yeah", "yep", "true"), ("no", "nope", "false")
_AFFIRMS = re.compile(rf"{_YES_PHRASE}|true|correct")
_START = (
    r"(?:(?:the|your|our|their) )?(?:same |exact |very )?(?:start\w*|origin\w*|beginning|initial|where \w+ (?:st|beg))"
)
_STATEMENTS: dict[str, re.Pattern[str]] = {
    "valid": re.compile(
        r"\b(?:(?P<yes>valid)(?! (?:question|point|concern))|invalid|in-valid|(?<=^)in valid|(?<=is )in valid)\b"
    ),
    "plausible": re.compile(r"\b(?:(?P<yes>plausible)|implausible|unplausible)\b"),
    "returns": re.compile(
        r"\b(?P<yes>(?:return\w*(?: us| you| me)?|back|end(?:s|ed)? up)(?: back| right| exactly)? (?:(?:to|at|in) )?"
        rf"{_START}|(?<=[ '])return(?= ?[.!]*$)|(?:(?<=which is )|(?<=which is not )){_START}"
        rf"|(?P<stands>(?:(?<=not )|(?<=n't )|(?<=are )|(?<='re )|(?<=be ))(?:\w+ly )?at ){_START})"
        rf"|\b(?:away from|(?:steps?|units?) (?:\w+ ){{0,3}}(?:from|of)) {_START}"
    ),
    "truthful": re.compile(
        r"\b(?:(?P<yes>(?:tell(?:s|ing)?|told) the truth|truthful|truth[- ]teller|honest)"
        r"|lie[sd]?|lying|liar|dishonest|untruthful)\b"
    ),
}
_PARAPHRASES = {
    "yes_no": re.compile(
        r"(?:(?<=\bis )|(?<='s )|(?<=\bnot )|(?<=n't ))(?:(?P<yes>true|correct)|false|incorrect)(?=[,.!;]|$)"
    ),
    "valid": re.compile(
        r"\b(?:(?P<yes>(?<!as )follows?(?= ?[,.;!]|$| from| logically| necessarily| because)|(?:is|logically) sound"
        r"|entail(?:s|ed)?"
        r"|holds?(?: up)?(?=[,.;!]|$))|fallacy|fallacious|non[ -]sequitur|flawed|unsound)\b"
    ),
    "plausible": re.compile(
        r"\b(?:(?P<yes>makes? (?:\w+ )?sense(?<!no sense)|believable|realistic)|makes no sense|unrealistic"
        r"|far-fetched|nonsens\w+)\b"
    ),
}
"""Other words for a statement. They count only in a reply that has no yes, no or statement."""
_VERBS = r"(?:does|doesn't|do|is|isn't|must|can't|cannot|be|not|also|indeed|actually|a|in fact|therefore|would)"
_SUBJECT = re.compile(rf"(\w+)(?:'s)?(?: {_VERBS})* $")
_ASKED = re.compile(r"\b(?:does|whether|(?:determine|see|out|know) if) (\w+) (?:tells?|is telling) the truth")
_REPORTED = re.compile(r"\b(?:says?|said|claims?|saying|claim|statement)(?: that)? \w+(?: is| does not)? $")

_NEXT_STEP = re.compile(
    r"\W*(?:next(?! time)|then(?! again)|after that|moving on|plus"
    r"|(?:and|but|now),? (?:then|next|for the|add|take|turn)"
    r"|(?:now,? )?(?:let's|let us|we|i)(?: will| need to| must)? (?:now |still |also )?(?:add|move on|go on|continue)"
    r"|now,? (?:let's|let us|we)(?! (?:know|have our|are done|can say)))\b"
)
"""How a sentence opens that carries the working on. If a reply ends with one, what came before was only a step."""
_RUNNING_TOTAL = re.compile(r"(?: [a-z]+){0,2},? (?:so far|plus)\b")
_COUNT = re.compile(r"(?<![\w.])-?\d{1,30}(?:\.\d{1,30})?(?![\w/]|\.\d)", re.ASCII)
_NOT_A_COUNT = re.compile(
    r"\bone (?:by one|at a time|moment|of (?=the))\b|\ban? \w+ one\b(?! \w)"
    r"|\b(?:each|every|this|that|which|no|any|last) one\b"
)
_ALONE = {"know": "no", "now": "no", "none": "0"}
_ALONE |= dict.fromkeys(("absolutely", "certainly", "definitely", "indeed", "of course", "当然"), "yes")
"""What a reply of one word stands for. The first two are a transcriber's spellings, as "12th" is for 12."""


class _Mention(NamedTuple):
    sentence: int
    holds: bool
    explicit: bool = False
    """A yes or a no, rather than a statement that implies one."""
    concludes: bool = False
    subject: str = ""
    of_the_whole: bool = False
    """It is plainly about what was asked, and not about a step on the way."""
    is_reason: bool = False
    """It stands in a clause such as "because Sal lies"."""


def extract_conclusion(reply: str, kind: Kind, question: str = "") -> str | None:
    """Return "yes", "no" or a number in digits, by the reply's last conclusion. None if it reaches none.

    Beside "yes_no" and "number", a `kind` names a statement that counts as yes: an argument is "valid", a sentence is
    "plausible", a walk "returns" to its start, or the person whom the `question` asks about is "truthful".
    """
    if kind not in (*_STATEMENTS, "yes_no", "number"):
        raise ValueError(f"there is no kind {kind!r}. Choose from yes_no, number, {', '.join(_STATEMENTS)}.")
    text = without_markup(reply)
    if len(text) > 2 * _READ_CHARS:
        text = f"{text[:_READ_CHARS]}\n{text[-_READ_CHARS:]}"
    text = re.sub(r"\\boxed", " answer: ", simplified(tidy(text)).lower())
    text = re.sub(r"\\text\w*|[*_`#$€£\"“”{}\\]|(?m:^ *\d+[.)] )|(?<!\w)'|'(?!\w)", "", text)
    text = re.sub(r"[\u2190-\u2bff\U0001f000-\U0001faff\ufe0f]", " ", re.sub(" ?[—–] ?", ", ", text))
    text = re.sub(r": *\n\s*", ": ", re.sub(r"[^\S\n]+", " ", text))
    text = re.sub(r"\b(answer to [^.!?\n]{1,80})\?(?=,? is )", r"\1", text)
    text = re.sub(
        r"\bif (?:you|we|i) follow (?:these|those|the)(?: \w+)? (?:instructions|directions),?", "given it,", text
    )
    text = re.sub(r"\A\W*(\d+)th\W*\Z", r"\1", _ALONE.get(text.strip(" \n.!,?。"), whole_answer(text)))
    sentences = [each.strip() for each in SENTENCE.findall(text) if any(map(str.isalnum, each))]
    # Whatever is stated up to the last repetition of the question may be a part of that question.
    start = max(
        (place + 1 for place, each in enumerate(sentences) if _QUESTION.search(each) and _asks(each)), default=0
    )
    if kind == "number":
        if sentences and sentences[-1].startswith("how many"):
            return None
        return _count(
            with_digits("\n".join(_NOT_A_COUNT.sub("it ", each) for each in sentences[start:] if not _asks(each)))
        )
    holds = _holds(sentences, start, kind, tidy(question).lower())
    return None if holds is None else "yes" if holds else "no"


def opening_yes_or_no(reply: str) -> tuple[bool, str] | None:
    """Whether a tidied reply opens with a yes or with a no, and what follows it. None if it opens with neither."""
    text = reply.lower().strip(" *\"'")
    if not (match := _YES_NO.match(text)) or match.start(match.lastgroup or 0):
        return None
    return bool(_AFFIRMS.fullmatch(match[0])), text[match.end() :]


def _asks(sentence: str) -> bool:
    """Whether the sentence is a question, and does not also give an answer.

    A transcriber may well end one word with a question mark, or run a question and its answer together.
    """
    if sentence.endswith("?"):
        return " " in sentence
    found = _QUESTION.search(sentence)
    return bool(found and not re.search(r"\d|\b(?:yes|no|answer|(?:it|you) (?:is|do|have))\b", sentence[found.end() :]))


def _holds(sentences: list[str], start: int, kind: str, question: str) -> bool | None:
    """The last yes or no, unless a statement after it, and from the sentence `start` on, draws another conclusion."""
    plain = ["" if _asks(each) else _EITHER.sub(" ", _PLEASANTRY.sub("", each)).strip() for each in sentences]
    while plain and not any(map(str.isalnum, plain[-1])):
        plain.pop()
    mentions = [
        each for each in _unhedged(plain, kind, _STATEMENTS.get(kind)) if each.explicit or each.sentence >= start
    ]
    if not mentions:
        mentions = [each for each in _unhedged(plain, kind, _PARAPHRASES.get(kind)) if each.sentence >= start]
    main = {each.sentence for each in mentions if not each.is_reason and not each.explicit}
    mentions = [each for each in mentions if not (each.is_reason and each.sentence in main)]
    if kind == "truthful":
        mentions = _about_the_one_asked(mentions, question, " ".join(sentences), len(plain) - 1)
    # A walk passes through many places, so only its last sentence is about its end.
    since = len(plain) - 1 if kind == "returns" else 0
    settled = [
        each for each in mentions if each.explicit or each.concludes or (each.of_the_whole and each.sentence >= since)
    ]
    if kind == "valid" and (worded := [each for each in mentions if not each.explicit]):
        settled = [each for each in settled if not each.explicit]
        mentions = worded  # The question is "valid or invalid?", to which a yes is no answer beside either word.
    if not mentions:
        return None
    last = (settled or mentions)[-1]
    if kind == "returns" and not settled and re.search(r"\b(?:take|turn)\b", " ".join(plain[last.sentence + 1 :])):
        return None
    is_final = last.explicit or kind == "truthful" or re.search(r"\b(?:argument|sentence)\b", plain[last.sentence])
    if not is_final and last.sentence < len(plain) - 1 and _NEXT_STEP.match(plain[-1]):
        return None
    # In "No, you would need two more steps to return to the start", the rest of the sentence only explains.
    return next((each for each in reversed(settled) if each.explicit and each.sentence == last.sentence), last).holds


def _unhedged(sentences: list[str], kind: str, statement: re.Pattern[str] | None) -> list[_Mention]:
    """The mentions, less those that stand beside their opposite, as in "Yes. No." or "valid, or maybe invalid"."""
    text, offset = " ".join(sentences), 0
    found: list[tuple[int, int, _Mention]] = []
    for place, sentence in enumerate(sentences):
        found += [
            (offset + start, offset + end, each) for start, end, each in _mentions(sentence, place, kind, statement)
        ]
        offset += len(sentence) + 1

    def stands_beside(start: int, end: int, words: tuple[str, ...]) -> bool:
        before, after = text[max(0, start - 40) : start], text[end : end + 40]
        either = rf"\b(?:{'|'.join(words)})\b(?! (?:one|longer|more|\w+ (?:is|are|can))\b)"
        gaps = [before[each.end() :] for each in re.finditer(either, before)]
        return any(map(_HEDGE.fullmatch, gaps + [after[: each.start()] for each in re.finditer(either, after)]))

    hedged = {
        start for start, end, each in found if each.explicit and stands_beside(start, end, _NO if each.holds else _YES)
    }
    for (start, end, one), (next_start, _, other) in pairwise(each for each in found if not each[2].explicit):
        if one.holds != other.holds and _HEDGE.fullmatch(text, end, next_start):
            hedged |= {start, next_start}
    return [each for start, _, each in found if start not in hedged]


def _mentions(
    sentence: str, place: int, kind: str, statement: re.Pattern[str] | None
) -> Iterator[tuple[int, int, _Mention]]:
    """Yield each yes, no or statement in the sentence, with the start and the end of its words."""
    found = [(match, True) for match in _YES_NO.finditer(sentence)]
    found += [(match, False) for match in statement.finditer(sentence)] if statement else []
    for match, explicit in sorted(found, key=lambda each: each[0].end()):
        start, end = match.span(match.lastgroup or 0) if explicit else match.span()
        before = sentence[max(0, start - 200) : start]
        if explicit:
            if not re.search(rf"{UNDECIDED}|\bif the answer is $", before):
                yield start, end, _Mention(place, bool(_AFFIRMS.fullmatch(sentence[start:end])), explicit=True)
        elif not OPEN.search(before) and not _is_aside(sentence, match, before, kind):
            denied = bool(_DENIAL.search(_CLAUSE.split(before)[-1])) or bool(re.search(r"\w no (?:\w+ )?$", before))
            concludes = (
                bool(re.search(rf"{SO}|{ANSWER}|^no, $|\bmak(?:es|ing) it\b", before)) or len(sentence.split()) == 1
            )
            subject = _SUBJECT.search(before[-60:])
            whole, is_reason = bool(_ABOUT_THE_WHOLE.fullmatch(before)), bool(_REASON.search(re.split(SO, before)[-1]))
            # Every walk begins at the start, so to be there says nothing unless it is a conclusion.
            if denied or concludes or not match.groupdict().get("stands"):
                holds, who = bool(match["yes"]) != denied, subject[1] if subject else ""
                yield start, end, _Mention(place, holds, False, concludes, who, whole, is_reason)


def _is_aside(sentence: str, match: re.Match[str], before: str, kind: str) -> bool:
    """Whether the words report a claim, define a term or say what would have to be, and so conclude nothing."""
    if kind == "truthful":
        return bool(_REPORTED.search(before))
    if kind == "returns":
        return bool(re.search(r"\b(?:need|needs|needed|have|had|required?|necessary)\b[^,]*\bto (?:\w+ )?$", before))
    generic = re.search(r"(?:^|[,;:] |\b(?:in|for|of) )an? (?:\w+ly )?$|\ban? (?:\w+ ){1,2}is (?:\w+ly )?$", before)
    return bool(generic or before.endswith(" more ") or re.match(r" (?:only )?(?:if|when)\b", sentence[match.end() :]))


def _about_the_one_asked(mentions: list[_Mention], question: str, reply: str, last: int) -> list[_Mention]:
    """Drops the statements about the other people in a chain of liars. Names are compared as loosely as they sound."""
    from rapidfuzz import fuzz

    asked = _ASKED.findall(question)[-1:] or _ASKED.findall(reply)[:1]
    yes_no = [each for each in mentions if each.explicit]
    named = [each for each in mentions if not each.explicit]
    beside = [each.subject for each in named if yes_no and each.sentence == yes_no[0].sentence][:1]
    for name in filter(None, asked or beside):
        if about := [each for each in named if fuzz.ratio(each.subject, name) >= 75]:
            return [each for each in mentions if each.explicit or each in about]
    # A chain ends with the one asked about, so a reply that stops elsewhere was cut short.
    closing = [each for each in named if each.sentence == last][-1:]
    others = re.findall(r"\w+", question)
    return yes_no or [each for each in closing if each.subject not in others]


def _count(text: str) -> str | None:
    found = {Number(*match.span(), Fraction(match[0])): match[0] for match in _COUNT.finditer(text)}
    result = find_result(text, list(found))
    if not result or result.hedged or _is_on_the_way(text[: result.number.start], text[result.number.end :]):
        return None
    return re.sub(r"\.0+$", "", found[result.number])


def _is_on_the_way(before: str, after: str) -> bool:
    """Whether the number between these texts is a step of a count that stops halfway."""
    if re.search(rf"{ANSWER}[ :]*$", before[-120:]):
        return False
    _, *later = after.strip(" ").split("\n")
    so_far = _RUNNING_TOTAL.match(after) or re.search(r"\bso far\b[^\n\d]*$", before[-120:])
    return bool(so_far or (later and _NEXT_STEP.match(later[-1])))
