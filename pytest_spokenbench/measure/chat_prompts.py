"""Turns a request's text into the tokens of a chat, in which the model's answer has just begun."""

import re
from datetime import date
from pathlib import Path
from typing import Any

from pytest_spokenbench.files.text import storable

_ANSWER_LEAD = "Answer:"
_TODAY = re.compile(r"""strftime_now\( *(["'])(.*?)\1 *\)""")
_TEMPLATE_DATE = date(2025, 1, 1)
"""Some templates print today's date, which would make a verdict depend on the day."""
_WRITTEN_MARKER = r"\[/?[A-Z_]{3,}\]"
"""Such as [INST], which older templates write as ordinary text."""


class ChatPrompts:
    def __init__(self, folder: Path) -> None:
        """Load the model's tokenizer. Raises ValueError if it has no chat template."""
        from transformers import AutoTokenizer

        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not self.tokenizer.chat_template:
            raise ValueError("it has no chat template")
        added = [re.escape(token) for token in self.tokenizer.get_added_vocab() if len(token.strip()) > 1]
        self._control_token = re.compile(f"(?={'|'.join([*added, _WRITTEN_MARKER])})(.)")
        template = self.tokenizer.get_chat_template()
        self._template = _TODAY.sub(lambda call: repr(_TEMPLATE_DATE.strftime(call[2])), template)

    def tokens(self, text: str, answer: str = "") -> list[int]:
        """The chat in which the user says `text`, up to the model's `answer`. A thinking model's thoughts are closed.

        A space splits anything in the text that the tokenizer would take for one of the template's own tokens.
        """
        plain = self._control_token.sub(r"\1 ", storable(text))
        messages = [{"role": "user", "content": plain}, {"role": "assistant", "content": _ANSWER_LEAD}]
        chat = self.tokenizer.apply_chat_template(
            messages, chat_template=self._template, tokenize=False, continue_final_message=True, enable_thinking=False
        )
        return list(self.tokenizer.encode(chat + answer, add_special_tokens=False, verbose=False))
