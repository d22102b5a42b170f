"""Reads the option that a reply chose, where options may be chord symbols, initials or repeats of each other."""

import re
from collections.abc import Mapping

import pytest_spokenbench as sb

_FRAMES = ("{}", "The answer is {}.", "I hear {}, in this recording.")
_NO_CHOICE = "The answer is in the audio, and it is as I hear it."
_CHORD = re.compile(r"#|\b[A-G]b?[:/]\w|\b[A-G]b?, [A-G]b?\b")
_SAID_AS = {"maj": "maj(?:or)?", "min": "min(?:or)?"}
_MISHEARD = {"hey": "A", "bye": "B"}
"""What Whisper writes for a letter that is said alone."""
_JOINT = r"(?:[^\w#]|\b(?:or|and|option)\b)"


def chosen(reply: str, options: Mapping[str, str], *, spoken: bool = False) -> str | None:
    """The letter of the option that the reply chose, or None.

    `extract_choice` reads words, so it takes the chord C# for C, and the D of D:min for a letter. An option that it
    cannot read back is first replaced by a made-up word, both in the reply and among the options.
    """
    if spoken and (word := reply.strip(" .!").lower()) in _MISHEARD and not same(word, options):
        reply = _MISHEARD[word]
    reply = _without_list(sb.without_markup(reply), options)
    made_up = {letter: f"choice{letter.lower()}q" for letter in options}
    firsts = [letter for letter, words in options.items() if same(words, options)[0] == letter]
    distinct = made_up | {letter: options[letter] for letter in firsts}
    too_common = sb.extract_choice(_NO_CHOICE, distinct)
    readable = {
        letter: words
        for letter, words in distinct.items()
        if not _CHORD.search(words) and letter != too_common
        if all(sb.extract_choice(frame.format(words), distinct) == letter for frame in _FRAMES)
    }
    quotes = "|".join(f"(?P<{each}>{_quote(each, options)})" for each in sorted(firsts, key=lambda e: -len(options[e])))

    def replaced(quote: re.Match[str]) -> str:
        letter = _quoted(quote, {each: options[each] for each in firsts})
        return quote[0] if letter is None or letter in readable else made_up[letter]

    for flags in (re.NOFLAG, re.IGNORECASE):
        reply = re.sub(quotes, replaced, reply, flags=flags)
    return sb.extract_choice(reply, made_up | readable)


def same(text: str, options: Mapping[str, str]) -> list[str]:
    """The letters of the options that are this text, but for spaces, a word's capital and a closing full stop."""
    return [letter for letter, words in options.items() if _folded(words) == _folded(text)]


def _folded(text: str) -> list[str]:
    # Any other letter case counts: it tells the stress of REcord from reCORD, and the chord CM7 from Cm7.
    text = re.sub(r"\b[^\W\d]{2,}\b|^A(?= \w\w)", lambda word: word[0].lower() if word[0].istitle() else word[0], text)
    return text.rstrip(". ").split()


def _quoted(quote: re.Match[str], options: Mapping[str, str]) -> str | None:
    """The letter of the quoted option. Of options that differ only in case or punctuation, it is the one as written."""
    texts = {letter: words.rstrip(". ") for letter, words in options.items()}
    alike = [letter for letter in options if re.fullmatch(_pattern(options[letter]), quote[0].strip(), re.IGNORECASE)]
    if len(alike) < 2:
        return quote.lastgroup
    at = quote.start()
    written = [each for each in alike if _folded(quote.string[at : at + len(texts[each])]) == _folded(texts[each])]
    return max(written, key=lambda letter: len(texts[letter]), default=None)


def _without_list(reply: str, options: Mapping[str, str]) -> str:
    """Remove each list of all the options, with or without their letters, since it chooses none."""
    patterns = [_pattern(words) for words in sorted(options.values(), key=len, reverse=True)]
    item = rf"(?:\b[A-Z]\b[^\w#]+)?(?>{'|'.join(patterns)})"
    listed = re.compile(rf"{item}(?:{_JOINT}{{0,20}}{item}){{{len(options) - 1}}}(?! \w)", re.IGNORECASE)
    # Where the options are the notes G and A, "A. G" is one option after its letter.
    lettered = "|".join(rf"{letter}[.):] {_pattern(words)}" for letter, words in options.items())

    def removed(run: re.Match[str]) -> str:
        has_all = all(re.search(pattern, run[0], re.IGNORECASE) for pattern in patterns)
        return "..." if has_all and not re.fullmatch(lettered, run[0]) else run[0]

    return listed.sub(removed, reply)


def _quote(letter: str, options: Mapping[str, str]) -> str:
    """A pattern for a quotation of the option. A note such as A is a letter, unless it is called a note or lettered."""
    pattern = _pattern(options[letter])
    if options[letter].upper() not in options:
        return pattern
    leads = (rf"\b{letter}[.:),] ", "note ", "chord ", "key of ")
    return "|".join([*(f"(?<={lead}){pattern}" for lead in leads), f"{pattern}(?= chord| note)"])


def _pattern(words: str) -> str:
    """A pattern for the words as they are written, or as a transcriber may write them, such as "C-sharp" for C#."""
    if not any(map(str.isalnum, words)):
        return re.escape(words)
    pieces = []
    for piece in re.findall(r"[^\W\d_]+|\d+|#|[^\w#]+|_", words.rstrip(". ")):
        if piece == "#":
            pieces.append("[ -]?(?:#|♯|sharp|hash) ??")
        elif piece == "-" and not pieces and words[1:2].isdigit():
            pieces.append("(?:[-−]|minus |negative )")
        elif piece.isalnum() or piece == ".":
            pieces.append(f" ??{piece}" if pieces and piece.isdigit() else _SAID_AS.get(piece, re.escape(piece)))
        else:
            marks = ",/-" if "," in piece else ",:/-"  # "Option C: E, G" does not quote "C, E, G".
            pieces.append(rf"(?:{re.escape(piece)}|(?:[{marks}]| slash| colon)? ?)")
    return rf"(?<![\w#]){''.join(pieces)}(?![\w♯#]|[ -]sharp|[.:/]\d)"
