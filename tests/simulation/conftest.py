import subprocess
import sys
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
