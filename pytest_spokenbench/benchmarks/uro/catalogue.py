"""The 40 datasets, in the leaderboard's order."""

import tomllib
from pathlib import Path

from pytest_spokenbench.core.samples import Dataset

TRACKS = ("basic", "pro")
LANGUAGES = ("en", "zh")
CAPABILITIES = ("understanding", "reasoning", "conversation")
MODES = ("wer", "qa", "semi-open", "open", "gs", "ue", "sf", "ml", "multi", "sa", "srt", "ge")

_LISTED = {
    f"uro/{name}": (facts, {"track": track, "language": language, "capability": capability})
    for track, languages in tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text("utf-8")).items()
    for language, capabilities in languages.items()
    for capability, datasets in capabilities.items()
    for name, facts in datasets.items()
}
DATASETS = {key: Dataset(key, facts["mode"], tags["language"], tags) for key, (facts, tags) in _LISTED.items()}
SIZES: dict[str, int] = {key: facts["size"] for key, (facts, _) in _LISTED.items()}
"""The published number of samples, by key."""
LATER_SIZES: dict[str, int] = {key: facts.get("later_size", facts["size"]) for key, (facts, _) in _LISTED.items()}
"""Those of the later edition, in which the three smallest datasets have grown."""
MINI_SIZE = 25
"""The samples that the mini edition keeps of each dataset."""

_BY_FOLDED_NAME = {key.removeprefix("uro/").lower(): dataset for key, dataset in DATASETS.items()}


def official(name: str) -> Dataset | None:
    return _BY_FOLDED_NAME.get(name.lower())
