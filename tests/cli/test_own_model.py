import shutil
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def test_a_class_from_outside_goes_through_every_command(ivcds, tiny_training, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)
    job = ["train", "--config-dir", ".", "model=gated", *tiny_training, "data.limit=12"]
    assert ivcds(*job, "+model.penalti=1") == 1
    assert "model.penalti: unknown key" in capsys.readouterr().err
    assert ivcds(*job, "model.penalty=0,100", "hydra.sweep.dir=runs", "-m") == 0
    gates = (load_file(f"runs/{run}/model/model.safetensors")["transformer.ln_f.1.weight"] for run in "01")
    free, held = ((gate - torch.eye(len(gate))).norm() for gate in gates)
    assert 0 < 2 * held < free
    assert ivcds("evaluate", "run=runs/0", "logger=none", "hydra.run.dir=again") == 0
    assert Path("again/predictions.jsonl").read_text() == Path("runs/0/predictions.jsonl").read_text()
    assert ivcds("simulate", "run=runs/0", "data=sample", "dialogues=2", "logger=none") == 0
    assert ivcds("report", "runs=runs", "logger=none", "hydra.run.dir=report") == 0
    assert "gated, model.penalty=100" in Path("report/tables.md").read_text()
    Path("runs/0/gated.py").touch()
    assert ivcds("evaluate", "run=runs/0", "logger=none") == 1
    assert "holds Python files" in capsys.readouterr().err
