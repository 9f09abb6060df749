import threading
from dataclasses import replace
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from crowdlens.core.errors import InputError
from crowdlens.core.io import datasets
from tests.core.io.tables import samples

CONTENT = samples.create_csv_file(samples.create_wide_show()).content


class DatasetHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.content)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """A loopback server in place of the real host, and an empty cache."""
    with HTTPServer(("127.0.0.1", 0), DatasetHandler) as server:
        server.requests, server.status, server.content = [], 200, CONTENT
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        synthetic = replace(datasets.DATASETS["dwts"], sha256=sha256(CONTENT).hexdigest())
        monkeypatch.setitem(datasets.DATASETS, "dwts", synthetic)
        monkeypatch.setattr(datasets, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / name)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        yield server
        server.shutdown()
        thread.join()


def stop_server(server):
    server.shutdown()
    server.server_close()


def test_a_name_works_as_a_file_and_is_downloaded_once(cli, server):
    for _ in range(2):
        assert len(cli("votes", "check", "dwts", "--format", "csv").frame) == 18
    dwts = datasets.DATASETS["dwts"]
    assert server.requests == [f"/{dwts.repository}/{dwts.commit}/{dwts.file}"]


def test_local_file_takes_precedence_over_a_dataset_name(cli, server, tmp_path):
    samples.create_wide_show(seasons=1).to_csv(tmp_path / "dwts", index=False)
    assert len(cli("votes", "check", "dwts", "--format", "csv").frame) == 9
    assert not server.requests


def test_the_command_lists_without_downloading_and_then_downloads(cli, server):
    assert list(cli("data", "--list", "--format", "csv").frame["cached"]) == [False, False]
    assert not server.requests
    assert list(cli("data", "dwts", "--format", "csv").frame["cached"]) == [True]
    assert "Did you mean dwts?" in cli("data", "dwt").stderr


@pytest.mark.parametrize(
    ("status", "content", "cause"), [(200, b"other", "wrong checksum"), (404, b"", "answered 404")]
)
def test_failed_download_is_not_cached(server, status, content, cause):
    server.status, server.content = status, content
    with pytest.raises(InputError, match=cause):
        datasets.fetch_dataset("dwts")
    assert not list(datasets.DATASETS["dwts"].path.parent.iterdir())


def test_corrupt_cache_file_is_downloaded_again():
    datasets.fetch_dataset("dwts").write_bytes(b"cut short")
    assert datasets.fetch_dataset("dwts").read_bytes() == CONTENT


def test_offline_error_gives_the_url_and_cache_path(cli, server):
    stop_server(server)
    finished = cli("data")
    assert finished.status == 2
    for dataset in datasets.DATASETS.values():
        assert f"Get {dataset.url} another way, and save it as {dataset.path}" in finished.stderr
    datasets.DATASETS["dwts"].path.write_bytes(CONTENT)
    assert cli("votes", "check", "dwts").status == 0


def test_the_checksums_are_those_of_the_real_files(real_data, monkeypatch):
    monkeypatch.undo()
    for dataset in datasets.DATASETS.values():
        [file] = real_data.glob(f"*/{dataset.file}")
        assert sha256(file.read_bytes()).hexdigest() == dataset.sha256
