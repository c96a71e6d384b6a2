import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock

import pytest
from hydra import compose, initialize_config_dir
from hypothesis import settings

from ivcds.__main__ import main
from ivcds.data.sample import sample_dialogues
from ivcds.models.interface import Hardware
from ivcds.models.lexicon import LexiconModel
from ivcds.prompts import Ablation, PromptFormat, PromptStyle, examples
from ivcds.runtime.command import CONF

os.environ.update(WANDB_MODE="offline", WANDB_ERROR_REPORTING="false")
# httpcore2 overflows on a timeout of weeks, whenever a request to the hub has to open a new connection.
os.environ["HF_HUB_ETAG_TIMEOUT"] = str(min(int(os.environ.get("HF_HUB_ETAG_TIMEOUT", "10")), 86_400))
SHARED = Path(__file__).resolve().parents[2] / "shared"
if (SHARED / "data").is_dir():
    os.environ.setdefault("IVCDS_DATA_DIR", str(SHARED / "data"))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("fuzz", deadline=None, database=None, max_examples=2000)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    folder = Path(os.environ.get("IVCDS_DATA_DIR", "")).resolve()
    if not (folder / "ivcds" / "test_data_with_dp.json").exists():
        pytest.skip("needs the corpora in $IVCDS_DATA_DIR")
    return folder


@pytest.fixture(scope="session")
def ivcds():
    """Runs a command in this process, which spares each test the start of torch. Returns its exit status."""

    def run(*arguments):
        with mock.patch.object(sys, "argv", ["ivcds", *map(str, arguments)]):
            try:
                main()
            except SystemExit as exit_:
                return exit_.code or 0
        return 0

    return run


@pytest.fixture(scope="session")
def ivcds_process():
    def run(*arguments, cwd=None, **environment):
        command = [sys.executable, "-m", "ivcds", *map(str, arguments)]
        return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)

    return run


@pytest.fixture(scope="session")
def train_config():
    from ivcds.cli.train import Config
    from ivcds.runtime.settings import parse

    def build(*overrides):
        with initialize_config_dir(str(CONF)):
            return parse(compose("train", ["data=sample", *overrides]), Config)

    return build


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory):
    """GPT-2's real classes and tokenizer, with small random weights."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("tiny-gpt2")
    torch.manual_seed(0)
    config = transformers.GPT2Config(n_embd=64, n_layer=2, n_head=2, n_positions=320, initializer_range=0.1)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained("openai-community/gpt2").save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_training(tiny_checkpoint):
    """Overrides that train the tiny model for a moment."""
    return [
        "data=sample",
        "data.limit=6",
        f"model.checkpoint={tiny_checkpoint}",
        "recipe.epochs=2",
        "recipe.batch_size=2",
        "decoding.samples=4",
        "decoding.max_new_tokens=12",
        "evaluations=[]",
        "logger=none",
    ]


@pytest.fixture(scope="session")
def dialogues():
    return [dialogue for dialogue in sample_dialogues(60, 0) if dialogue.split == "train"]


@pytest.fixture(scope="session")
def lexicon(dialogues):
    return LexiconModel.fit([example for dialogue in dialogues for example in examples(dialogue, Ablation())])


@pytest.fixture(scope="session")
def tiny_model(tiny_checkpoint, dialogues, lexicon):
    """Builds the tiny model, in fp32 unless told otherwise."""
    from ivcds.models.causal import CausalModel
    from ivcds.models.hardware import Compute

    def build(start_markers=False, **hardware):
        prompt_format = PromptFormat.learn(PromptStyle(start_markers=start_markers, spoken_labels=True), dialogues)
        compute = Compute.choose(Hardware(**{"accelerator": "cpu", "precision": "fp32"} | hardware))
        return CausalModel.pretrained(str(tiny_checkpoint), prompt_format, dialogues, lexicon, compute)

    return build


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
