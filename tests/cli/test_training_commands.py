import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from ivcds.data.jsonl import write_jsonl
from ivcds.data.sample import sample_dialogues
from ivcds.training.module import DriverModule


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(folder, name="metrics.json"):
    return json.loads(Path(folder, name).read_text())


def scores(folder):
    return {name: value for name, value in read(folder).items() if not name.startswith("time/")}


@pytest.fixture(scope="module")
def trained(ivcds, tiny_training, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "run"
    more = ["ablation.train.history=false", "evaluations=[greedy,unseen_names,own_upstream,no_profile]"]
    assert ivcds("train", *tiny_training, *more, f"hydra.run.dir={folder}") == 0
    return folder


def test_a_run_has_its_files_and_says_that_it_is_synthetic(trained):
    files = {str(path.relative_to(trained)) for path in trained.rglob("*")}
    assert files >= {"config.yaml", "curves.csv", "counts.csv", "predictions.jsonl", "model/model.safetensors"}
    assert {"test/nlg/bleu", "validation/pol/f1", "time/train", "time/decode"} <= read(trained).keys()
    assert read(trained / "evaluations/unseen_names")["test/renamed_dialogues"] > 0
    assert read(trained, "run.json")["status"] == "finished"
    assert "synthetic" in (trained / "report.html").read_text()


def test_evaluate_repeats_the_run_with_its_ablation_and_leaves_it_alone(ivcds, trained):
    before = {path: path.stat().st_mtime_ns for path in trained.rglob("*")}
    assert ivcds("evaluate", f"run={trained}", "logger=none", "hydra.run.dir=again") == 0
    assert Path("again/predictions.jsonl").read_text() == (trained / "predictions.jsonl").read_text()
    assert scores("again") == scores(trained)
    assert read("again", "run.json")["condition"]["ablation"] == {"history": False, "profile": True}
    assert before == {path: path.stat().st_mtime_ns for path in trained.rglob("*")}


def test_score_repeats_a_runs_test_figures(ivcds, trained):
    assert ivcds("score", f"predictions={trained}/predictions.jsonl", "logger=none", "hydra.run.dir=scored") == 0
    assert scores("scored") == {name: value for name, value in scores(trained).items() if name.startswith("test/")}


def test_own_upstream_passes_on_the_models_actions(trained):
    lines = map(json.loads, (trained / "evaluations/own_upstream/predictions.jsonl").read_text().splitlines())
    records = {(line["id"], line["turn"], line["task"]): line for line in lines}
    pairs = [(line, records[id_, turn, "pol"]) for (id_, turn, task), line in records.items() if task == "nlg"]
    assert all(nlg["driver_actions"] == pol["prediction"] for nlg, pol in pairs)
    assert any(pol["prediction"] != pol["reference"] for _, pol in pairs)


def test_a_model_learns_a_few_dialogues_by_heart(ivcds, tiny_training):
    few = sample_dialogues(3, 0)
    splits = ("train", "validation")
    write_jsonl(Path("few.jsonl"), [d.model_copy(update={"split": s, "id": s + d.id}) for d in few for s in splits])
    recipe = ["epochs=120", "batch_size=3", "validate_every=120", "learning_rate=1e-2", "made_up_names=0"]
    recipe += ["lora_rank=null", "train_old_embeddings=true"]
    overrides = [tiny_training[2], "data=jsonl", "data.path=few.jsonl", "decoding=greedy", "test=false", "logger=none"]
    assert (
        ivcds("train", *overrides, *(f"recipe.{each}" for each in recipe), "evaluations=[]", "hydra.run.dir=run") == 0
    )
    assert min(read("run")[f"validation/{name}"] for name in ("nlu/f1", "pol/f1", "nlg/bleu")) > 95
    assert not [name for name in read("run") if name.startswith("test/")]


def test_the_lexicon_learns_the_sample_and_reloads(ivcds):
    assert ivcds("train", "model=lexicon", "data=sample", "evaluations=[]", "logger=none", "hydra.run.dir=run") == 0
    assert ivcds("evaluate", "run=run", "logger=none", "hydra.run.dir=again") == 0
    assert scores("again") == scores("run")
    assert min(read("run")["test/nlu/f1"], read("run")["test/pol/f1"]) > 60


def test_an_interrupted_run_resumes_to_the_same_weights_and_is_then_skipped(ivcds, tiny_training, monkeypatch, capsys):
    job = ["train", *tiny_training, "recipe.dropout=true", "test=false"]
    assert ivcds(*job, "hydra.run.dir=whole") == 0
    step, epochs = DriverModule.training_step, []

    def stop_once_in_second_epoch(module, batch):
        epochs.append(module.current_epoch)
        if epochs.count(1) == 2:
            raise KeyboardInterrupt
        return step(module, batch)

    monkeypatch.setattr(DriverModule, "training_step", stop_once_in_second_epoch)
    assert ivcds(*job) == 130
    (folder,) = Path("outputs/train").iterdir()
    assert read(folder, "run.json")["status"] == "interrupted"
    assert ivcds(*job) == 0
    assert epochs == sorted(epochs)
    whole, resumed = (load_file(run / "model/model.safetensors") for run in (Path("whole"), folder))
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)
    assert (folder / "curves.csv").read_text() == Path("whole/curves.csv").read_text()
    assert ivcds(*job) == 0
    assert "already finished" in capsys.readouterr().out
    assert list(Path("outputs/train").iterdir()) == [folder]


def test_a_dialogue_longer_than_the_context_is_shortened_and_counted(ivcds, tiny_training, capsys):
    dialogues = sample_dialogues(30, 0)
    dialogues[0] = dialogues[0].model_copy(update={"turns": dialogues[0].turns * 8})
    write_jsonl(Path("long.jsonl"), dialogues)
    assert ivcds("train", *tiny_training[1:], "data=jsonl", "data.path=long.jsonl", "hydra.run.dir=run") == 0
    assert read("run", "run.json")["shortened_dialogues"] == 1
    assert "lose their oldest turns" in capsys.readouterr().err


def wandb_reads(what, folder):
    return subprocess.check_output([Path(sys.executable).with_name("wandb"), "leet", what, folder], text=True)


def test_a_sweep_leaves_a_folder_and_a_wandb_run_per_job(ivcds_process, tiny_training):
    result = ivcds_process("train", "-m", *tiny_training[:-1], "seed=0,1")
    assert result.returncode == 0, result.stderr
    folders = sorted(path.parent for path in Path("outputs/train").rglob("run.json"))
    assert len(folders) == len(list(Path("outputs/wandb").glob("offline-run-*"))) == 2
    for seed, folder in enumerate(folders):
        (logged,) = Path("outputs/wandb").glob(f"offline-run-*-{read(folder, 'run.json')['wandb_id']}")
        summary = wandb_reads("summary", logged)
        assert f"seed={seed}" in summary
        assert "test/nlg/bleu" in summary
        assert "train/loss" in summary or "epoch/loss" in summary
        assert list(logged.rglob("predictions*.table.json"))


@pytest.mark.parametrize("asked", [False, True])
def test_a_users_text_reaches_wandb_only_when_they_ask(ivcds_process, asked):
    lines = (
        dialogue.model_dump_json().replace('"text":"', '"text":"zqxmarker ') for dialogue in sample_dialogues(30, 0)
    )
    Path("own.jsonl").write_text("\n".join(lines))
    own = ["model=lexicon", "data=jsonl", "data.path=own.jsonl", "evaluations=[]", f"logger.log_text={asked}"]
    result = ivcds_process("train", *own)
    assert "zqxmarker" in result.stdout
    logged = [path.read_bytes() for path in Path("outputs/wandb").rglob("*") if path.is_file()]
    assert logged
    assert any(b"zqxmarker" in content for content in logged) == asked
