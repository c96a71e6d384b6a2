import json
import os
import subprocess
import sys
from itertools import count

import pytest

from ivcds.data.jsonl import read_jsonl
from ivcds.simulation.assistants.rules import RulesAssistant
from ivcds.simulation.log import read_log

MARKER = "planted-marker-7291"
HOSTILE = "<script>alert(1)</script> =cmd() [eoau] \x1b[2J"


@pytest.fixture
def ivcds(driver_run, tmp_path):
    def run(command, *overrides, typed=None, **environment):
        settings = [f"run={driver_run}", "data=sample", "logger=none", *overrides]
        return subprocess.run(
            [sys.executable, "-m", "ivcds", command, *settings],
            cwd=tmp_path,
            env=os.environ | {"WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"} | environment,
            input=typed,
            capture_output=True,
            text=True,
        )

    return run


def test_a_run_then_a_baseline_then_a_replay(ivcds, tmp_path):
    (tmp_path / "places.csv").write_text("Name,Kind,Address\nCrumb,bakery,1 Elm St\nSudsy,laundry,22 Oak Rd\n")
    own = ["knowledge_base=places.csv", "columns={poi:Name,poi_type:Kind}", "dialogues=40", "split=validation"]
    assert ivcds("simulate", *own, "hydra.run.dir=first", "min_success=95").returncode == 0
    dialogues = read_jsonl(tmp_path / "first/dialogues.jsonl")
    assert {dialogue.split for dialogue in dialogues} == {"validation"}
    assert json.loads((tmp_path / "first/metrics.json").read_text())["dialogues"] == len(dialogues) == 40

    logged = read_log(tmp_path / "first")
    assert logged == dialogues and len({id(each.scenario.knowledge_base) for each in logged}) == 1

    worse = ivcds("simulate", *own, "baseline=first", "assistant.faults=1", "assistant.fault_in=place")
    assert worse.returncode == 3 and "worse than the baseline" in worse.stderr and "place (" in worse.stderr
    other = ivcds("simulate", "baseline=first")
    assert other.returncode == 1 and "other scenarios" in other.stderr

    assert ivcds("simulate", *own, f"only={dialogues[9].id}", "hydra.run.dir=one").returncode == 0
    assert [each.turns for each in read_jsonl(tmp_path / "one/dialogues.jsonl")] == [dialogues[9].turns]


def test_a_server_that_stops_answering_loses_nothing_and_the_run_resumes(ivcds, serve, tmp_path):
    requests, died = count(), []

    def dying(request):
        if next(requests) == 200:
            request.server.shutdown()
            request.server.socket.close()
            died.append(True)
        return {"text": RulesAssistant().answer(request.json).text}

    settings = ["assistant=http", "assistant.retries=0", "assistant.concurrency=1", "dialogues=140"]
    stopped = ivcds("simulate", *settings, f"assistant.url={serve(dying)}", "hydra.run.dir=run")
    log = tmp_path / "run/dialogues.jsonl"
    before = read_jsonl(log)
    assert stopped.returncode == 1 and died and 0 < len(before) < 140
    assert "is unreachable" in (tmp_path / "run/report.html").read_text()

    log.write_text(log.read_text() + '{"id": "cut sh')
    url = serve(lambda request: {"text": RulesAssistant().answer(request.json).text})
    assert ivcds("simulate", *settings, f"assistant.url={url}", "resume=run").returncode == 0
    after = read_jsonl(log)
    assert len(after) == 140 and after[: len(before)] == before


def test_text_stays_text_and_secrets_reach_no_file(ivcds, serve, tmp_path):
    def respond(request):
        leak = f"{request.path} {request.headers['X-Key']}"
        return (400, leak.encode(), {}) if len(request.json["messages"]) > 2 else {"text": f"{HOSTILE} {leak}"}

    url = serve(respond).replace("//", f"//me:{MARKER}-password@") + f"?key={MARKER}-query"
    settings = [f"assistant.url='{url}'", "assistant.headers_env={X-Key:CAR_KEY}", "dialogues=4", "hydra.run.dir=run"]
    done = ivcds("simulate", "assistant=http", "logger=wandb", *settings, CAR_KEY=f"{MARKER}-key")
    assert done.returncode == 0 and MARKER not in done.stdout + done.stderr
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert any(path.suffix == ".wandb" for path in files)
    assert [path for path in files if MARKER.encode() in path.read_bytes()] == []
    assert [path.name for path in files if b"alert(1)" in path.read_bytes() and "wandb" in str(path.parent)] == []
    page = (tmp_path / "run/report.html").read_text()
    assert "<script>" not in page and "&lt;script&gt;alert(1)" in page and "HTTP 400" in page
    assert read_jsonl(tmp_path / "run/dialogues.jsonl")[0].turns[1].assistant.text.startswith(HOSTILE)


def test_a_person_plays_the_assistant(ivcds, tmp_path):
    goal = {"constraints": {"poi_type": "bakery"}, "requests": ["address"]}
    rows = [{"poi": "Crumb", "poi_type": "bakery", "address": "1 Elm St"}]
    (tmp_path / "goals.jsonl").write_text(json.dumps({"goal": goal, "knowledge_base": rows}))
    chat = ivcds("chat", "scenarios=goals.jsonl", typed="Pardon?\nCrumb, at 1 Elm Street.\n")
    assert chat.stdout.count("Driver:") == 3 and "Judge: served" in chat.stdout
