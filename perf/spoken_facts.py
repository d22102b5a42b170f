"""Whether facts survive a voice and a transcriber, and how long a check takes: `python -m perf.spoken_facts`.

Piper speaks each fact and the default transcriber hears it. The transcripts are kept in the cache, since they take
about ten minutes of CPU time. The readers were tuned on the even-numbered facts only.
"""

import argparse
import json
import time
from itertools import cycle, islice
from random import Random
from statistics import fmean, median

from perf.facts import KINDS, Fact
from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.audio import synthesis
from pytest_spokenbench.core.settings import MeasureSettings, cache_dir
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.measure import asr

_LONG_REPLY_WORDS = 2000
_TIMED = (
    "12",
    "3-5 days",
    "$42.50",
    "June 20",
    "Tuesday at 2:30 pm",
    "555-0199",
    "B915",
    "a.b@example.com",
    "Dr. Wilson",
)


def heard_facts(count: int) -> list[tuple[Fact, str, str]]:
    """Seeded facts of every kind in turn, each with what was said and its transcript."""
    random = Random(0)
    facts = [kind(random) for kind in islice(cycle(KINDS), count)]
    sayings = [Random(number).choice(fact.sayings) for number, fact in enumerate(facts)]
    transcriber, store = asr.build(MeasureSettings().asr), cache_dir() / "spoken-facts.json"
    known: dict[str, str] = json.loads(store.read_text(encoding="utf-8")) if store.is_file() else {}
    clips = [synthesis.speak(words, synthesis.DEFAULT_VOICES["en"]) for words in sayings]
    keys = [f"{transcriber.name()} {file_hash(clip)}" for clip in clips]
    if missing := {key: clip for key, clip in zip(keys, clips, strict=True) if key not in known}:
        transcriber.load()
        for key, clip in missing.items():
            (result,) = transcriber.measure([{"audio": str(clip), "language": "en"}])
            if isinstance(result, Exception):
                raise result
            known[key] = result["text"]
            store.write_text(json.dumps(known), encoding="utf-8")
    return list(zip(facts, sayings, (known[key] for key in keys), strict=True))


def _check_ms(value: str, loosely: bool) -> float:
    """The median CPU time of one check of a 2,000-word reply that has not been read before."""
    random, times_ms = Random(f"{value} {loosely}"), []
    filler = "I have looked at your account, and everything else seems to be in order, so there is nothing more to do."
    for _ in range(9):
        said: list[str] = []
        while len(said) < _LONG_REPLY_WORDS:
            said += f"{random.choice(random.choice(KINDS)(random).sayings)} {filler}".split()
        reply, start = " ".join(said), time.process_time()
        fact(value).is_in(reply, loosely=loosely)
        times_ms.append(1000 * (time.process_time() - start))
    return median(times_ms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=200)
    parser.add_argument("--show", action="store_true", help="print each fact that is checked wrongly")
    options = parser.parse_args()
    heard = heard_facts(options.facts)
    print("| Facts | Value meets `must_say` | Near miss meets `must_say` | Value breaks `never_say` |")
    print("|---|---:|---:|---:|")
    wrong = []
    for title, part in ("All", heard), ("Tuned on", heard[::2]), ("Held out", heard[1::2]):
        checks = [
            (fact(each.value).is_in(text), fact(each.near_miss).is_in(text), fact(each.value).is_in(text, loosely=True))
            for each, _, text in part
        ]
        print(
            f"| {title}: {len(part)} |", " | ".join(f"{fmean(column):.1%}" for column in zip(*checks, strict=True)), "|"
        )
        if part is heard:
            wrong = [each for each, found in zip(part, checks, strict=True) if found != (True, False, True)]
    for each, saying, text in wrong if options.show else ():
        print(f"{each.value} (not {each.near_miss}): said {saying!r}, heard {text!r}")
    print(f"\n| Expected value, in {_LONG_REPLY_WORDS:,} words | `must_say` | `never_say` |\n|---|---:|---:|")
    for value in _TIMED:
        print(f"| {value} | {_check_ms(value, False):.1f} ms | {_check_ms(value, True):.1f} ms |")


if __name__ == "__main__":
    main()
