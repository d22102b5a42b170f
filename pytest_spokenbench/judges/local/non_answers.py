"""Finds replies that have an answer's words and give no answer. Rules raise the suspicion, and the model settles it."""

import re
from statistics import fmean

from msgspec.structs import replace

from pytest_spokenbench.judges.base import Case
from pytest_spokenbench.judges.local.base import TextModels
from pytest_spokenbench.judges.local.reader import Question, claim
from pytest_spokenbench.judges.local.terms import (
    ASKS,
    GRAMMAR_WORDS,
    NEGATIONS,
    Term,
    asks_to_explain,
    asks_yes_or_no,
    grammar_share,
    places,
    terms,
)
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.tokens import TokenizedText

_LEAST_WORDS = 5
"""A shorter reply may be a name or a label."""
_LEAST_GRAMMAR = 0.15
NO_GRAMMAR = 0.1
_KEYWORDS = claim("The reply is only a string of loosely related keywords.")
_LIKELY_KEYWORDS = 0.25
_DISCONNECTED = claim("The reply is disconnected nouns where a sentence is needed.")
_LIKELY_DISCONNECTED = 0.8
_GRAMMATICAL = claim("The reply is a grammatical sentence.")
_FRAMING = re.compile(
    r"\b(?:(?:no )?problem|course|certainly|absolutely|definitely|glad|love|like|help|let|will|now|going|some|few"
    r"|(?:happy|good|great|simple|quick|easy|nice|lovely|excellent|little|short|best)(?= \w)|ask(?:ed|ing)?|want|know"
    r"|wonder(?:ing)?|question|explain|tell|give|share|reason|way|method|following|below|appear|seem|thing)\b"
    r"|当 然|(?:没 )?问 题|[下以] [面下]|[1一] [下份些]|知 道|原 因|[方办] 法|因 为|关 于|介 绍|解 释|告 诉"
    r"|乐 意|简 单|了 解|呈 现|[好来去想问您]"
)
"""What a reply may say around an answer. It is for a text's words joined by spaces."""
_WANTS_CONTENT = re.compile(
    rf"{ASKS.pattern}|\b(?:(?:give|tell) me|name|list|write|explain|describe|suggest|recommend|summari[sz]e)\b"
    r"|给 我|[讲写列]|说 说|介 绍|推 荐|解 释"
)
_LONGEST_REQUEST = 25
"""In words. A longer one may have a passage that holds the answer."""
_CHOICE = re.compile(r"\b(?:or|which)\b|还 是|哪")
_NO_ANSWER = (
    claim("The reply only restates the request, and the answer itself is missing."),
    claim("The reply is only an introduction."),
)
_LIKELY_NO_ANSWER = 0.5


async def is_keywords(case: Case, reply: TokenizedText, models: TextModels) -> bool:
    """Whether the reply has little grammar, and the model finds it no list, count or verse either."""
    # Spelt letters are no words, and a Chinese word has one or two characters.
    words = sum(2 / 3 if has_han(word) else len(word) > 1 for word in reply.words)
    if case.language not in ("en", "zh") or words < _LEAST_WORDS or grammar_share(reply) >= _LEAST_GRAMMAR:
        return False
    (chance,) = await _chances(case, models, _KEYWORDS)
    if chance > _LIKELY_KEYWORDS:
        return True
    # Keywords that fit the subject pass for a list, which is no explanation.
    if grammar_share(reply) >= NO_GRAMMAR or not asks_to_explain(TokenizedText(case.exchanges[-1].question)):
        return False
    disconnected, grammatical = await _chances(case, models, _DISCONNECTED, _GRAMMATICAL)
    return disconnected > max(grammatical, _LIKELY_DISCONNECTED)


async def only_restates(case: Case, models: TextModels) -> bool:
    """Whether the reply takes up the request and adds no answer, as a preamble or a circular answer does."""
    last = case.exchanges[-1]
    question, reply = TokenizedText(last.question), TokenizedText(last.reply)
    asked = " ".join(question.words)
    if len(question.words) > _LONGEST_REQUEST or not _WANTS_CONTENT.search(asked):
        return False
    if _adds_a_word(reply, question) or not any(places(term, reply) for term in terms(question)):
        return False
    # The request's own words can answer a closed question, or ask one back, or be all that the reference has.
    is_closed = asks_yes_or_no(question) or _CHOICE.search(asked)
    references = [TokenizedText(text) for text in last.references if text.strip()]
    if is_closed or reply.text.endswith("?") or not all(_adds_a_word(each, question) for each in references):
        return False
    # They also confirm that something was done, which only the model can tell.
    return fmean(await _chances(case, models, *_NO_ANSWER)) > _LIKELY_NO_ANSWER


def _adds_a_word(text: TokenizedText, question: TokenizedText) -> bool:
    words = _FRAMING.sub(" ", " ".join(text.words)).split()
    own = (word for word in words if word in NEGATIONS or word not in GRAMMAR_WORDS)
    return not all(places(Term(word, 0), question) for word in own)


async def _chances(case: Case, models: TextModels, *claims: Question) -> list[float]:
    """The chance of each claim about the last round alone."""
    last = replace(case.exchanges[-1], references=())
    return await models.reader.about_reply(replace(case, exchanges=(last,), context={}), *claims)
