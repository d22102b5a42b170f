import pytest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files import hub as downloads
from tests.support.hub_server import hub  # noqa: F401


@pytest.fixture
def download(hub, tmp_path, monkeypatch):  # noqa: F811
    from huggingface_hub import constants

    url = hub.env["HF_ENDPOINT"]
    monkeypatch.setenv("HF_TOKEN", "dummy")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
    monkeypatch.setattr(downloads, "_RETRY_WAITS_S", (0, 0))
    (hub.folder / "a.txt").write_text("whole")

    def with_errors(*statuses):
        hub.errors = list(statuses)
        return downloads.download_files("org/data", ["a.txt"], tmp_path / "out")

    return with_errors


def test_a_download_survives_a_servers_errors(download):
    assert [path.read_text() for path in download(500, None, 503, 502)] == ["whole"]


@pytest.mark.parametrize("statuses", [(503, 503, 503), (403,)])
def test_a_refusal_or_an_error_that_lasts_ends_it(download, statuses):
    with pytest.raises(InputError, match="cannot be downloaded"):
        download(None, *statuses)
