"""Keys reach nothing that a run stores or shows, and runs that an earlier release stored still join new ones."""

import json
import re

RUN = ("--model=counter", "--data=data")
KEYS = ["sk-" + "madeup" * 4, *(f"made0up{number:02}value" for number in range(1, 11)), "hunter2"]
OPTIONS = {
    "api_key": KEYS[0],
    "extra_body": json.dumps({"api_key": KEYS[1], "top_p": 0.9}),
    "headers": f"X-Tenant: {KEYS[2]}",
    "speech_key": KEYS[3],
    "bearer": KEYS[4],
    "base_url": f"http://127.0.0.1:1/v1?code={KEYS[5]}",
    "unheard_of": KEYS[6],
    "pwd": KEYS[11],
    "temperature": "0.7",
    "system": "Answer in one short sentence.",
}
ENV = {"GITHUB_PAT": KEYS[7], "UNHEARD_OF": KEYS[8], "DEBUG": "1", "FAST": "true"}
CHECKPOINT = f"http://me:{KEYS[9]}@127.0.0.1:1/weights?t={KEYS[10]}"
ECHO = "global GIVEN; GIVEN = f\"{checkpoint} {options} {os.environ['GITHUB_PAT']} {os.environ['UNHEARD_OF']}\""


def given(options=OPTIONS, env=ENV):
    flags = [f"--model-option={name}={value}" for name, value in options.items()]
    return [*RUN, f"--checkpoint={CHECKPOINT}", *flags, *(f"--model-env={name}={value}" for name, value in env.items())]


def leaks(*places, output=""):
    """Each key with each file under these paths that has it."""
    files = [file for place in places for file in (place, *place.rglob("*")) if file.is_file()]
    assert len(files) >= len(places)
    texts = {str(file): file.read_bytes() for file in files} | {"the output": output.encode()}
    return [(key, name) for name, text in texts.items() for key in KEYS if key.encode() in text]


def test_keys_reach_no_file_and_no_output_and_settings_stay_readable(project):
    project.counting_dataset(2)
    project.counting_model(
        "print(GIVEN)\nassert row == 1, GIVEN\nreturn Reply(text=f'It is true: 1. {GIVEN} The answer is 1.')", load=ECHO
    )
    result = project.run(*given(), "-n2", "-rA", "--junitxml=out/junit.xml", "--html=out/pytest.html").ok(1)
    output = result.output + project.spokenbench("report", result.folder, "--out=out/report").ok().output
    output += project.spokenbench("baseline", result.folder, "--out=out/baseline.json", "--allow-lost=1").ok().output

    assert leaks(result.folder, project.path / "out", project.cache, output=output) == []
    assert result.records["uro/MLC/1"]["transcript"].startswith("It is true: 1. http://me:[redacted]@")
    model = result.manifest["model"]
    assert (model["options"]["temperature"], model["options"]["system"][:6]) == ("0.7", "[hash:")
    assert json.loads(model["options"]["extra_body"]) == {"api_key": "[redacted]", "top_p": 0.9}
    assert model["env"].pop("GITHUB_PAT") == "[redacted]"
    assert all(re.fullmatch(r"\[hash:\w{5}\]", value) for value in model["env"].values())


def test_a_key_in_the_address_of_a_model_reaches_no_message(project):
    for spec in ("unknown:m", "openai:m"):
        url = f"http://127.0.0.1:1/{KEYS[2]}/v1"
        dummy = {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": "http://127.0.0.1:1/v1"}
        result = project.pytest("bench", f"--model={spec}@{url}?code={KEYS[1]}", "--model-option=x=1", env=dummy).ok(4)
        assert "127.0.0.1:1/[redacted]/v1?code=[redacted]" in result.output
        assert leaks(output=result.output) == []


def store_as_the_first_release_did(folder):
    """That release knew `api_key` and a URL's login, and left every other value and every reply as it was."""
    manifest = json.loads((folder / "run.json").read_text())
    checkpoint = CHECKPOINT.replace(f"me:{KEYS[9]}", "[redacted]")
    manifest["model"] |= {"options": OPTIONS | {"api_key": "[redacted]"}, "env": ENV, "checkpoint": checkpoint}
    (folder / "run.json").write_text(json.dumps(manifest | {"version": "0.1.0"}))
    for journal in (folder / "samples.jsonl", folder / "replies.jsonl"):
        journal.write_text(journal.read_text().replace("It is", f"{' '.join(KEYS[:9])} {KEYS[11]} It is"))


def test_an_old_run_merges_reports_and_resumes_without_passing_its_keys_on(project):
    project.counting_dataset(10)
    project.counting_model()
    old = project.run(*given(), "--shard=1/2", out="old").ok().folder
    store_as_the_first_release_did(old)
    rotated = given(OPTIONS | {"api_key": "rotated-0", "pwd": "rotated-1"}, ENV | {"GITHUB_PAT": "rotated-2"})
    project.run(*rotated, "--shard=2/2", out="new").ok()

    output = project.spokenbench("merge", "old", "new", "--out=out/whole").ok().output
    output += project.spokenbench("report", "old", "--out=out/report").ok().output
    output += project.spokenbench("baseline", "out/whole", "--out=out/baseline.json").ok().output
    refusal = project.run(*given(OPTIONS | {"unheard_of": KEYS[1]}), "--shard=1/2", "--resume", out="old").ok(4).output
    assert "its options changed" in refusal
    assert leaks(project.path / "out", output=output + refusal) == []
    assert len({key for key, _ in leaks(old)}) == 11

    calls = project.calls
    assert set(
        project.run(*given(OPTIONS | {"pwd": "rotated-1"}), "--shard=1/2", "--resume", out="old").ok().scores.values()
    ) == {100}
    assert project.calls == calls
    assert leaks(old) == []

    changed = json.loads((old / "run.json").read_text())
    changed["model"]["env"]["DEBUG"] = "0"
    (old / "run.json").write_text(json.dumps(changed))
    assert "evaluated different models" in project.spokenbench("merge", "old", "new", "--out=mixed").ok(2).output


def test_only_what_the_adapter_declares_plain_stays_readable_and_resuming_keeps_it_so(project):
    project.counting_dataset(1)
    source = """
        class Mine:
            text_only, plain_options = True, ["voice"]

            def respond(self, conversation):
                return "It is 1."

        def load(voice, unheard_of):
            return Mine()
    """
    project.write("mine.py", source)
    options = (
        "--model=mine",
        "--data=data",
        "--model-option=voice=en_US-ljspeech-medium",
        "--model-option=unheard_of=cat",
    )
    for more in ((), ("--resume",)):
        manifest = project.run(*options, *more, out="run").ok().manifest
        assert manifest["model"]["options"]["voice"] == "en_US-ljspeech-medium"
        assert options[2] in manifest["command"]
        assert not re.search(r"\bcat\b", json.dumps(manifest))


def test_a_plain_word_or_a_short_key_that_the_model_prints_or_raises_is_not_stored(project):
    project.counting_dataset(2)
    given = "global GIVEN; GIVEN = ' / '.join(options.values())"
    project.counting_model("print('using', GIVEN)\nassert row == 1, GIVEN", load=given)
    options = [f"--model-option={each}" for each in ("login=swordfish", "api_key=qz7", "pin=9173", "device=cpu")]
    result = project.run(*RUN, *options, "-rA").ok(1)
    assert "using [redacted] / [redacted] / [redacted] / cpu" in result.records["uro/MLC/1"]["log"]
    stored = "".join(file.read_text() for file in result.folder.glob("*.json*"))
    assert not re.search(r"\b(?:swordfish|qz7|9173)\b(?<!\.9173)", stored + result.output)
