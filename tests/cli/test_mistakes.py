import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from ivcds.__main__ import COMMANDS

LINE = json.dumps({"id": "a", "split": "train", "turns": [{"driver": {"text": "Hi", "actions": []}}]})
FILES = {
    "no_turns.jsonl": LINE + '\n{"id": "b", "split": "test"}',
    "cut.jsonl": LINE[:40],
    "twice.jsonl": f"{LINE}\n{LINE}",
    "train_only.jsonl": LINE,
    "future/run.json": '{"format_version": 99}',
}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("trian", "unknown command 'trian'"),
        ("train model=gpt9", "Could not find 'model/gpt9'"),
        ("train recipe.epoch=3", "recipe.epoch"),
        ("train +recipe.epoch=3", "recipe.epoch: unknown key"),
        ("train recipe.epochs=many", "recipe.epochs: Input should be a valid integer"),
        ("train decoding.wording=beam", "decoding.wording"),
        ("train data=jsonl", "data.path= is required"),
        ("train data=sample +data.size=3", "data.size: unknown key"),
        ("train data=sample model.checkpoint=./future logger=none", "could not load the model './future'"),
        ("train data=jsonl data.path=absent.jsonl", "absent.jsonl: no such file"),
        ("train data=jsonl data.path=no_turns.jsonl", "no_turns.jsonl, line 2: turns: missing"),
        ("train data=jsonl data.path=cut.jsonl", "cut.jsonl, line 1: Invalid JSON"),
        ("train data=jsonl data.path=twice.jsonl", "line 2: the id 'a' is used by an earlier line"),
        ("train data=jsonl data.path=train_only.jsonl", "no dialogues in the test split"),
        ("evaluate", "run= is required"),
        ("evaluate run=absent", "absent: no such run folder"),
        ("evaluate run=future", "format version 99 is newer"),
        ("score predictions=future", "holds no predictions"),
        ("prepare data=sample hydra.run.dir=future", "already holds a run"),
        pytest.param(
            "train hardware=gpu",
            "no CUDA GPU",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU"),
        ),
    ],
)
def test_a_mistake_gets_a_short_message(ivcds, arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("future").mkdir()
    for name, content in FILES.items():
        Path(name).write_text(content)
    assert ivcds(*arguments.split()) == 1
    message = capsys.readouterr().err
    assert cause in message
    assert "Traceback" not in message
    assert len(message) < 500


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(ivcds, command, capsys):
    assert ivcds(command, "--help") == 0
    assert f"  ivcds {command} " in capsys.readouterr().out


def test_scoring_needs_no_torch(tmp_path):
    record = {"id": "a", "turn": 0, "task": "nlg", "prediction": "Hi", "reference": "Hi"}
    (tmp_path / "p.jsonl").write_text(json.dumps(record))
    script = "import sys; from ivcds.__main__ import main; main(); sys.exit('torch' in sys.modules)"
    subprocess.run(
        [sys.executable, "-c", script, "score", "predictions=p.jsonl", "logger=none"], cwd=tmp_path, check=True
    )
