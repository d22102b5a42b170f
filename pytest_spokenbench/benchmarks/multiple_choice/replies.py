"""Reads the option that a reply chose, where options may be chord symbols, initials or repeats of each other."""

import re
from collections.abc import Mapping

import pytest_spokenbench as sb

_FRAMES = ("{}", "The answer is {}.", "I hear {}, in this recording.")
_NO_CHOICE = "The answer is in the audio, and it is as I hear it."
_CHORD = re.compile(r"#|\b[A-G]b?[:/]\w")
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
        return quote[0] if quote.lastgroup in readable else made_up[str(quote.lastgroup)]

    for flags in (re.NOFLAG, re.IGNORECASE):
        reply = re.sub(quotes, replaced, reply, flags=flags)
    return sb.extract_choice(reply, made_up | readable)


def same(text: str, options: Mapping[str, str]) -> list[str]:
    """The letters of the options that are this text, but for spaces, letter case and a closing full stop."""
    return [letter for letter, words in options.items() if _folded(words) == _folded(text)]


def _folded(text: str) -> list[str]:
    # Letter case tells the chord CM7 from Cm7, and so counts in a word with a digit or a sharp.
    return [word if re.search(r"[\d#]", word) else word.casefold() for word in text.rstrip(". ").split()]


def _without_list(reply: str, options: Mapping[str, str]) -> str:
    """Remove each list of all the options, with or without their letters, since it chooses none."""
    patterns = [_pattern(words) for words in sorted(options.values(), key=len, reverse=True)]
    item = rf"(?:\b[A-Z]\b[^\w#]+)?(?>{'|'.join(patterns)})"
    listed = re.compile(rf"{item}(?:{_JOINT}{{0,20}}{item}){{{len(options) - 1}}}(?! \w)", re.IGNORECASE)
    return listed.sub(lambda run: "..." if all(re.search(p, run[0], re.I) for p in patterns) else run[0], reply)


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
        elif piece.isalnum() or piece == ".":
            pieces.append(
                f" ??{re.escape(piece)}" if pieces and piece.isdigit() else _SAID_AS.get(piece, re.escape(piece))
            )
        else:
            pieces.append(rf"(?:{re.escape(piece)}|(?:[,:/-]| slash| colon)? ?)")
    return rf"(?<![\w#]){''.join(pieces)}(?![\w♯#]|[ -]sharp|[.:/]\d)"
