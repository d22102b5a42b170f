"""Tells suites from other programs' YAML by their keys. No file is parsed, since it may be broken."""

import re
from collections.abc import Iterator
from pathlib import Path

from rapidfuzz.distance import OSA

from pytest_spokenbench.benchmarks.suite.document import MAX_BYTES
from pytest_spokenbench.files.tables import find_files
from pytest_spokenbench.files.text import peek

_KEY = re.compile(r"""(?:^|[-{\[,])[ \t]{0,80}["']?([a-z]{1,10}(?:[-_ ][a-z]{1,10}){0,2})["']? ?[:：]""", re.M | re.I)
_OURS_ALONE = {"mustsay", "neversay", "maycall", "mustnotsay"}
_CHECKS = {"answer", "must", "mustnot", "calls", "within"}
_LIKE_SAY = {"say", "says", "said", "saying", "sayd", "sayy", "saay", "ssay", "sya", "asy", "sai", "sau", "sa", "sy"}
"""Listed, since `day`, `pay` and `way` are one letter from it too."""


def find_suites(path: Path) -> Iterator[Path]:
    """Yield the files at or under a path that are meant as suites, even with mistyped keys."""
    for file in filter(Path.is_file, find_files(path, (".yaml", ".yml"))):
        keys = {_meant(re.sub("[-_ ]", "", key.lower())) for key in set(_KEY.findall(peek(file, MAX_BYTES)))}
        if _is_suite(keys) or (file == path and keys & {"cases", "say"}):
            yield file


def _is_suite(keys: set[str]) -> bool:
    """Other tools' test files have `cases`, `id` and `answer`, and call flows have `say`, so none is enough alone."""
    if keys & _OURS_ALONE:
        return len(keys & {"cases", "id", "say", *_CHECKS, *_OURS_ALONE}) > 1
    if "cases" in keys and len(keys & {"caller", "goal", "knows"}) > 1:
        return True
    if "say" in keys:
        return "cases" in keys or ("id" in keys and bool(keys & _CHECKS))
    return {"cases", "id"} <= keys and bool(keys & {"must", "mustnot"}) and "bool" not in keys  # As in a search query.


def _meant(key: str) -> str:
    """The key of a suite that this one is at most a typing error from, or else the key itself."""
    if key in _LIKE_SAY:
        return "say"
    long_keys = ("cases", "answer", "calls", "mustnot", *sorted(_OURS_ALONE))
    return next((each for each in long_keys if OSA.distance(key, each, score_cutoff=1) <= 1), key)
