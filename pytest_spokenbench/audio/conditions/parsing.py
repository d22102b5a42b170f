"""Turns the text of `--conditions` into conditions, each with one name however it was spelt."""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import msgspec

from pytest_spokenbench.audio.clip import AudioError
from pytest_spokenbench.audio.conditions.condition import Condition
from pytest_spokenbench.audio.conditions.effects import BABBLE_POOL, SCALES, WITHOUT_LEVEL, Step
from pytest_spokenbench.audio.conditions.noise import check_recording
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.samples import SILENCE
from pytest_spokenbench.files.paths import file_hash

MAX_EFFECTS = 8
_MAX_STEM_CHARS = 40
# A plus joins two effects, unless it is a level's sign or part of a noise file's path.
_PLUS = re.compile(r"(?<!:)\+(?![^:]*\.[A-Za-z]\w*:)")
_LEVEL = re.compile(r"(?P<number>[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))\s*(?P<suffix>[a-z%]*)")
_OTHER_WORDS = {
    "none": "clean",
    "white": "noise",
    "snr": "noise",
    "crowd": "babble",
    "reverb": "room",
    "echo": "room",
    "telephone": "phone",
    "mulaw": "phone",
    "codec": "opus",
    "packet-loss": "loss",
    "clipping": "clip",
    "tempo": "speed",
    "mute": SILENCE,
    "no-audio": SILENCE,
}


def parse_conditions(entries: Sequence[str], base: Path) -> list[Condition]:
    """Read comma-separated conditions, in the order given and each once. Relative noise files are under `base`."""
    found: dict[tuple[object, ...], Condition] = {}
    noises: dict[str, Step] = {}
    for typed in (text.strip() for entry in entries for text in entry.split(",") if text.strip()):
        try:
            parts = [_part(text.strip(), base) for text in _PLUS.split(re.sub(r":\s+", ":", typed))]
            steps = tuple(step for _, part in parts for step in part)
            if len(steps) > MAX_EFFECTS:
                raise InputError(f"that is {len(steps)} effects, and one condition may have {MAX_EFFECTS}.")
            if Step(SILENCE) in steps and len(steps) > 1:
                raise InputError(f"{SILENCE} cannot be joined to another effect. Part the two with a comma.")
            _check_names_differ(steps, noises)
        except InputError as error:
            raise InputError(f"--conditions={one_line(typed)}: {error}") from error
        sound = tuple((step.effect, step.level, step.digest) for step in steps)
        found.setdefault(sound, Condition("+".join(name for name, _ in parts if name), steps))
    return list(found.values())


def _part(text: str, base: Path) -> tuple[str, tuple[Step, ...]]:
    """Read what stands between two plus signs, and return its canonical name and its steps."""
    effect, colon, rest = (piece.strip() for piece in text.partition(":"))
    effect = effect.lower()
    if effect in WITHOUT_LEVEL:
        if colon:
            raise InputError(f"{effect} takes no level. Write just {effect}.")
        return effect if WITHOUT_LEVEL[effect] else "", tuple(map(_with_pool, WITHOUT_LEVEL[effect]))
    if effect not in SCALES:
        raise InputError(_unknown(effect))
    if effect != "file":
        level = _level(effect, rest)
        return f"{effect}:{level:g}", (_with_pool(Step(effect, level)),)
    named, _, typed_level = rest.rpartition(":")
    if not named.strip():
        raise InputError(f"file takes a path with no comma in it, and then a level, as in {SCALES[effect].example}.")
    step = _noise_file(named.strip(), _level(effect, typed_level), base)
    return f"file:{_stem(step)}:{step.level:g}", (step,)


def _level(effect: str, typed: str) -> float:
    scale = SCALES[effect]
    found = _LEVEL.fullmatch(typed.strip().lower().replace("−", "-"))
    if (
        not found
        or found["suffix"] not in ("", scale.suffix)
        or not scale.lowest <= float(found["number"]) <= scale.highest
    ):
        raise InputError(
            f"{effect} takes a level from {scale.lowest:g} to {scale.highest:g} ({scale.unit}), as in {scale.example}."
        )
    # The level is exactly what the name shows, and adding zero takes the sign off -0.
    return round(float(found["number"]), 4) + 0.0


def _with_pool(step: Step) -> Step:
    return msgspec.structs.replace(step, digest=file_hash(BABBLE_POOL)) if step.effect == "babble" else step


def _noise_file(named: str, level: float, base: Path) -> Step:
    path = (base / (Path.home() / named[2:] if named.startswith("~/") else named)).absolute()
    try:
        if not path.is_file():
            raise InputError(f"there is no file {one_line(str(path), 400)}. A relative path starts from {base}.")
        step = Step("file", level, str(path), file_hash(path))
        check_recording(step)
    except (AudioError, OSError) as error:
        raise InputError(f"{one_line(str(path), 400)}: {error}. Give a recording of the noise.") from error
    return step


def _stem(step: Step) -> str:
    """The noise file's name without its ending, in characters that are safe in an id."""
    return re.sub(r"[^\w.-]+", "_", unicodedata.normalize("NFC", Path(step.path).stem))[:_MAX_STEM_CHARS]


def _check_names_differ(steps: Sequence[Step], noises: dict[str, Step]) -> None:
    for step in steps:
        if step.path and (other := noises.setdefault(_stem(step).casefold(), step)).digest != step.digest:
            raise InputError(
                f"{one_line(step.path)} and {one_line(other.path)} would both go by the name {_stem(step)}. Rename one."
            )


def _unknown(effect: str) -> str:
    if not effect:
        return "an effect's name is missing. Write a condition such as babble:5+phone."
    if re.match(r"[-−.\d]", effect):
        return "a level needs its effect's name each time, and a point for decimals, as in noise:15,noise:2.5."
    examples = {name: name for name in WITHOUT_LEVEL} | {name: scale.example for name, scale in SCALES.items()}
    meanings = examples | {word: examples[name] for word, name in _OTHER_WORDS.items()}
    close = difflib.get_close_matches(re.sub(r"[\s=\d].*", "", effect[:40]), meanings, n=1)
    guess = f" Did you mean {meanings[close[0]]}?" if close else ""
    return f"there is no such condition as {one_line(effect, 40)}.{guess} The conditions are {', '.join(examples)}."
