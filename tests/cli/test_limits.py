import json
import resource
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

MB = 1024**2
TURN = {"assistant": {"text": "Yes?"}, "driver": {"text": "No."}}


def of_size(megabytes):
    def write(path):
        with path.open("wb") as file:
            file.truncate(megabytes * MB + 1)

    return write


def holding(text):
    return lambda path: path.write_text(text())


def bomb(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("dialogues.json", "w") as member,
    ):
        for _ in range(1025):
            member.write(bytes(MB))


JSONL, CSV, CONVLAB = (f"prepare data={name} data.path=" for name in ("jsonl", "csv", "convlab"))
LIMITS = {
    "file.jsonl": (JSONL, of_size(1024), "limit of 1024 MB"),
    "line.jsonl": (JSONL, of_size(1000), "limit of 8 MB"),
    "nesting.jsonl": (JSONL, holding(lambda: '{"id":' + "[" * MB), "recursion limit"),
    "turns.jsonl": (JSONL, holding(lambda: json.dumps({"id": 1, "turns": [TURN] * 501})), "at most 500"),
    "bomb.zip": (CONVLAB, bomb, "unpacks to more than the limit"),
    "file.csv": (CSV, of_size(200), "limit of 200 MB"),
    "cell.csv": (CSV, holding(lambda: "id,speaker,text\n1,user," + "a" * 100 * MB), "field limit"),
    "turns.csv": (CSV, holding(lambda: "id,speaker,text\n" + "1,user,a\n1,system,b\n" * 501), "at most 500"),
    "predictions.jsonl": ("score predictions=", of_size(1024), "limit of 1024 MB"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_input_past_a_limit_is_refused_in_2_gb(name):
    command, write, cause = LIMITS[name]
    write(Path(name))
    done = subprocess.run(
        [sys.executable, "-m", "ivcds", *(command + name).split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2048 * MB, 2048 * MB)),
        capture_output=True,
        text=True,
    )
    Path(name).unlink()
    message = " ".join(done.stderr.split())
    assert done.returncode == 1 and message.startswith(f"error: {name}") and cause in message
