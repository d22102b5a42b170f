"""Rubrics: what a judge is told to look for. Two serve every benchmark, and a benchmark brings the rest."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.text import read_text

VerdictForm = Literal["grade", "yes_no", "criteria", "battle"]
LocalCheck = Literal[
    "correctness", "helpfulness", "style", "empathy", "safety", "language", "dialogue", "speaker", "criteria", "battle",
    "behaviour", "english_behaviour", "refusal", "exact_answer",
]  # fmt: skip
_MEANT_AS_PLACEHOLDER = re.compile(r"\{+ *[A-Za-z_][\w.-]*(?: *\}+|(?=\s|$))")
_MAX_RUBRIC_CHARS = 100_000


class Rubric(Struct, frozen=True):
    """The instructions for one kind of verdict."""

    name: str
    """It goes into signatures, and `--rubrics=DIR` replaces the text with that of `DIR/<name>.txt`."""
    text: str
    """With the placeholder `{conversation}`, one for each of `fields`, and optionally `{references}`."""
    form: VerdictForm = "grade"
    """A grade from 1 to 5, yes or no, yes or no for each criterion, or the winner of a battle."""
    fields: tuple[str, ...] = ()
    """The further placeholders that the text must have. A sample's `details` fill them in."""
    local_check: LocalCheck | None = None
    """Which of the local judge's checks approximates this rubric. With None, it needs another judge."""

    @classmethod
    def from_file(cls, path: Path, **options: Any) -> "Rubric":
        """The rubric whose text is in this file, named after it."""
        return cls(path.stem, "", **options).with_text(read_text(path), str(path))

    def with_text(self, text: str, place: str) -> "Rubric":
        """The rubric with another text. Raises InputError, naming `place`, for a wrong or missing placeholder."""
        # What an editor changes unasked must not change the signature.
        text = "\n".join(line.rstrip() for line in unicodedata.normalize("NFC", text).replace("\xa0", " ").split("\n"))
        if len(text) > _MAX_RUBRIC_CHARS:
            raise InputError(
                f"{place}: {len(text):,} characters is over the limit of {_MAX_RUBRIC_CHARS:,}. Shorten it."
            )
        required = ["conversation", *self.fields, *{"criteria": ["criteria"], "battle": ["rival"]}.get(self.form, [])]
        optional = ["references", *(["instructions"] if self.form in ("criteria", "battle") else [])]
        allowed = dict.fromkeys(f"{{{placeholder}}}" for placeholder in required + optional)
        for found in _MEANT_AS_PLACEHOLDER.finditer(text):
            if found[0] not in allowed:
                line = text.count("\n", 0, found.start()) + 1
                raise InputError(
                    f"{place}:{line}: {found[0]} is not a placeholder of this rubric. Use {', '.join(allowed)}."
                )
        for placeholder in required:
            if f"{{{placeholder}}}" not in text:
                raise InputError(
                    f"{place}: without {{{placeholder}}} the judge would not see it. Add that placeholder."
                )
        return replace(self, text=text.strip())


CORRECTNESS = Rubric.from_file(
    Path(__file__).with_name("qa.txt"), form="yes_no", fields=("references",), local_check="correctness"
)
"""Whether the reply gives the reference's answer."""
ANSWER = replace(CORRECTNESS, local_check="exact_answer")
"""For a suite's `answer`. The local judge takes no rounded number, no part of a date and no other wording for it."""
BATTLE = Rubric.from_file(Path(__file__).with_name("battle.txt"), form="battle", local_check="battle")
"""Which of two sides held the better conversation."""


def read_replacements(folder: Path, rubrics: Iterable[Rubric]) -> dict[Rubric, Rubric]:
    """For `--rubrics=DIR`: each rubric that a file in the folder replaces, with what replaces it."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be read as a folder of rubrics ({error.strerror}). Check the path."
        ) from error
    known = dict.fromkeys([CORRECTNESS, *rubrics, BATTLE])
    names = ", ".join(dict.fromkeys(f"{rubric.name}.txt" for rubric in known))
    files: dict[str, Path] = {}
    for path in paths:
        name = path.stem.lower()
        if path.name.startswith(".") or path.name.endswith("~") or name in {"readme", "license", "__macosx"}:
            continue
        if path.suffix.lower() != ".txt" or all(name != rubric.name.lower() for rubric in known):
            raise InputError(f"{path}: no rubric has this name. Remove the file, or name it one of {names}.")
        if name in files:
            raise InputError(f"{path}: {files[name].name} already replaces this rubric. Remove one of them.")
        files[name] = path
    if not files:
        raise InputError(f"{folder}: holds no rubric. Add one of {names}.")
    return {
        each: each.with_text(read_text(path), str(path))
        for each in known
        for name, path in files.items()
        if name == each.name.lower()
    }
