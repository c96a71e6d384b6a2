import json
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice

import pytest

from ivcds import Driver
from ivcds.data.sample import sample_dialogues
from ivcds.simulation.loop import converse, trials_of
from ivcds.simulation.scenarios import from_dialogues


@pytest.fixture(scope="package")
def driver_run(tmp_path_factory):
    """A lexicon model, trained on the synthetic sample."""
    folder = tmp_path_factory.mktemp("driver")
    overrides = ["experiment=driver", "model=lexicon", "data=sample", "logger=none", "test=false"]
    command = [sys.executable, "-m", "ivcds", "train", *overrides, f"hydra.run.dir={folder}"]
    subprocess.run(command, check=True, capture_output=True, cwd=folder)
    return folder


@pytest.fixture(scope="package")
def driver(driver_run):
    return Driver.load(driver_run)


@pytest.fixture(scope="package")
def simulate(driver):
    """Runs an assistant on scenarios that the driver was not trained on."""
    cases = list(islice(from_dialogues(sample_dialogues(90, seed=7), "test", seed=0, impossible_share=0.1), 200))

    def run(assistant, count=100, trials=1, into=None):
        dialogues = [] if into is None else into
        converse(driver, assistant, trials_of(cases[:count], trials, seed=0), dialogues.append)
        return sorted(dialogues, key=lambda dialogue: dialogue.id)

    return run


@pytest.fixture
def serve():
    """Starts a server on loopback. Its function takes a request, and gives a body, or a status, body and headers."""
    servers = []

    def start(respond):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.json = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                answer = respond(self)
                status, body, headers = answer if isinstance(answer, tuple) else (200, answer, {})
                content = body if isinstance(body, bytes) else json.dumps(body).encode()
                with suppress(OSError):  # the client may have hung up
                    self.send_response(status)
                    for header in {"Content-Length": len(content), **headers}.items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(content)

            def log_message(self, *arguments):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        servers[-1].socket.listen(128)
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}/chat"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
