import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ivcds.runtime.downloads import RemoteFile, fetch
from ivcds.runtime.errors import UserError

CONTENT = b"dialogues " * 1000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/absent":
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        return self.wfile.write({"/good": CONTENT, "/corrupt": CONTENT.upper(), "/cut": CONTENT[:100]}[self.path])


@pytest.fixture
def remote(tmp_path, monkeypatch):
    monkeypatch.setenv("IVCDS_DATA_DIR", str(tmp_path))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address, digest = f"http://127.0.0.1:{server.server_port}", hashlib.sha256(CONTENT).hexdigest()
        yield lambda path: RemoteFile(name="corpus/train.json", url=f"{address}/{path}", sha256=digest)
        server.shutdown()


def test_a_missing_file_is_downloaded_once(remote, tmp_path):
    assert fetch(remote("good")) == tmp_path / "corpus" / "train.json"
    assert fetch(remote("absent")).read_bytes() == CONTENT


@pytest.mark.parametrize(("path", "cause"), [("absent", "HTTP 404"), ("corrupt", "wrong checksum"), ("cut", "Error")])
def test_a_failed_download_says_what_to_put_where_and_leaves_nothing(remote, tmp_path, path, cause):
    with pytest.raises(UserError, match=f"{cause}.*Put that file at .*train.json"):
        fetch(remote(path))
    assert not [found for found in tmp_path.rglob("*") if found.is_file()]


def test_a_truncated_file_is_named_and_kept(remote):
    path = fetch(remote("good"))
    path.write_bytes(CONTENT[:50])
    with pytest.raises(UserError, match=r"train\.json: cut short"):
        fetch(remote("good"))
    assert path.read_bytes() == CONTENT[:50]
