import json

import pytest

from pytest_spokenbench.core.records import ModelInfo
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.models.fingerprint import model_files
from pytest_spokenbench.models.lookup import find_adapter


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def hashed(written, **settings):
        for name, text in ({"adapter.py": ""} | written).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        model = ModelSettings(spec="adapter", **settings)
        return model_files(model, find_adapter(model))

    return hashed


@pytest.mark.parametrize(
    ("code", "settings"),
    [
        ("", {"cwd": "a/b/c"}),
        ("", {"env": {"PYTHONPATH": "a/b/c"}}),
        ("sys.path.insert(0, 'a/b/c')", {}),
        ("ROOT = Path(__file__).resolve().parent / 'a'\nsys.path.insert(0, str(ROOT / 'b' / 'c'))", {}),
        ("sys.path.append(os.path.join(os.path.dirname(os.path.abspath(__file__)), 'a', 'b/c'))", {}),
        ("sys.path += [f'{Path(__file__).parents[0]}/a/b/c']", {}),
        ("sys.path.insert(0, os.environ['CODE'])", {"env": {"CODE": "a/b/c"}}),
    ],
)
def test_own_modules_are_found_and_installed_ones_are_not(files, code, settings):
    written = {
        "adapter.py": f"import json, numpy, pytest_spokenbench\n{code}\ndef load():\n    from net import layers",
        "a/b/c/net/__init__.py": "",
        "a/b/c/net/layers.py": "from .deep import x",
        "a/b/c/net/deep.py": "",
        "a/b/c/net/unused.py": "",
    }
    assert set(files(written, **settings)["imports"]) == {"net/__init__.py", "net/layers.py", "deep.py"}


@pytest.mark.parametrize(
    ("code", "modules"),
    [
        ("importlib.import_module(f'voices.{voice}')", {"voices/__init__.py", "voices/a.py"}),
        ("importlib.import_module('voices.' + config.voice)", {"voices/__init__.py", "voices/a.py", "voices/b.py"}),
        ("__import__(config.module)", {"voices/__init__.py", "voices/a.py", "voices/b.py", "other.py"}),
        ("from voices import *", {"voices/__init__.py"}),
    ],
)
def test_a_computed_import_counts_every_module_that_it_may_name(files, code, modules):
    written = dict.fromkeys(["voices/__init__.py", "voices/a.py", "voices/b.py", "other.py", "test_it.py"], "")
    assert set(files(written | {"adapter.py": code}, options={"voice": "a"})["imports"]) == modules


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("open('p/prompt.txt', encoding='utf-8').read()", "prompt.txt"),
        ("TEXT = (Path(__file__).parent / 'p' / f'{kind}.txt').read_text()\nsocket.write(TEXT)", "prompt.txt"),
        ("self.file = Path(__file__).with_name('p') / 'prompt.txt'\nself.file.open()", "prompt.txt"),
        ("def load(checkpoint='w/a.pt'): torch.load(checkpoint).save_pretrained('o')", "a.pt"),
        ("def load(checkpoint=None): Net.from_pretrained(checkpoint or './w')", "a.pt"),
        ("onnxruntime.InferenceSession('w/a.pt')", "a.pt"),
        ("importlib.util.spec_from_file_location('net', 'p/net.py')", "net.py"),
        ("import helper", "prompt.txt"),
    ],
)
def test_a_file_that_the_code_reads_is_found(files, code, name):
    written = dict.fromkeys(["p/prompt.txt", "p/net.py", "w/a.pt"], "") | {"helper.py": "open('p/prompt.txt')"}
    found = files(written | {"adapter.py": code}, options={"kind": "prompt"})
    assert [each for origin in found.keys() - {"imports"} for each in found[origin]] == [name]


def test_what_the_code_writes_and_its_keys_are_left_out(files):
    names = ["count.txt", "state.json", "reply.wav", ".env", "api_key.txt", "s/id.txt", "data/rows.csv"]
    code = f"""
for name in {names[:-1]}: open(name).read()
load_rows('data'), open({__file__!r})
open('count.txt', mode='a')
Path('state.json').write_text('')
"""
    assert files(dict.fromkeys(names, "") | {"adapter.py": code}, options={"key_file": "s/id.txt"}) == {}


def test_outputs_keys_and_the_whole_project_are_left_out(files):
    token = "a1B2c3D4e5F6g7H8i9J0"
    written = dict.fromkeys(["top.pt", "o/x.txt", "w/a.pt", "w/train.log", f"w/{token}.txt", f"{token}.pt"], "1")
    options = {"root": ".", "log_dir": "o", "key_file": "o/x.txt", "config": '{"lora": "w", "cache": "o"}', "x": ""}
    found = files(written, options=options, env={"HF_HOME": "o", "TMPDIR": "o", "WEIGHTS": f"{token}.pt"})
    assert {origin: len(names) for origin, names in found.items()} == {
        "--model-option=root": 2,
        "--model-option=config": 2,
        "--model-env=WEIGHTS": 1,
    }
    assert token not in json.dumps(found)


def test_a_file_that_one_side_lacks_counts_only_among_weights():
    def differing(one, other):
        return ModelInfo("m", files={"o": one}).differing_file(ModelInfo("m", files={"o": other}))

    assert differing({"a.py": "1"}, {"a.py": "1", "b.py": "2"}) == ""
    assert differing({"a.pt": "1"}, {"a.pt": "1", "b.pt": "2"}) == "b.pt (from o)"
