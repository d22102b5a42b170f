"""The 40 datasets, in the leaderboard's order."""

import tomllib
from pathlib import Path

from pytest_spokenbench.core.samples import Dataset

TRACKS = ("basic", "pro")
LANGUAGES = ("en", "zh")
CAPABILITIES = ("understanding", "reasoning", "conversation")
MODES = ("wer", "qa", "semi-open", "open", "gs", "ue", "sf", "ml", "multi", "sa", "srt", "ge")

DATASETS = {
    f"uro/{name}": Dataset(
        f"uro/{name}", mode, language, {"track": track, "language": language, "capability": capability}
    )
    for track, languages in tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text("utf-8")).items()
    for language, capabilities in languages.items()
    for capability, modes in capabilities.items()
    for name, mode in modes.items()
}

_BY_FOLDED_NAME = {key.removeprefix("uro/").lower(): dataset for key, dataset in DATASETS.items()}


def official(name: str) -> Dataset | None:
    return _BY_FOLDED_NAME.get(name.lower())
