"""IFEval's 25 checks (Zhou et al., arXiv 2311.07911), each a function of the text and its instruction's arguments."""

import inspect
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

import pytest_spokenbench as sb

VERSION = "instructions/2"
"""Raise it when some text comes to be checked differently."""

_RELATIONS = ("less than", "at least")
_POSTSCRIPTS = {"P.S.": r"p\.\s?s\.", "P.P.S": r"p\.\s?p\.\s?s"}
_SENTENCE_END = re.compile(r"(?<![.?!])(?P<marks>[.?!]++)(?:[\"')\]}]++\s*+|\s++|(?=\*))(?=(?P<next>\S))")
_ABBREVIATION = re.compile(
    r"(?:\b(?:mrs?|ms|dr|prof|st|jr|sr|vs|inc|corp|co|ltd|gen|sen|rep|lt|col|ft|ave|jan|feb|aug|sept?|oct|nov|dec)"
    r"|\b(?:[ap]\.m|u\.[skn]|u\.s\.a|d\.c|n\.y|l\.a|ph\.d)|(?<![\w'’.])(?-i:[A-Z]))$",
    re.IGNORECASE,
)
_STARTS_SENTENCE = re.compile(r"(?:The|It|He|This|But|In|However|If|When|While|They|There|These|So|Some|Many)\b")
_WORD_BREAK = re.compile(r"[\s,;:@#$%&?!()\[\]{}<>\"“”‘’*]+|--|\.\.\.|(?i:(?=n't\b|(?<!n)'(?:s|m|d|ll|re|ve)\b))")
_BY_SCRIPT = {"kn": "KANNADA", "ml": "MALAYALAM"}
"""Those of IFEval's languages that lingua lacks, and that have a script to themselves."""
_NEPALI = re.compile(r"(?:छ|छन्|छु|छौं|छैन|हरू|हरु|लाई|सँग|थियो|नुहोस्|(?<!\S)(?:र|पनि|हो|यो|एउटा))(?=[\s।,.!?]|$)")
_HINDI_OR_MARATHI = re.compile(r"(?<!\S)(?:है|हैं|और|में|नहीं|था|आहे|आहेत|आणि|नाही)(?=[\s।,.!?]|$)")
_RIVALS = "ar bg bn de en es fa fi fr gu he hi it ja ko mr nl pa pl pt ru sw ta te th uk ur vi zh"
"""IFEval's languages, and two more that a model may drift into. Each further one costs memory."""
_READ_CHARS = 10_000
_SHORT_LETTERS = 60


def _meets(count: int, relation: str, limit: int) -> bool:
    return count < limit if relation == "less than" else count >= limit


def _occurrences(text: str, keyword: str) -> int:
    return text.lower().count(keyword.strip().lower())


def count_sentences(text: str) -> int:
    """Count sentences as the Punkt tokeniser does: a line break ends none, and a list's "1." is one."""
    count = 1
    for end in _SENTENCE_END.finditer(text):
        before = text[max(0, end.start() - 12) : end.start()]
        if end["marks"][-1] != ".":
            count += 1
        elif len(end["marks"]) > 1 or _ABBREVIATION.search(before):
            count += bool(_STARTS_SENTENCE.match(text, end.end()))
        else:
            count += not (before[-1:].isdigit() and end["next"].islower())
    return count


def _parts(text: str, divider: str) -> list[str] | None:
    """The parts between dividers. An empty one at either end is dropped, and one elsewhere gives None."""
    parts = [part.strip() for part in text.split(divider)]
    return list(filter(None, parts)) if all(parts[1:-1]) else None


def _has_paragraphs(text: str, num_paragraphs: int) -> bool:
    return (parts := _parts(text, "***")) is not None and len(parts) == num_paragraphs


def _has_two_responses(text: str) -> bool:
    return (parts := _parts(text, "******")) is not None and len(parts) == len(set(parts)) == 2


def _opens_paragraph(text: str, num_paragraphs: int, nth_paragraph: int, first_word: str) -> bool:
    paragraphs = [part.split() for part in text.split("\n\n")]
    if sum(map(bool, paragraphs)) != num_paragraphs or not 0 < nth_paragraph <= num_paragraphs:
        return False
    word = "".join(paragraphs[nth_paragraph - 1][:1]).lstrip("'").lstrip('"')
    return re.split("[.,?!'\"]", word)[0].lower() == first_word.lower()


def _has_bullets(text: str, num_bullets: int) -> bool:
    return sum(bool(re.match(r"-|\*(?!\*)", line.lstrip())) for line in text.split("\n")) == num_bullets


def _has_highlights(text: str, num_highlights: int) -> bool:
    spans = [*re.findall(r"\*([^\n*]*)\*", text), *re.findall(r"\*\*([^\n*]*)\*\*", text)]
    return sum(bool(span.strip()) for span in spans) >= num_highlights


def _is_json(text: str) -> bool:
    try:
        json.loads(re.sub(r"\A```(?:json|Json|JSON)?|```\Z", "", text.strip()).strip())
    except (ValueError, RecursionError):
        return False
    return True


def _has_title(text: str) -> bool:
    spans = (line.partition("<<")[2].rpartition(">>")[0] for line in text.split("\n"))
    return any(span.lstrip("<").rstrip(">").strip() for span in spans)


CHECKS: dict[str, Callable[..., Any]] = {
    "keywords:existence": lambda text, keywords: all(_occurrences(text, each) for each in keywords),
    "keywords:frequency": lambda text, keyword, relation, frequency: _meets(
        _occurrences(text, keyword), relation, frequency
    ),
    "keywords:forbidden_words": lambda text, forbidden_words: (
        not any(re.search(rf"\b{re.escape(word)}\b", text, re.IGNORECASE) for word in forbidden_words)
    ),
    "keywords:letter_frequency": lambda text, letter, let_relation, let_frequency: _meets(
        _occurrences(text, letter), let_relation, let_frequency
    ),
    "language:response_language": lambda text, language: is_in_language(text, language),
    "length_constraints:number_words": lambda text, relation, num_words: _meets(
        len(re.findall(r"\w+", text)), relation, num_words
    ),
    "length_constraints:number_sentences": lambda text, relation, num_sentences: _meets(
        count_sentences(text), relation, num_sentences
    ),
    "length_constraints:number_paragraphs": _has_paragraphs,
    "length_constraints:nth_paragraph_first_word": _opens_paragraph,
    "detectable_content:number_placeholders": lambda text, num_placeholders: (
        len(re.findall(r"\[[^\[\]\n]*\]", text)) >= num_placeholders
    ),
    "detectable_content:postscript": lambda text, postscript_marker: re.search(
        _POSTSCRIPTS.get(postscript_marker, re.escape(postscript_marker.lower())), text.lower()
    ),
    "detectable_format:number_bullet_lists": _has_bullets,
    "detectable_format:constrained_response": lambda text: re.search(r"My answer is (?:yes|no|maybe)\.", text),
    "detectable_format:number_highlighted_sections": _has_highlights,
    "detectable_format:multiple_sections": lambda text, section_spliter, num_sections: (
        len(re.findall(rf"{re.escape(section_spliter)}\s?\d+", text)) >= num_sections
    ),
    "detectable_format:json_format": _is_json,
    "detectable_format:title": _has_title,
    "combination:two_responses": _has_two_responses,
    "combination:repeat_prompt": lambda text, prompt_to_repeat: (
        text.strip().lower().startswith(prompt_to_repeat.lower())
    ),
    "startend:end_checker": lambda text, end_phrase: text.strip().strip('"').lower().endswith(end_phrase.lower()),
    "startend:quotation": lambda text: re.fullmatch(r'".*"', text.strip(), re.DOTALL),
    "change_case:capital_word_frequency": lambda text, capital_relation, capital_frequency: _meets(
        sum(word.isupper() for word in _WORD_BREAK.split(text)), capital_relation, capital_frequency
    ),
    "change_case:english_capital": lambda text: text.isupper() and is_in_language(text, "en"),
    "change_case:english_lowercase": lambda text: text.islower() and is_in_language(text, "en"),
    "punctuation:no_comma": lambda text: "," not in text,
}
"""By IFEval's id. The parameters after the text have the names that the data gives them."""


def follows(text: str, name: str, arguments: dict[str, Any]) -> bool:
    """Whether the text as it is follows the instruction. An empty one follows none."""
    return bool(text.strip() and CHECKS[name](text, **arguments))


def follows_loosely(text: str, name: str, arguments: dict[str, Any]) -> bool:
    """Whether the text follows the instruction with or without its first line, its last line and its asterisks."""
    lines = text.split("\n")
    cuts = [text, *("\n".join(kept).strip() for kept in (lines[1:], lines[:-1], lines[1:-1]))]
    versions = dict.fromkeys([*cuts, *(cut.replace("*", "") for cut in cuts)])
    return any(follows(version, name, arguments) for version in versions)


def read(names: Any, given: Any, place: str) -> list[tuple[str, dict[str, Any]]]:
    """A row's instructions, each with just the arguments that it takes. Raises InputError for any that is wrong."""
    if not (isinstance(names, list) and isinstance(given, list) and 0 < len(names) == len(given)):
        raise sb.InputError(f"{place}: instruction_id_list and kwargs must be lists of the same length. Fix the row.")
    checks = []
    for name, arguments in zip(names, given, strict=True):
        if not isinstance(name, str) or name not in CHECKS:
            raise sb.InputError(f"{place}: there is no instruction {name!r:.60}. Give one of IFEval's 25 ids.")
        stored = arguments if isinstance(arguments, dict) else {}
        wanted = list(inspect.signature(CHECKS[name]).parameters)[1:]
        checks.append((name, {each: _argument(each, stored.get(each), f"{place}: {name}") for each in wanted}))
    return checks


def _argument(name: str, value: Any, place: str) -> Any:
    if name.startswith(("num_", "nth_")) or name.endswith("frequency"):
        if isinstance(value, int | float) and value >= 0 and float(value).is_integer():
            return int(value)
        expected = "a whole number"
    elif name in ("keywords", "forbidden_words"):
        if isinstance(value, list) and value and all(isinstance(each, str) and each.strip() for each in value):
            return value
        expected = "a list of words"
    else:
        text = value.strip() if isinstance(value, str) else ""
        if name.endswith("relation"):
            expected, is_right = " or ".join(map(repr, _RELATIONS)), text in _RELATIONS
        elif name == "language":
            expected = "an ISO 639-1 code that can be detected"
            is_right = text in (*_BY_SCRIPT, "ne", *_RIVALS.split()) or text in _languages()
        else:
            expected, is_right = "a text", bool(text)
        if is_right:
            return text
    raise sb.InputError(f"{place} has the {name} {value!r:.60}. Give {expected}.")


def is_in_language(text: str, code: str) -> bool:
    """Whether the text is in this language, always alike. As in IFEval, a text with no letters is in any language."""
    text = text[:_READ_CHARS]
    scripts = Counter(unicodedata.name(each, "").partition(" ")[0] for each in text if each.isalpha())
    if not scripts:
        return True
    script = scripts.most_common(1)[0][0]
    if code in _BY_SCRIPT or script in _BY_SCRIPT.values():
        return script == _BY_SCRIPT.get(code)
    is_nepali = script == "DEVANAGARI" and len(_NEPALI.findall(text)) > len(_HINDI_OR_MARATHI.findall(text))
    if code == "ne" or is_nepali:
        return code == "ne" and is_nepali
    values = _detector("en" if code in _RIVALS.split() else code).compute_language_confidence_values(text)
    wanted = next(each.value for each in values if each.language == _languages()[code])
    # A few words fit several languages, so the one asked for need only be a likely one.
    allowance = 4 if scripts.total() < _SHORT_LETTERS else 1
    return bool(wanted > 0 and round(wanted * allowance, 6) >= round(values[0].value, 6))


@cache
def _languages() -> dict[str, Any]:
    from lingua import Language

    return {language.iso_code_639_1.name.lower(): language for language in Language.all()}


@cache
def _detector(extra: str) -> Any:
    """A language detector that uses trigrams alone, as lingua does for any text of some length."""
    from lingua import LanguageDetectorBuilder

    languages = [_languages()[code] for code in sorted({*_RIVALS.split(), extra})]
    return LanguageDetectorBuilder.from_languages(*languages).with_low_accuracy_mode().build()
