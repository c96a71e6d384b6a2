"""SIGKILL at five random moments, each followed by a resume."""

import multiprocessing
import random
import signal
import time
from pathlib import Path

from ivcds.data.jsonl import read_jsonl

# Processes that start with the libraries loaded spend their time in our code, where a kill can do harm.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    ["ivcds.training.fit", "ivcds.models.causal", "transformers.models.gpt2.modeling_gpt2", "sklearn.linear_model"]
)


def kill_five_times(job, progress, lines, within):
    """Each kill comes within so many seconds of the file's growing by so many lines."""
    chance = random.Random(0)
    for kill in range(1, 6):
        program = f"import sys, ivcds.__main__; sys.argv = {['ivcds', *job(kill > 1)]}; ivcds.__main__.main()"
        process = FORKS.Process(target=exec, args=(program,))
        process.start()
        while process.is_alive() and not (progress.exists() and progress.read_bytes().count(b"\n") > kill * lines):
            time.sleep(0.005)
        process.join(chance.uniform(0, within))
        process.kill()
        process.join()
        assert process.exitcode == -signal.SIGKILL


def test_killed_training_ends_with_the_same_weights(ivcds, tiny_training):
    job = ["train", *tiny_training, "data.limit=3", "recipe.epochs=8", "recipe.dropout=true", "test=false"]
    assert ivcds(*job, "hydra.run.dir=whole") == 0
    kill_five_times(lambda _: [*job, "hydra.run.dir=killed"], Path("killed/curves.csv"), lines=1, within=0.4)
    assert ivcds(*job, "hydra.run.dir=killed") == 0
    for name in ("model/model.safetensors", "curves.csv", "predictions.jsonl"):
        assert Path("killed", name).read_bytes() == Path("whole", name).read_bytes(), name


def test_a_killed_simulation_loses_and_doubles_no_dialogue(ivcds):
    def job(resume, folder="killed"):
        settings = ["data=sample", "dialogues=800", "assistant.faults=0.2", "logger=none"]
        return ["simulate", "run=driver", *settings, f"resume={resume}", f"hydra.run.dir={folder}"]

    def held(folder):  # the reader refuses an id that comes twice
        return {dialogue.id: dialogue.turns for dialogue in read_jsonl(Path(folder, "dialogues.jsonl"))}

    driver = ["experiment=driver", "model=lexicon", "data=sample", "logger=none"]
    assert ivcds("train", *driver, "hydra.run.dir=driver") == ivcds(*job(False, "whole")) == 0
    kill_five_times(job, Path("killed/dialogues.jsonl"), lines=120, within=0.02)
    assert ivcds(*job(True)) == 0
    assert held("killed") == held("whole")
