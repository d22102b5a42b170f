"""Removes what a chat model writes that is no part of its answer: its thinking, and the tokens of its template."""

import re

VERSION = "markup/1"
"""Raise it with any change to what is removed, and raise the normaliser's and the option extractor's too."""
_THOUGHT = r"(?:\w{1,12}:)?(?:think|thinking|thought|reasoning)"
_ROLE = r"(?:<\|(?:im_start|start|start_header_id)\|>|<start_of_turn>)(?P<role>system|developer|user|assistant|model)\b"
_MARKUP = re.compile(
    rf"(?P<opens><{_THOUGHT}>|◁think▷|\[THINK\]|<\|begin_of_thought\|>|<\|channel\|>analysis)"
    rf"|(?P<closes></{_THOUGHT}>|◁/think▷|\[/THINK\]|<\|end_of_thought\|>|<\|channel\|>final)"
    rf"|{_ROLE}"
    r"|<[|｜][^<>\s]{1,40}[|｜]>|</?(?:answer|s|bos|eos|pad|unk|start_of_turn|end_of_turn)>|\[/?INST\]"
)


_MARKDOWN = re.compile(r"^\s*(?:#{1,6}|[-*+•>])\s+|^[-=_ ]{3,}$|\*\*|`")


def without_markup(written: str) -> str:
    """Return a model's written text without thinking blocks, chat-template tokens and the turns of other roles.

    A block that never closes runs to the end. One that never opens runs from the start, because many templates put the
    opening tag in the prompt. Text that has no markup is returned unchanged.
    """
    kept: list[str] = []
    thinking, own_turn, end = False, True, 0
    for mark in _MARKUP.finditer(written):
        if mark["closes"] and not thinking:
            kept.clear()
        elif own_turn and not thinking:
            kept.append(written[end : mark.start()])
        if mark["role"]:
            own_turn = mark["role"] in ("assistant", "model")
        elif mark["opens"] or mark["closes"]:
            thinking = bool(mark["opens"])
        end = mark.end()
    if not end:
        return written
    if own_turn and not thinking:
        kept.append(written[end:])
    return " ".join(filter(None, map(str.strip, kept)))


def as_transcript(written: str) -> str:
    """Return the text as it would be transcribed: one line of sentences, with no bullets, headings or emphasis."""
    lines = [line for line in (" ".join(_MARKDOWN.sub("", line).split()) for line in written.splitlines()) if line]
    return " ".join([*(f"{line}." if line[-1].isalnum() else line for line in lines[:-1]), *lines[-1:]])
