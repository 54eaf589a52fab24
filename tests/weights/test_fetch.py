import bz2
import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from adsee_engine.errors import ModelUnavailableError
from adsee_engine.weights import fetch
from adsee_engine.weights.catalogue import DlibModels, PretrainedModel

CONTENT = b"some weights"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A model whose maker is a server on loopback, and the folder that it serves."""
    monkeypatch.setattr(fetch, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.delenv("ADSEE_MODELS", raising=False)
    (site := tmp_path / "site").mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        source = DlibModels(f"http://127.0.0.1:{server.server_port}")
        files = {"tiny.dat": hashlib.sha256(CONTENT).hexdigest()}
        yield PretrainedModel("tiny", "test", source, files, "CC0", commercial=True), site
        server.shutdown()


def test_a_model_is_downloaded_once(served):
    model, site = served
    (site / "tiny.dat.bz2").write_bytes(bz2.compress(CONTENT))
    folder = fetch.model_folder(model)
    (site / "tiny.dat.bz2").unlink()
    assert fetch.model_folder(model) == folder
    assert (folder / "tiny.dat").read_bytes() == CONTENT


@pytest.mark.parametrize("data", [bz2.compress(b"other"), bz2.compress(CONTENT)[:-9]])
def test_a_wrong_or_short_download_is_refused_and_not_kept(served, tmp_path, data):
    model, site = served
    (site / "tiny.dat.bz2").write_bytes(data)
    with pytest.raises(ModelUnavailableError):
        fetch.model_folder(model)
    assert not list((tmp_path / "cache").rglob("*.dat"))


def test_a_missing_model_says_what_to_get_from_where_and_where_to_put_it(served):
    with pytest.raises(ModelUnavailableError, match=r"tiny\.dat from http://127.*ADSEE_MODELS"):
        fetch.model_folder(served[0])


def test_the_users_folder_comes_first_and_is_checked_too(served, tmp_path, monkeypatch):
    (own := tmp_path / "own" / "tiny").mkdir(parents=True)
    monkeypatch.setenv("ADSEE_MODELS", str(own.parent))
    (own / "tiny.dat").write_bytes(CONTENT)
    assert fetch.model_folder(served[0]) == own
    (own / "tiny.dat").write_bytes(b"damaged")
    with pytest.raises(ModelUnavailableError, match="SHA-256"):
        fetch.model_folder(served[0])
