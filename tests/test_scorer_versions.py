"""A scorer's outputs on a fixed corpus may change only together with its version.

Runs with equal signatures are compared, and cached measurements are reused, so a silent change would corrupt both.
"""

import asyncio
import hashlib
import json
import math
import re
import sys
from collections import Counter
from functools import partial
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

from pytest_spokenbench import audio
from pytest_spokenbench.answers.choices import EXTRACTOR, extract_choice, parse_options
from pytest_spokenbench.benchmarks.multiple_choice import questions as multiple_choice
from pytest_spokenbench.benchmarks.uro import rules as uro
from pytest_spokenbench.core.errors import Skipped, Unscored
from pytest_spokenbench.core.responses import Response, Utterance
from pytest_spokenbench.core.samples import Dataset, Sample, Turn
from pytest_spokenbench.judges import conversation
from pytest_spokenbench.judges.base import Case, Exchange
from pytest_spokenbench.judges.llm.judge import _READER_VERSION
from pytest_spokenbench.judges.llm.prompts import LAYOUT, prompt_for
from pytest_spokenbench.judges.llm.verdict_parsers import UnreadableVerdict
from pytest_spokenbench.judges.local import LocalJudge
from pytest_spokenbench.judges.local.judge import DEFAULT_MODEL
from pytest_spokenbench.judges.rubrics import Rubric
from pytest_spokenbench.measure import delivery, mos, text_models
from pytest_spokenbench.measure.asr import whisper
from pytest_spokenbench.measure.asr.ctranslate2 import CTranslate2Whisper
from pytest_spokenbench.measure.asr.second_hearing import Piece, reheard
from pytest_spokenbench.measure.audio_model import HEARING, RATE
from pytest_spokenbench.text import markup, normalise
from pytest_spokenbench.text.error_rate import error_rate
from tests.support.rubrics import RUBRICS, parser_for

# One line for each version ever released. Add lines; never change or remove one.
RELEASED = """
audio/1 8c26a3511fa56c8e
audio/2 8c26a3511fa56c8e
auto/1 80eca0f65b517ff9
auto/2 8c3bfc2b85f9c038
auto/3 17d9b2bd2c92e20d
basic/1 3950830e322f9c54
basic/2 6b1d0aa51ce08463
basic/3 8e7c3a7865be85f2
caller/1 29d9d23f98a16757
caller/2 36740b226c718ed5
caller/3 e794f237c5beaf2e
caller/4 5fb413c9001613e8
choices/1 84e46cd0b31c3751
choices/2 76b2303232f39885
choices/3 76b2303232f39885
choices/4 db1d8f9115416aec
decoding/2 f8e6f39b75c4d554
decoding/3 8089ebbc84b578e7
delivery/1 7e81f9f78a33a458
delivery/2 7e81f9f78a33a458
delivery/3 4c4c613d86e274d9
en/1 e1ec3c8823c3e6a5
en/2 3d64638340d3d385
en/3 92ba64d7f258019d
ge/1 d6aa9bd62bbf8c8c
ge/2 7d159d30064dfef6
greedy/3 734fa5f0109e6844
hearing/2 901834d1e6ae18f2
local/1 d61fd8f38cf72a4b
local/2 0c68a7added6932a
local/3 d132289f593d3f2e
local/4 d1bb8506ed7e77d3
local/5 caee4268994b01a4
local/6 292799f7e97b3cea
local/7 b4a3df46a17a923d
local/8 dd1eaeb6a6ae2baa
local/9 eb03420e63e1076c
markup/1 16a3cf37c5673db3
middles/1 5905cdebe59ba73e
middles/2 871a5d9cec77d6c8
multiple-choice/1 671a27f3e62d3027
multiple-choice/2 b4712234387070cb
prompt/2 d6266df023b3b81c
verdict-parsers/1 ca2e2e352ec262fb
wer/1 78d975d701948203
wer/2 45e9bbb9b230ecc8
worded/1 d4c55b90b4d63170
worded/2 d4c55b90b4d63170
zh/1 7ae325faf3d556c2
zh/2 a3866039d65dc039
zh/3 e0e6b95c76421ede
"""
CORPUS = Path(__file__).parent / "data" / "scorer-corpus"


def assert_unchanged(version, outputs, released=RELEASED):
    """Compare the hash of `outputs`, any JSON value, with the one recorded for `version`."""
    digest = hashlib.sha256(json.dumps(outputs, sort_keys=True).encode()).hexdigest()[:16]
    recorded = dict(line.split() for line in released.strip().splitlines())
    if version not in recorded:
        pytest.fail(f"{version} is a new version. Add this line to RELEASED: {version} {digest}", pytrace=False)
    if recorded[version] != digest:
        # The new hash is left out, so that it cannot be pasted over the old one.
        pytest.fail(
            f"The outputs of {version} changed, but its version did not. Undo the change, or raise the version in the "
            "source and then run this test again to get the new hash to record. Leave the old line as it is.",
            pytrace=False,
        )


def rows(name):
    lines = (CORPUS / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n").split(" | ") for line in lines if not line.startswith("//")]


def items(cell):
    return tuple(cell.split(" ;; ")) if cell else ()


def tones(*parts, rate=RATE):
    """A tone for each (seconds, hertz, amplitude). Each swells, so that no two places tie for the quietest."""
    times = [(np.arange(round(seconds * rate)) / rate, hertz, peak) for seconds, hertz, peak in parts]
    waves = [peak * np.linspace(0.5, 1, len(t)) * np.sin(2 * np.pi * hertz * t) for t, hertz, peak in times]
    return np.concatenate(waves).astype(np.float32)


def pause(seconds):
    return seconds, 0, 0


def test_a_new_hash_is_given_out_only_for_a_new_version():
    with pytest.raises(pytest.fail.Exception, match="Add this line") as new:
        assert_unchanged("toy/2", [2], "toy/1 0000")
    digest = str(new.value).split()[-1]
    assert_unchanged("toy/2", [2], f"toy/1 0000\ntoy/2 {digest}")
    with pytest.raises(pytest.fail.Exception, match="raise the version") as changed:
        assert_unchanged("toy/1", [2], "toy/1 0000")
    assert digest not in str(changed.value)


def test_no_version_is_recorded_twice():
    versions = RELEASED.split()[::2]
    assert len(versions) == len(set(versions))


@pytest.mark.parametrize("language", ["en", "zh", "de", None])
def test_normaliser_and_error_rate(language):
    outputs = [
        [normalise.normalise(text, language) for text in pair]
        + [round(error_rate(*pair, language, per=per), 6) for per in ("reference", "hypothesis")]
        for pair in rows("normaliser")
    ]
    assert_unchanged(normalise.signature(language), outputs)


def test_option_extractor():
    outputs = []
    for row in rows("choices"):
        if len(row) == 1:
            outputs.append(options := parse_options(row[0]))
        else:
            long_replies = [f"{row[0]} {'and so on ' * 700}", f"{'and so on ' * 350}{row[0]}. {'and so on ' * 350}"]
            outputs += [
                extract_choice(reply, known)
                for reply, known in product(row + long_replies, (options, dict.fromkeys("ABCD", "")))
            ]
    assert_unchanged(EXTRACTOR, outputs)


def test_multiple_choice():
    sets = [("G#", "G", "D:min/1"), ("owl", "gull", "Owl."), ("B", "A", "he, the"), ("REcord", "reCORD", "-1")]
    forms = ("{0}", "It is {1}.", "C. {2}", "{0}, {1} or {2}", "Not {0}, but {2}.", "The note {1}", "It's G-sharp.")
    outputs = [
        multiple_choice.chosen(form.format(*words), dict(zip("ABC", words, strict=True)))
        for words, form in product(sets, forms)
    ]
    assert_unchanged(multiple_choice.SCORERS[-1], outputs)


def test_llm_verdict_parsers():
    def parsed(rubric, text):
        try:
            verdict = parser_for(rubric).read(text, ["polite", "Brief"])
        except UnreadableVerdict:
            return None
        return verdict.score, verdict.criteria, verdict.reason

    outputs = [parsed(rubric, text) for (text,) in rows("verdicts") for rubric in ("open", "qa", "battle", "criteria")]
    assert_unchanged(f"verdict-parsers/{_READER_VERSION}", outputs)


class StandInTextModels:
    """The real language detector, and letter pairs in place of embeddings, whose digits differ between processors."""

    async def measure(self, kind, spec, request):
        if "questions" in request:
            digest = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).digest()
            answers = [[1 + byte, 256 - byte] for byte in digest[: len(request["questions"])]]
            return {"probabilities": answers, "parameters": 1}
        if spec == text_models.LANGUAGES:
            return text_models.build(spec).measure([request])[0]
        return {"similarities": [self.cosine(request["text"], other) for other in request["others"]]}

    async def model_name(self, kind, spec):
        return "stand-in"

    @staticmethod
    def cosine(*texts):
        one, other = (Counter(re.findall(r"(?=(\w\w))", text.lower())) for text in texts)
        norms = math.sqrt(sum(n * n for n in one.values()) * sum(n * n for n in other.values()))
        return round(sum(one[pair] * other[pair] for pair in one) / (norms or 1), 3)


def local_case(rubric, questions, replies, references, context="", rival_replies=()):
    """The references belong to the last round."""

    def exchanges(side):
        rounds = enumerate(zip(questions, side, strict=False), 1)
        return tuple(Exchange(*texts, references if number == len(questions) else ()) for number, texts in rounds)

    criteria = {"form": "Speaks fluently", "topic": "Stays relevant", "food": "Suggests pasta to eat in Rome"}
    return Case(
        RUBRICS.get(rubric) or Rubric(rubric, ""),
        exchanges(replies),
        normalise.guess_language(questions[0]),
        dict.fromkeys(("style", "emotion", "requirement"), context),
        criteria if rubric == "criteria" else {},
        exchanges(rival_replies),
    )


def local_cases():
    for question, references, *replies in rows("local-answers"):
        for reply in replies:
            yield (case := local_case("qa", [question], [reply], items(references)))
            yield replace(case, rubric=replace(case.rubric, local_check="exact_answer"))
    for rubrics, context, question, references, *replies in rows("local-grades"):
        for rubric, reply in product(rubrics.split(), replies):
            yield local_case(rubric, [question], [reply], items(references), context)
    for questions, references, *sides in (map(items, row) for row in rows("local-dialogues")):
        for rubric, side in product(("multi", "sa", "criteria"), sides):
            yield local_case(rubric, questions, side, references)
        for side, rival in product(sides, sides):
            yield local_case("battle", questions, side, references, rival_replies=rival)


def test_local_judge():
    judge = LocalJudge(StandInTextModels(), DEFAULT_MODEL)

    async def outcome(case):
        try:
            verdict = await judge.judge(case)
        except (Skipped, Unscored):
            return None
        return verdict.score, verdict.criteria, verdict.estimate, verdict.unparsed

    async def outcomes():
        return [await outcome(case) for case in local_cases()]

    signature = asyncio.run(judge.signature(next(local_cases()).rubric))
    assert_unchanged(signature["judge"].partition("+")[0], asyncio.run(outcomes()))


@pytest.mark.parametrize("literal", [False, True])
@pytest.mark.parametrize("mode", ["wer", "ge"])
def test_uro_bench_formulas(mode, literal):
    async def emotions(_):
        return {"happy": 0.625, "sad": 0.375}

    async def outcome(reference, transcript, language, emotion):
        sample = Sample("", Dataset("", mode, language), (Turn((), "", (reference, "yes")),), {"emotion": emotion})
        response = Response(sample, (Utterance(audio="reply.wav", transcript=transcript),), True)
        return round((await uro.score(response, SimpleNamespace(emotions=emotions, literal=literal))).value, 6)

    # The normaliser has a version of its own, so these texts need none of its rules.
    texts = [
        "the cat sat down",
        "the dog sat down",
        "the dog lay down",
        "the cat",
        "well the cat sat down",
        "天气很好",
        "天气差",
    ]
    if not literal:
        texts += ["天器很好", "天齐很好"]
    outputs = [asyncio.run(outcome(*case)) for case in product(texts, texts, ("en", "zh"), ("happy", "难过"))]
    assert_unchanged((uro.LITERAL_VERSIONS if literal else uro.VERSIONS)[mode], outputs)


def test_delivery():
    hiss = np.frombuffer(hashlib.shake_128(b"hiss").digest(2 * RATE), "<i2").astype(np.float32) / 2**19
    clips = [
        tones(pause(1)),
        tones((1, 200, 0.002)),
        tones((0.06, 200, 0.3)),
        tones(pause(0.4), (1, 110, 0.3), pause(0.26), (0.8, 160, 0.2), pause(0.34), (0.6, 240, 0.1), pause(1)),
        tones((1, 65, 0.8), (0.5, 300, 0.008), (0.5, 300, 0.07), pause(1.2), (1, 550, 0.5)),
        tones((1, 50, 0.3), (1, 700, 0.3)),
        hiss,
        hiss + tones((1, 180, 0.13)),
    ]
    outputs = [
        delivery.describe(audio.Clip(frames[:, None], RATE), transcript)
        for frames in clips
        for transcript in ("It's 3.5 miles, more or less.", "今天 Wi-Fi 很好")
    ]
    assert_unchanged(delivery.VERSION, outputs)


class ScriptedWhisper(CTranslate2Whisper):
    """Whisper's runtime without weights. A tone's pitch decides its language and how decoding goes wrong."""

    END, FIRST_TIMESTAMP = 100_000, 100_010

    def __init__(self, mel_bands):
        self.mel_bands, self.multilingual, self.batch_size, self.workers = mel_bands, True, 8, 1
        self._end, self._first_timestamp = self.END, self.FIRST_TIMESTAMP
        self._model = self._tokenizer = self
        self.calls = []

    def _encode(self, batch):
        return batch

    def _detect(self, encoded, batch):
        return self._languages(encoded)

    def _to_keep(self, encoded, batch):
        return [None] * len(batch)

    def log_probabilities(self, chunk, attempt, texts):
        """Each "x" of a text costs 1."""
        return [[-float(character == "x") for character in text] for text in texts]

    def token_to_id(self, token):
        return None if token == "<|xx|>" else 1

    def decode(self, tokens):
        return "".join(f" {token}語" if token else " ..." for token in tokens)

    @staticmethod
    def pitch(chunk):
        return round(np.abs(np.fft.rfft(chunk.frames, 2 * RATE)).argmax() / 200) * 100

    def detect_language(self, batch):
        odds = {100: ("en", 0.99), 200: ("zh", 0.92), 300: ("es", 0.95), 400: ("zh", 0.88)}
        return [[(f"<|{code}|>", p)] for code, p in (odds.get(self.pitch(chunk), ("en", 0.5)) for chunk in batch)]

    def generate(self, batch, prompts, **options):
        self.calls += [[len(c.frames), c.window_s, prompt, options] for c, prompt in zip(batch, prompts, strict=True)]
        return [self.result(chunk) for chunk in batch]

    def result(self, chunk):
        end_s, pitch = chunk.duration_s, self.pitch(chunk)

        def segment(start_s, stop_s, tokens):
            return [self.FIRST_TIMESTAMP + int(start_s * 50), *tokens, self.FIRST_TIMESTAMP + int(stop_s * 50)]

        def words(per_s):
            return [1 + (number + chunk.window_s) ** 5 % 99_991 for number in range(int(per_s * end_s))]

        tokens = {
            500: segment(0, end_s, [7] * 14 * chunk.window_s),
            600: segment(0, end_s, [7] * 40 if chunk.window_s < 30 else words(4)),
            700: segment(0, end_s - 1, words(4)),
            800: segment(1.5, end_s, words(4)),
            900: segment(0, end_s, words(2.2 if end_s < 10 else 1.7)),
            1000: segment(0, end_s, words(4)) + segment(end_s + 1, end_s + 2, [9]),
            1100: segment(0, end_s, [0] * 5),
            1200: segment(0, end_s, words(4))[:-1],
            1300: [],
            1400: segment(0, end_s, words(4) if chunk.window_s < 30 else [7] * 40),
        }.get(pitch, segment(0, end_s, words(4)))
        score = {1400: -0.75, 1500: -0.75, 1600: -0.65}.get(pitch, -0.2)
        no_speech = {1700: 0.15, 1800: 0.25, 1900: 0.55}.get(pitch, 0.0)
        return SimpleNamespace(sequences_ids=[tokens], scores=[score], no_speech_prob=no_speech)


REHEARD = [
    *(("It is a cat.", f"it is a c{'x' * count}at") for count in (4, 5)),
    *(("Cat.", f"c{'x' * count}at") for count in (6, 7)),
    ("It is a cat.", "It is a big cat."),
    ("Too.", "two"),
    ("孔一级9家", "孔乙己酒家"),
]


def test_whisper_pre_and_post_processing(monkeypatch):
    def speech(hertz, count, gap_s=0.5):
        return [part for n in range(count) for part in ((2.5 + n % 3 / 4, hertz, 0.3), pause(gap_s))]

    clips = [
        [pause(2)],
        [(2, 100, 0.002)],
        [pause(3), (1, 100, 0.3), (1, 100, 0.001), (1, 100, 0.008), pause(4), (1, 100, 0.3), pause(2)],
        *([(seconds, 100, 0.3)] for seconds in (7.9, 8.1, 13.1, 18.1, 23.1)),
        speech(100, 20),
        speech(100, 10, gap_s=0.2),
        *(speech(hertz, count) for hertz in range(500, 2000, 100) for count in (1, 3)),
        speech(900, 6),
    ]
    mixed = [
        [*speech(100, 2), (seconds, hertz, 0.3), pause(0.5), *speech(100, 1)]
        for hertz, seconds in product((200, 300, 400), (0.6, 2, 3.5))
    ]
    asked = [*product(clips, ("en", "zh")), *product(mixed, [None, "en", "zh"]), (speech(100, 1), "xx")]
    frames, requests = [tones(*parts) for parts, _ in asked], [{"language": language} for _, language in asked]
    outputs = []
    for mel_bands, voice_probability in (80, 0.35), (80, 0.25), (128, 0.65):
        detector = SimpleNamespace(get_vad_model=lambda found=voice_probability: lambda _: np.array([found]))
        monkeypatch.setitem(sys.modules, "faster_whisper.vad", detector)
        model = whisper.Whisper("scripted")
        model.backend = ScriptedWhisper(mel_bands)
        results = [None if isinstance(result, Unscored) else result for result in model.measure_clips(frames, requests)]
        # How the chunks are batched cannot change a transcript.
        outputs += [results, sorted(map(json.dumps, model.backend.calls))]
    outputs.append(
        [
            reheard([Piece(heard, None, partial(model.backend.log_probabilities, None, None))], written)
            for heard, written in REHEARD
        ]
    )
    assert_unchanged(whisper.DECODING, outputs)


def test_distill_mos_windows():
    model = mos.build("distill-mos")
    outputs = []
    for seconds in (0.5, 7.68, 8, 11.5, 12, 20.3, 61):
        frames = tones((1, 200, 0), (seconds / 2, 200, 0.2), (1, 200, 0.0001), (seconds / 2, 310, 0.05), (1, 200, 0))
        frames *= np.linspace(1, 2, len(frames), dtype=np.float32)
        frames[RATE + 7] = 0.9
        outputs.append([np.rint(200 * part.reshape(16, -1).std(axis=1)).tolist() for part in model.windows(frames)])
    assert_unchanged(model.identity()["windows"], outputs)


def test_layout_of_a_hosted_judges_prompt():
    rubric = replace(RUBRICS["qa"], text="Judge {conversation} by {references}.")
    assert_unchanged(LAYOUT, prompt_for(Case(rubric, (Exchange("Which?", "That.", ("This.",)),), "en")))


def test_markup():
    written = [
        *("<think>Four?</think> Five.", "Four?</think>Five.", "Five.<think>Or four", "[THINK]Four?[/THINK]Five."),
        *("Five.<|im_end|><|im_start|>user Sure?", "<answer>Five</answer></s>", "3 < 4 and 5 > 4", "Five.<eos>"),
    ]
    assert_unchanged(markup.VERSION, list(map(markup.without_markup, written)))


def test_hearing():
    outputs = []
    for hertz in (200, 7000, 7700, 8500):
        frames = tones((1, hertz, 0.3), rate=24_000)
        for gain in (1, 0, -1):
            heard = audio.Clip(np.stack([frames, gain * frames], axis=1), 24_000).mono(RATE)
            outputs.append([len(heard), round(float(heard[400:-400].std()), 2)])
    assert_unchanged(HEARING, outputs)


def test_joined_recording(tmp_path):
    def saved(seconds, peak, click=0.0):
        frames = tones((seconds, 200, peak), rate=24_000)
        frames[0] = click
        (path := tmp_path / f"{seconds}-{peak}.wav").write_bytes(audio.Clip(frames[:, None], 24_000).wav())
        return path

    def outline(*sides):
        """The format, and the level of each tenth of a second in whole decibels."""
        clip = audio.decode(asyncio.run(conversation.recording(conversation.AUDIO, *sides)))
        blocks = clip.frames[: len(clip.frames) // 2400 * 2400].reshape(-1, 2400)
        decibels = np.rint(20 * np.log10(np.maximum(blocks.std(axis=1), 0.01))).astype(int).tolist()
        return clip.rate, clip.channels, round(clip.duration_s, 2), round(float(clip.frames.max()), 2), decibels

    long = [conversation.Round("", saved(0.3, 0.05), "", saved(0.2 * n, 0.1 * n)) for n in range(1, 7)]
    unanswered = [conversation.Round("", saved(0.5, 0.9), "", None)]
    clicking = [conversation.Round("", saved(0.5, 0.9), "", saved(0.7, 0.02, click=0.5))]
    assert_unchanged(conversation.AUDIO, [outline(long), outline(unanswered), outline(long[:2], clicking)])
