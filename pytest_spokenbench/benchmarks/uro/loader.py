"""Turns the rows of official and custom manifests into samples, and tells the two apart."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pytest_spokenbench.benchmarks.evidence import media_of, source_of
from pytest_spokenbench.benchmarks.multiple_choice import questions
from pytest_spokenbench.benchmarks.uro.catalogue import (
    CAPABILITIES,
    DATASETS,
    LANGUAGES,
    LATER_SIZES,
    MINI_SIZE,
    MODES,
    SIZES,
    TRACKS,
    official,
)
from pytest_spokenbench.benchmarks.uro.manifests import SETTINGS_FILE, Subset, find_subsets, settings_file
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.samples import Dataset, Input, Sample, Source, Turn, language_code
from pytest_spokenbench.files.receipts import Receipt
from pytest_spokenbench.files.tables import Row
from pytest_spokenbench.files.text import fold_keys, read_json, storable

_EDITIONS = [SIZES, LATER_SIZES]
_EDITIONS += [{key: min(size, MINI_SIZE) for key, size in sizes.items()} for sizes in _EDITIONS]
_NEEDS_REFERENCE = ("wer", "qa", "semi-open", "ge")
_NEEDS_FIELD = {"gs": "style", "ue": "emotion", "ge": "emotion", "ml": "requirement"}
_QUOTED = re.compile(r""""[^"]*"|'[^']*'|[“„][^“”]*[”“]|‘[^‘]*’""")
_QUOTED_LIST = re.compile(rf"\s*\[\s*(?:(?>{_QUOTED.pattern})[\s,;]*+)++\]\s*")


def load(path: Path) -> Iterator[Sample]:
    order = {key: place for place, key in enumerate(DATASETS)}
    loaded = [(subset, _samples(subset)) for subset in find_subsets(path)]
    counts = {samples[0].dataset.key: len(samples) for _, samples in loaded}
    for subset, samples in sorted(loaded, key=lambda each: order.get(each[1][0].dataset.key, len(order))):
        dataset = samples[0].dataset
        if dataset.key in DATASETS:
            dataset = replace(dataset, source=_source(subset, samples, counts))
        yield from (replace(sample, dataset=dataset) for sample in samples)


def _samples(subset: Subset) -> list[Sample]:
    if not (rows := subset.rows):
        raise InputError(f"{subset.files[0]}: has no rows. Add a sample, or remove the file.")
    dataset = _dataset(subset, rows)
    needed = _NEEDS_FIELD.get(dataset.mode)
    places: dict[str, str] = {}
    samples, asked = [], []
    numbered = any(_text(row.get("id")) for row in rows)
    for position, row in enumerate(rows, 1):
        name = _text(row.get("id")) if numbered else str(position)
        if not name:
            raise InputError(f"{row.place}: has no id, though other rows do. Give it one.")
        name = re.sub(r"\A(\d+)\.0+\Z", r"\1", name)
        if places.setdefault(name, row.place) != row.place:
            raise InputError(f"{row.place}: the id {name} is already used at {places[name]}. Give each row its own.")
        if dataset.mode == questions.MODE:
            asked.append(options := _options(row))
            turn = options.turn(row.media("source_wav"), row.text("question", required=False))
            turn = replace(turn, question=f"{_text(row.get('source_text'))}\n{turn.question}".strip())
            samples.append(Sample(f"{dataset.key}/{name}", dataset, (turn,), options.details))
            continue
        turns, details = _turns(row, dataset.mode), {needed: _text(row.get(needed))} if needed else {}
        if not all(details.values()):
            raise InputError(f"{row.place}: has no {needed}, which mode {dataset.mode} needs. Add that field.")
        samples.append(Sample(f"{dataset.key}/{name}", dataset, turns, details))
    if asked:
        dataset = replace(dataset, chance=questions.chance(asked))
        return [replace(sample, dataset=dataset) for sample in samples]
    return samples


def _options(row: Row) -> questions.Options:
    """The row's `choices`: a list, or a cell that holds one or has an option on each line or between bars."""
    if row.get("dialogue"):
        raise InputError(f"{row.place}: has a dialogue, in a dataset with choices. Give it one source_wav instead.")
    choices = _maybe_list(row.get("choices"))
    if isinstance(choices, str) and choices.strip().startswith("["):
        with contextlib.suppress(ValueError, RecursionError):
            choices = json.loads(choices)
    elif isinstance(choices, str) and re.search(r"[|\n]", choices):
        choices = choices.split("|") if "|" in choices else list(filter(str.strip, choices.splitlines()))
    return questions.read(row, choices, "target_text")


def _dataset(subset: Subset, rows: Sequence[Row]) -> Dataset:
    settings = settings_file(subset.files[0])
    given = read_json(settings) if settings.is_file() else {}
    if not isinstance(given, dict):
        raise InputError(f'{settings}: must be an object, such as {{"mode": "qa", "language": "en"}}.')
    stated = [Row(str(settings), fold_keys(given), settings.parent), *rows]
    if known := official(subset.name):
        _require_agreement(known, stated)
        return known
    if subset.name.lower() in ("overall", "own", *TRACKS, *LANGUAGES, *CAPABILITIES):
        raise InputError(f"{subset.files[0]}: the key uro/{subset.name} is taken. Give the dataset another name.")
    mode, (language_place, language) = _mode(stated, subset), _stated("language", stated, subset)
    if not (code := language_code(language)):
        raise InputError(f"{language_place}: {language!r} is not a language code. Give one such as en or zh.")
    return Dataset(f"uro/{storable(subset.name)}", mode, code, {"language": code}, "custom")


def _mode(stated: Sequence[Row], subset: Subset) -> str:
    """The stated mode. With `choices`, a dataset that states none, or `qa`, is multiple-choice."""
    has_choices = any(row.get("choices") for row in subset.rows)
    if has_choices and {_text(row.get("mode")).lower() for row in stated} <= {"", "qa", questions.MODE}:
        return questions.MODE
    place, mode = _stated("mode", stated, subset)
    if (mode := re.sub("[ _]", "-", mode)) not in (modes := (*MODES, questions.MODE)):
        raise InputError(f"{place}: there is no mode {mode!r}. Choose from {', '.join(modes)}.")
    return mode


def _require_agreement(known: Dataset, rows: Sequence[Row]) -> None:
    """Refuse a dataset that has an official name but states another mode or language."""
    for row in rows:
        mode, language = (_text(row.get(name)).lower() for name in ("mode", "language"))
        # A row of the pro track may well name another language, as those of Multilingual ask for one.
        binding = known.tags["track"] == "basic" or row.place.endswith(SETTINGS_FILE)
        other_language = binding and language_code(language) not in (None, known.language)
        if other_language or re.sub("[ _]", "-", mode) not in ("", known.mode):
            raise InputError(
                f"{row.place}: {known.key} is URO-Bench's own dataset, in mode {known.mode} and language "
                f"{known.language}. Give yours another name."
            )


def _stated(name: str, rows: Sequence[Row], subset: Subset) -> tuple[str, str]:
    found = [(row.place, value) for row in rows if (value := _text(row.get(name)).lower())]
    if not found:
        raise InputError(
            f"{subset.files[0]}: {subset.name} is not one of URO-Bench's datasets, so it needs a {name}. Put "
            f'{{"mode": "qa", "language": "en"}} in {SETTINGS_FILE} beside it, or give its rows those two fields.'
        )
    for place, value in found:
        if value != found[0][1]:
            raise InputError(f"{place}: the {name} is {value}, but {found[0][1]} at {found[0][0]}. Split the dataset.")
    return found[0]


def _turns(row: Row, mode: str) -> tuple[Turn, ...]:
    dialogue = _maybe_list(row.get("dialogue"))
    if not dialogue:
        return (_turn(row, mode),)
    if isinstance(dialogue, dict) and all(isinstance(column, list) for column in dialogue.values()):
        dialogue = [dict(zip(dialogue, cells, strict=False)) for cells in zip(*dialogue.values(), strict=False)]
    if not isinstance(dialogue, list) or not all(isinstance(entry, dict) for entry in dialogue):
        raise InputError(f"{row.place}: `dialogue` must be a list of objects, one for each round.")
    rounds = [fold_keys(entry) for entry in dialogue]
    numbers = [_text(fields.get("round", index)) for index, fields in enumerate(rounds)]
    if not all(number.isdecimal() for number in numbers) or len(set(numbers)) < len(numbers):
        raise InputError(f"{row.place}: its rounds are numbered {', '.join(numbers)}. Number them from 0, each once.")
    turns = []
    for index, (number, fields) in enumerate(sorted(zip(map(int, numbers), rounds, strict=True), key=lambda r: r[0])):
        # In parquet, the audio of each round has a column of its own.
        fields["source_wav"] = row.get(f"source_wav{index}") or fields.get("source_wav")
        turns.append(_turn(Row(f"{row.place}, round {number}", fields, row.root), mode))
    return tuple(turns)


def _turn(row: Row, mode: str) -> Turn:
    if not isinstance(named := row.get("source_wav"), str) or not named.strip():
        raise InputError(f"{row.place}: has no source_wav. Give the path of the recording, relative to this file.")
    target = _maybe_list(row.get("target_text"))
    if isinstance(target, dict):
        raise InputError(f"{row.place}: target_text is an object. Give a text, a number, or a list of them.")
    references = tuple(filter(None, map(_text, target if isinstance(target, list) else [target])))
    references = references or tuple(filter(None, [_text(row.get("reference"))]))
    if not references and mode in _NEEDS_REFERENCE:
        raise InputError(f"{row.place}: has no target_text, which mode {mode} scores against. Add the reference.")
    question = _text(row.get("source_text"))
    if not question and mode not in ("wer", "qa", "ge"):
        raise InputError(
            f"{row.place}: has no source_text, which the judge needs in mode {mode}. Add what the user says."
        )
    return Turn((Input("audio", row.media("source_wav")),), question, references)


def _maybe_list(value: Any) -> Any:
    """Parse a cell that holds a list, and return any other value as it is.

    A cell holds a list as JSON, or as pandas or a word processor would write it. `[1, 2]` is one answer.
    """
    if not isinstance(value, str):
        return value
    if re.match(r'\s*\[\s*["{]', value):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value)
    return [each[1:-1] for each in _QUOTED.findall(value)] if _QUOTED_LIST.fullmatch(value) else value


def _text(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return storable(", ".join(map(_text, value)) if isinstance(value, list) else str(value)).strip()


def _source(subset: Subset, samples: Sequence[Sample], counts: Mapping[str, int]) -> Source:
    """The source of a dataset with an official name. `counts` has the size of each dataset that was found with it."""
    key, unchanged = samples[0].dataset.key, None
    if receipt := Receipt.read(subset.files[0].parent):
        unchanged = (
            official(receipt.name) == DATASETS[key]
            and all(map(receipt.matches, subset.files))
            and receipt.matches_media(media_of(turn for sample in samples for turn in sample.turns))
        )
    return source_of([unchanged], has_published_size=_has_published_size(key, counts))


def _has_published_size(key: str, counts: Mapping[str, int]) -> bool:
    """Whether the dataset has the number of samples of a full or a mini edition.

    Anyone's test set may have 20 or 25 rows, and so small a size counts only if its track and language all agree.
    """
    if counts[key] > MINI_SIZE:
        return counts[key] == SIZES[key]
    track, language = DATASETS[key].tags["track"], DATASETS[key].language
    group = [name for name, each in DATASETS.items() if each.tags["track"] == track and each.language == language]
    return any(all(counts.get(each) == sizes[each] for each in group) for sizes in _EDITIONS)
