import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from ivcds.data.jsonl import write_jsonl
from ivcds.data.sample import sample_dialogues
from ivcds.runtime import provenance
from ivcds.training import team

LEXICON = ["model=lexicon", "data=sample", "data.count=40", "evaluations=[]"]


def records(folder="outputs/train"):
    return {path.parent: json.loads(path.read_text()) for path in sorted(Path(folder).rglob("run.json"))}


def wandb_reads(record, *question):
    (folder,) = Path("outputs/wandb").glob(f"offline-run-*-{record['wandb_id']}")
    command = [Path(sys.executable).with_name("wandb"), "leet", *question, folder]
    return subprocess.check_output(command, text=True), folder


def test_a_sweep_leaves_a_folder_and_a_wandb_run_per_job(ivcds_process, tiny_training):
    result = ivcds_process("train", "-m", *tiny_training[:-1], "seed=0,1")
    assert result.returncode == 0, result.stderr
    assert len(records()) == len(list(Path("outputs/wandb").glob("offline-run-*"))) == 2
    for seed, record in enumerate(records().values()):
        text, folder = wandb_reads(record, "summary")
        summary = json.loads(text)
        assert summary["config"]["seed"] == seed
        assert "test/nlg/bleu" in text and "epoch/loss" in text
        assert list(folder.rglob("predictions*.table.json"))


def test_a_failed_job_is_named_and_is_the_only_one_run_again(ivcds, capsys, monkeypatch):
    for name in "ac":
        write_jsonl(Path(f"{name}.jsonl"), sample_dialogues(30, ord(name)))
    sweep = ["train", "-m", "model=lexicon", "data=jsonl", "data.path=a.jsonl,b.jsonl,c.jsonl", "evaluations=[]"]
    assert ivcds(*sweep) == 1
    assert "job 1 (model=lexicon data=jsonl data.path=b.jsonl" in capsys.readouterr().err
    first = records()
    assert [record["status"] for record in first.values()] == ["finished", "failed", "finished"]
    states = [json.loads(wandb_reads(record, "summary")[0])["state"] for record in first.values()]
    assert states == ["finished", "failed", "finished"]

    def run_again():
        before = records()
        assert ivcds(*sweep, "logger=none") == 0
        return [folder for folder in records() if folder not in before]

    write_jsonl(Path("b.jsonl"), sample_dialogues(30, 1))
    (second,) = run_again()
    assert second.name == "1"
    assert ivcds("report", f"runs={second.parent}", "logger=none", "hydra.run.dir=report") == 0
    assert json.loads(Path("report/metrics.json").read_text()) == {"rows": 3}
    for name in "abc":
        write_jsonl(Path(f"{name}.jsonl"), sample_dialogues(31, ord(name)))
    assert len(run_again()) == 3
    shutil.copytree(Path(provenance.__file__).parents[1], "edited/ivcds")
    Path("edited/ivcds/values.py").write_text("")
    monkeypatch.setattr(provenance, "_ROOT", Path("edited"))
    assert len(run_again()) == 3


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_a_launcher_runs_a_sweep(ivcds_process, launcher):
    result = ivcds_process("train", "-m", *LEXICON, "seed=0,1", f"hydra/launcher={launcher}", "logger=none")
    assert result.returncode == 0, result.stderr
    assert [record["status"] for record in records().values()] == ["finished"] * 2
    assert "0 of its 2 jobs failed" in result.stdout


def test_the_slurm_preset_composes(ivcds, capsys):
    assert ivcds("train", "hydra/launcher=slurm", "--cfg", "hydra", "-p", "hydra.launcher") == 0
    assert "SlurmLauncher" in capsys.readouterr().out


def test_the_search_example_tries_recipes_on_validation(ivcds):
    assert ivcds("train", "-m", "experiment=search", *LEXICON, "hydra.sweeper.n_trials=2", "logger=none") == 0
    assert len({(folder / "config.yaml").read_text() for folder in records()}) == 2
    assert not any("test/" in (folder / "metrics.json").read_text() for folder in records())


def test_table3_gives_seven_rows_from_four_jobs(ivcds):
    assert ivcds("train", "-m", "experiment=table3", *LEXICON[:3], "logger=none") == 0
    assert len(records()) == 4
    assert ivcds("report", "runs=outputs/train", "logger=none", "hydra.run.dir=report") == 0
    rows = {cell["row"] for cell in csv.DictReader(Path("report/tables.csv").read_text().splitlines())}
    without = [
        f"{stage} without {what}"
        for stage in ("trained", "inferred")
        for what in ("history", "profile", "history or profile")
    ]
    assert rows == {"lexicon", *(f"lexicon, {each}" for each in without)}


def test_two_processes_in_a_sweep_learn_and_score_as_one_does(ivcds, tiny_training):
    dialogues = [d.model_copy(update={"split": "train"}) for d in sample_dialogues(7, 0)]
    dialogues += [d.model_copy(update={"split": "validation", "id": f"v{d.id}"}) for d in sample_dialogues(3, 1)]
    dialogues += [d.model_copy(update={"split": "test", "id": f"t{d.id}"}) for d in sample_dialogues(81, 2)]
    write_jsonl(Path("odd.jsonl"), dialogues)
    job = [
        *tiny_training[2:],
        "data=jsonl",
        "data.path=odd.jsonl",
        "hardware.precision=fp32",
        "hardware.accelerator=cpu",
    ]
    job += ["decoding.max_new_tokens=4", "recipe.optimizer=adamw"]
    assert ivcds("train", "-m", *job, "hardware=ddp", "hydra.sweep.dir=two") == 0
    assert ivcds("train", *job, "hydra.run.dir=one") == 0
    one, two = (load_file(f"{run}/model/model.safetensors") for run in ("one", "two/0"))
    assert all(torch.allclose(one[name], two[name], atol=2e-3) for name in one)
    assert ivcds("evaluate", "run=two/0", "hardware.precision=fp32", "logger=none", "hydra.run.dir=again") == 0
    predictions = Path("two/0/predictions.jsonl").read_text()
    assert predictions.count("\n") > team.PORTION
    assert Path("again/predictions.jsonl").read_text() == predictions
    assert Path("again/counts.csv").read_text() == Path("two/0/counts.csv").read_text()
