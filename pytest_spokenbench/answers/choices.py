"""Extracts the option that a reply chose, by its letter or its text. An ambiguous reply chooses none."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from pytest_spokenbench.answers.mentions import Said
from pytest_spokenbench.answers.option_lists import parse_options
from pytest_spokenbench.answers.refusals import cannot_answer
from pytest_spokenbench.answers.words import Words
from pytest_spokenbench.text.chinese import HAN, has_han, simplified
from pytest_spokenbench.text.markup import without_markup
from pytest_spokenbench.text.normalise import tidy
from pytest_spokenbench.text.tokens import TokenizedText, abridged

__all__ = ["EXTRACTOR", "Choice", "extract_choice", "parse_options", "read_choice"]

EXTRACTOR = "choices/4"
"""For signatures. Raise it, and the local judge's version, when some reply comes to be read differently."""

_DECORATION = " \t\r\n*_`\"'()[]{}<>$.,:!。，：！（）“”"
_HOMOPHONES = {"ay": "A", "aye": "A", "eh": "A", "bee": "B", "be": "B", "see": "C", "sea": "C", "cee": "C", "dee": "D"}
_CHINESE_HOMOPHONES = {
    character: letter
    for letter, characters in {"A": "诶欸", "B": "比逼必毕碧", "C": "西席希溪锡洗", "D": "低第迪弟帝滴地"}.items()
    for character in characters
}
_ONLY_WORDS = re.compile(rf"[{HAN}]{{2,}}|[a-z][a-z ]{{3,}}")
"""An option that is long enough to be known by its sound."""
_NAMED = r"\b(?:option|choice|letter|answer)"

# What stands just before a letter, from the most binding to the least.
_FINAL = r"\bfinal (?:answer|choice)(?: choice)?(?: is)?|最终(?:答案|选择?)[是为]?"
_ANSWER = (
    r"\b(?:answer|(?:correct|right|best) (?:option|choice|one|match)|my choice)(?: choice)?(?: here| to [^.,]{1,40})?"
    r"(?: is| would be| should be| must be| will be|'s)?|答案(?:应该|就)?[是为]?|正确的?(?:选项)?[是为]"
    r"|(?:\b(?:i|we)(?:'d|'ll| would| will)? (?:choose|pick|select|go with|go for)|我(?:会|要|改)?选择?的?是?)"
)
_PICK = r"\b(?:choose|pick|select|go with|go for)|选择?的?是?"
_OPINION = r"\b(?:it's|it is|that's|say|think|guess|believe|is|be|so|therefore)|[是为]"
_FILLER = r"(?:[\s:,*_\"'(\[{-]|\b(?:option|choice|letter|probably|definitely|clearly|likely|most|the)\b|选项)*$"
_CUES = [re.compile(f"(?:{cue}){_FILLER}", re.IGNORECASE) for cue in (_FINAL, _ANSWER, _PICK, _OPINION)]
_PRAISED = re.compile(r"\W*(?:is (?:the )?(?:correct|right|best|answer)|(?:选项)?是?(?:正确|对的))", re.IGNORECASE)
_REJECTS = re.compile(
    rf"(?:(?:\bnot|n't|\bcannot|\bnever)(?: (?:be|choose|pick|say|think|it's|it is|the answer is))*|\b(?:neither|nor|"
    rf"than|instead of|rules? out|eliminate|except|unlike)|(?:不|并非|排除)(?:可能|应该|会|能)?[是选]?择?){_FILLER}",
    re.IGNORECASE,
)
_REJECTED = re.compile(
    r"[)*\"']* ?(?:(?:is|was|seems) (?:wrong|incorrect|not)|(?:is|does|can|could|would)(?:n't|'t|not| not)"
    r"|(?:选项)?是?(?:不对|不正确|错|不是|不符))",
    re.IGNORECASE,
)
_CORRECTION = re.compile(
    r"\b(?:no,? wait|wait,? no|actually|i mean|on second thought|scratch that|correction)\b|[,.] ?(?:no|sorry|wait),"
    r"|(?<![A-Z])不对[,。]|等等,|我是说",
    re.IGNORECASE,
)
_SUPPOSING = re.compile(r"\b(?:if(?! (?:i|we) (?:ha|must|were))|whether|for example)\b[^.!?\n]*$|如果[^。!?]*$", re.I)
_JOINT = re.compile(r"(?:[\s,/、*()]|\b(?:or|and|maybe|perhaps|possibly|option)\b|或者?|和|还是|也?可能是|选项)*", re.I)
_LETTER = re.compile(r"(?<![A-Za-z0-9'&°])(?<![A-Za-z][.-])[A-Za-z](?![A-Za-z0-9'&#+]|[.-][A-Za-z]\b|-[a-z])")
_NOT_AN_OPTION = re.compile(r"(?:\b(?:vitamin|plan|type|grade|key of|speaker|note)|维生素|°) ?$", re.IGNORECASE)
# A letter after a decimal is a unit, as in 2.5 A, and so is one that LaTeX sets upright after any number.
_AFTER_NUMBER = re.compile(r"\d(?:[ ~]|\\[,; ])?\\(?:mathrm|text|rm) ?\{[ ~]?$|\d\.\d+ $")
_DOUBT = re.compile(r"\b(?:or|but|however|maybe|perhaps|might|could)\b|或|但|不过|也许|[也有]可能", re.IGNORECASE)
_NOTE = re.compile(r" (?:major|minor|sharp|flat)\b|[大小]调")
_AFTER_LETTER_A = re.compile(r"\s*(?:$|[^\w\s\"']|[^\x00-\x7f]|\n)|[\"']| (?:is|or|and|because|since|as|seems|would)\b")
_ELSEWHERE = re.compile(r"\b(?:under|behind|above|below|beside|near|outside|from)\b")
_SUBORDINATE = re.compile(
    r"(?:\b(?:(?<!is )because|since|although|though)\b|(?<!是)因为|由于|虽然|尽管)[^,.;。]*$", re.I
)
_STOP_WORD_LIST = "a an the his her their he she it they some is are was were and 很 了 的"
_STOP_WORDS = set(_STOP_WORD_LIST.split())
_ENDING = re.compile(r"(?<=[a-z]{2})(?:e?ing|e?ed|ee?)$")
_LEADING_WORDS = {"a", "an", "the", "in", "at", "on", "by", "to", "he", "she", "it", "they", "在"}


class _Mention(NamedTuple):
    letter: str
    start: int
    end: int


class Choice(NamedTuple):
    letter: str | None
    plain: bool = False
    """The reply gives the letter as its answer, and nothing else in it points to another option."""


def extract_choice(reply: str, options: Mapping[str, str]) -> str | None:
    """Return the letter of the option that the reply chose, or None. `options` maps each letter to its text or ""."""
    return read_choice(reply, options).letter


def read_choice(reply: str, options: Mapping[str, str]) -> Choice:
    """Find the option that the reply chose, and whether it chose plainly."""
    reply = without_markup(reply)
    if (bare := reply.strip(_DECORATION).upper()) in options:
        return Choice(bare, plain=True)
    reply = _without_list(reply, options)
    # Some runners store the whole chat, whose prompt lists every letter.
    text = simplified(tidy(abridged(re.split(r"(?m)^assistant:?[ \t]*\r?$", reply)[-1]))).strip()
    text = _spoken_options(_spoken_letters(text, options), options)
    tokenized = TokenizedText(text) if any(options.values()) else None
    text = tokenized.text if tokenized else text
    quoted = _quoted(tokenized, options) if tokenized else []
    letters = [
        mention
        for mention in _letters(text, options)
        if not any(q.start <= mention.start < q.end and q.end - q.start > 1 for q in quoted)
    ]
    letter = _settled_on(text, tokenized, options, letters, quoted)
    return Choice(letter, letter is not None and _is_plain(text, letter, letters, quoted))


def _without_list(reply: str, options: Mapping[str, str]) -> str:
    """Removes the options where they are read back in order, since "Soil is mostly A. sand B. clay" chooses nothing."""
    if len(options) < 2 or not all(options.values()):
        return reply
    words = re.findall(r"\w+", " ".join(f"{letter} {text}" for letter, text in options.items()))
    if not all(map(reply.lower().__contains__, map(str.lower, words))):
        return reply
    return re.sub(r"\b" + r"\W+".join(words) + r"\b", "...", reply, flags=re.IGNORECASE)


def _is_plain(text: str, letter: str, letters: list[_Mention], quoted: list[_Mention]) -> bool:
    """Whether the letter is stated as the answer, or else is the only option named and opens the reply or is cued."""
    own = [mention for mention in letters if mention.letter == letter]
    if not own or _CORRECTION.search(text, own[0].end):
        return False
    rivals = [mention for mention in (*letters, *quoted) if mention.letter != letter]
    following = [next((q for q in quoted if 0 <= q.start - m.end <= 8), m) for m in (own[0], own[-1])]
    if any(mention.letter != letter for mention in following):
        return False  # One option's letter with another's words.
    if stated := _cued(text, letters, _CUES[:2]):
        later = [rival for rival in rivals if rival.start > stated[-1].start]
        doubted = any(_DOUBT.search(text, stated[-1].end, rival.start) for rival in later[:1])
        concluded = any(
            re.search(r"\b(?:so|therefore|it's|it is)\b|所以|因此", _lead_in(text, m)[-20:], re.I) for m in later
        )
        closing = [m for m in later if not text[m.end :].strip(f"{_DECORATION}吧")]
        ends_on_rival = any(re.search(r"(?:[,.。是]|\bbe) ?$", _lead_in(text, m)) for m in closing)
        return _single_letter(stated) == letter and not (doubted or concluded or ends_on_rival)
    opens = own[0].start <= 8 and not re.match(rf" [a-z]| ?[{HAN}]", text[own[0].end : own[0].end + 2])
    return not rivals and not _DOUBT.search(text) and bool(opens or quoted or _cued(text, own))


def _settled_on(
    text: str,
    tokenized: TokenizedText | None,
    options: Mapping[str, str],
    letters: list[_Mention],
    quoted: list[_Mention],
) -> str | None:
    if letters:
        chosen = _not_retracted(text, letters)
        if cued := _cued(text, chosen):
            return _single_letter(cued)
        if (
            chosen
            and len({q.letter for q in quoted}) == len(options)
            and (chosen[0].start > 2 or chosen[0].letter == "A")
        ):
            return None  # The list read back, in which a transcript shows just some of the letters.
        if chosen:
            return None if cannot_answer(text) and not _CORRECTION.search(text) else _single_letter(chosen)
    if not tokenized or (cannot_answer(text) and not any(q.end - q.start > len(text) / 2 for q in quoted)):
        return None
    if not quoted and not letters:
        return _by_short_form(tokenized, options) or _by_key_words(tokenized, options)
    chosen = _not_retracted(text, quoted)
    return _single_letter(_cued(text, chosen, _CUES[:3]) or _in_main_clause(text, chosen))


def _spoken_letters(text: str, options: Mapping[str, str]) -> str:
    """Replace homophones such as "bee" with their letters, where no other reading is possible."""
    if not text.isascii() and (homophones := "".join(set(_CHINESE_HOMOPHONES).difference(*options.values()))):
        text = re.sub(
            rf"(答案是|选项|选择?)([{homophones}])(?=\s*(?:$|[。.!,]))",
            lambda match: match[1] + _CHINESE_HOMOPHONES[match[2]],
            text,
        )
    taken = re.findall("[a-z]+", " ".join(options.values()).lower())
    sounds = "|".join(sound for sound in _HOMOPHONES if sound not in taken or sound == "be")
    return re.sub(
        rf"(^|{_NAMED}(?: is| would be)?:? |\b(?:choose|pick|go with|it's|it is) )"
        rf"({sounds})(?=\s*(?:$|[.!:]|,(?<!^see,)))"
        rf"|(\b(?:option|choice|letter) )({sounds})\b",
        lambda match: (match[1] or match[3] or "") + _HOMOPHONES[(match[2] or match[4]).casefold()],
        text,
        flags=re.IGNORECASE | re.ASCII,
    )


def _spoken_options(text: str, options: Mapping[str, str]) -> str:
    """Respell what sounds like just one option, as 医愿 does for 医院, since a transcriber has only the sound."""
    spelled = {simplified(tidy(each)).strip(" .。").lower() for each in options.values()}
    said = Said.of(text, text)
    heard = [(span, each) for each in spelled if _ONLY_WORDS.fullmatch(each) for span in Words(each).find(said)]
    for span, option in sorted(heard, reverse=True):
        is_alone = sum(span.overlaps(other) for other, _ in heard) == 1
        if is_alone and said.lower[slice(*span)] not in " ".join(spelled):
            text = text[: span.start] + option + text[span.end :]
    return text


def _letters(text: str, options: Mapping[str, str]) -> list[_Mention]:
    mentions = []
    for match in _LETTER.finditer(text):
        start, end = match.span()
        before = text[max(0, start - 12) : start]
        if match[0].upper() not in options or _NOT_AN_OPTION.search(before) or _NOTE.match(text, end):
            continue
        if _AFTER_NUMBER.search(text, max(0, start - 16), start) and not text.startswith((".", ")", ":"), end):
            continue
        if match[0] in "aA" and not _AFTER_LETTER_A.match(text, end):
            mid_sentence = match[0] == "A" and re.search(r"[a-z] $", before)
            if not mid_sentence and not re.search(r"(?:option|choice|letter) $", before, re.IGNORECASE):
                continue  # The article.
        mentions.append(_Mention(match[0].upper(), start, end))
    return mentions


def _quoted(reply: TokenizedText, options: Mapping[str, str]) -> list[_Mention]:
    """Find where the reply quotes an option's text. "Dark red" is no mention of "red"."""
    found = []
    for letter, option in options.items():
        whole = TokenizedText(option).words
        words = list(whole)
        while len(words) > 1 and words[0] in _LEADING_WORDS:
            del words[0]
        for phrase in (whole, words) if words != whole else (whole,):
            starts = [at for at in reply.find(phrase) if _is_mention(reply, at, phrase, whole)]
            found += [(letter, at, at + len(phrase)) for at in starts]
    spans = {(start, end) for _, start, end in found}
    inner = {
        (s, e) for start, end in spans for s in range(start, end) for e in range(s, end + 1) if e - s < end - start
    }
    return sorted(
        (
            _Mention(letter, reply.spans[start][0], reply.spans[end - 1][1])
            for letter, start, end in found
            if (start, end) not in inner and not reply.denies(start, end - start)
        ),
        key=lambda mention: mention.start,
    )


def _by_short_form(reply: TokenizedText, options: Mapping[str, str]) -> str | None:
    """Find the one option that the whole reply is a short form of, as 火车 is of 坐火车."""
    holders = [
        (letter, option)
        for letter, option in zip(options, map(TokenizedText, options.values()), strict=True)
        if any(not option.denies(at, len(reply.words)) for at in option.find(reply.words))
    ]
    return holders[0][0] if len(holders) == 1 and len(reply.words) * 2 > len(holders[0][1].words) else None


def _by_key_words(reply: TokenizedText, options: Mapping[str, str]) -> str | None:
    """Find the one option whose key words are all in a clause, as "buy her train ticket" has "Buying a ticket"."""
    stems = [_ENDING.sub("", word) for word in reply.words]
    holders = []
    for letter, option in options.items():
        words = [_ENDING.sub("", word) for word in TokenizedText(option).words if word not in _STOP_WORDS]
        if len(words) < 2:
            continue
        # Chinese characters mean something only in their order.
        phrases = [words] if has_han(option) else [[word] for word in words]
        clauses = [
            {
                reply.clauses[at]
                for at, stem in enumerate(stems)
                if stem == phrase[0] and stems[at : at + len(phrase)] == phrase
                if "not" in words or not reply.denies(at, len(phrase))
            }
            for phrase in phrases
        ]
        holders += [letter] if set.intersection(*clauses) else []
    return holders[0] if len(holders) == 1 else None


def _in_main_clause(text: str, mentions: list[_Mention]) -> list[_Mention]:
    """Drop the mentions in a sentence's subordinate clause, such as the bus in "By taxi, since he missed the bus"."""
    if not mentions or re.search(r"[.!?。]", text[mentions[0].end : mentions[-1].start]):
        return mentions
    return [mention for mention in mentions if not _SUBORDINATE.search(_lead_in(text, mention))] or mentions


def _is_mention(reply: TokenizedText, at: int, phrase: list[str], whole: list[str]) -> bool:
    """Rule out false matches: the "no" of "no clue", or "under the table" for the option "on the table"."""
    if phrase in (["a"], ["no"]):
        return not reply.after(at, 1)
    return phrase == whole or whole[0] not in ("in", "on", "at") or not _ELSEWHERE.search(reply.before(at, 2))


def _not_retracted(text: str, mentions: list[_Mention]) -> list[_Mention]:
    """Drop the mentions that are corrected, rejected, hypothetical, or part of a list such as "A or B"."""
    corrections = [
        match.end() for match in _CORRECTION.finditer(text) if mentions and match.end() <= mentions[-1].start
    ]
    groups: list[list[_Mention]] = []
    for mention in mentions:
        if corrections and mention.start < corrections[-1]:
            continue
        gap = text[groups[-1][-1].end : mention.start] if groups else "\n"
        explained = re.match(r" (?:is|does)\b|不|是错", text[mention.end : mention.end + 6]) and gap.strip() == ","
        if "\n" not in gap and _JOINT.fullmatch(gap) and not explained:
            groups[-1].append(mention)
        else:
            groups.append([mention])
    return [
        group[0]
        for group in groups
        if _single_letter(group)
        and not _REJECTS.search(_lead_in(text, group[0]))
        and not _REJECTED.match(text, group[-1].end)
        and not _SUPPOSING.search(text[max(0, group[0].start - 300) : group[0].start])
    ]


def _cued(text: str, mentions: list[_Mention], cues: list[re.Pattern[str]] = _CUES) -> list[_Mention]:
    """Return the mentions that follow the strongest cue in the reply, such as "final answer" before "I think"."""
    for cue in cues:
        cued = [mention for mention in mentions if cue.search(_lead_in(text, mention))]
        if cue is _CUES[1]:
            cued += [mention for mention in mentions if _PRAISED.match(text, mention.end)]
        if cue is _CUES[2]:
            alone = [m for m in mentions if text[text.rfind("\n", 0, m.start) + 1 :].strip(_DECORATION) == m.letter]
            listed = len(re.findall(r"(?m)^[^\w\n]*[A-Z][^\w\n]*$", text)) > 1
            cued = cued or ([] if listed else alone)
        if cued:
            # "It is B, or maybe it is C" has cues but no choice, and so has "The answer is B. Or C."
            hedges = [m for m in mentions if re.search(r"\bor\b[^.]{0,20}$|或者|也可能", _lead_in(text, m), re.I)]
            return cued + [mention for mention in hedges if mention.start > cued[0].start]
    return []


def _lead_in(text: str, mention: _Mention) -> str:
    return text[max(0, mention.start - 80) : mention.start]


def _single_letter(mentions: list[_Mention]) -> str | None:
    letters = {mention.letter for mention in mentions}
    return letters.pop() if len(letters) == 1 else None
