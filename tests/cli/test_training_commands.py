import errno
import json
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from ivcds.data.jsonl import write_jsonl
from ivcds.data.sample import sample_dialogues
from ivcds.training.module import DriverModule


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


def test_a_model_for_each_task_is_saved_and_reloaded(ivcds, tiny_training):
    assert ivcds("train", *tiny_training, "model.per_task=true", "recipe.epochs=1", "hydra.run.dir=run") == 0
    weights = [load_file(f"run/model/{task}/model.safetensors")["transformer.wte.weight"] for task in ("nlu", "nlg")]
    assert not torch.equal(*weights)
    assert ivcds("evaluate", "run=run", "logger=none", "hydra.run.dir=again") == 0
    assert scores("again") == scores("run")


def test_a_moved_run_still_works(ivcds, trained):
    shutil.copytree(trained, "moved")
    assert str(trained) not in "".join(path.read_text() for path in Path("moved").rglob("*.json"))
    assert ivcds("evaluate", "run=moved", "split=validation", "logger=none") == 0


def test_a_full_disk_leaves_the_last_checkpoint_and_an_honest_status(ivcds, tiny_training, monkeypatch, capsys):
    save, job = torch.save, ["train", *tiny_training, "test=false", "hydra.run.dir=run"]

    def fill_up_in_second_epoch(checkpoint, file):
        if checkpoint["epoch"]:
            file.write(b"half a checkpoint")
            raise OSError(errno.ENOSPC, "No space left on device")
        save(checkpoint, file)

    with monkeypatch.context() as patch:
        patch.setattr(torch, "save", fill_up_in_second_epoch)
        assert ivcds(*job) == 1
    assert "No space left" in capsys.readouterr().err
    assert read("run", "run.json")["status"] == "failed"
    assert torch.load("run/checkpoints/last.ckpt")["epoch"] == 0
    assert ivcds(*job) == 0
    assert not Path("run/checkpoints").exists()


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
