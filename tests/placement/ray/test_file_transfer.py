from pathlib import Path

from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.placement.ray import file_transfer


def test_files_of_one_name_stay_apart(tmp_path):
    file_transfer.write_files({"a/1.wav": b"first", "b/1.wav": b"second"}, tmp_path)
    batch = [{"audio": f"{tmp_path}/a/1.wav"}, {"text": "x"}, {"audio": f"{tmp_path}/b/1.wav"}]
    request = {"op": "measure", "batch": batch}
    file_transfer.unpack(request, file_transfer.pack(request), tmp_path / "node")
    first, text, second = request["batch"]
    assert [Path(each["audio"]).read_bytes() for each in (first, second)] == [b"first", b"second"]
    assert (Path(first["audio"]).parent, text) == (tmp_path / "node", {"text": "x"})


def test_an_adapter_travels_with_its_neighbours_but_without_data_or_hidden_files(tmp_path):
    sent = dict.fromkeys(["mine/__init__.py", "mine/voice.json", "util.py", "lib/__init__.py", "lib/deep/x.py"], b"1")
    stays = dict.fromkeys([".env", "mine/.env", "notes.txt", "lib/table.csv", "venv/lib/x.py"], b"2")
    file_transfer.write_files(sent | stays | {"mine/weights.bin": bytes(2 << 20)}, tmp_path)
    assert file_transfer.adapter_code(Adapter("mine", folder=str(tmp_path), source=str(tmp_path / "mine"))) == sent
    assert file_transfer.already_there(sent, tmp_path)
    assert not file_transfer.already_there(sent | {"util.py": b"edited"}, tmp_path)
