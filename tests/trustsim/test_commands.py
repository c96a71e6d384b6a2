import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ivcds.runtime.command import CONF
from trustsim.__main__ import main
from trustsim.agents.learner import Learner
from trustsim.agents.policy import Policy
from trustsim.corpus import read_games
from trustsim.game import ACTS
from trustsim.task import Task


@pytest.fixture
def trustsim(tmp_path, monkeypatch):
    """Runs a command in this process, into the folder `out`, and gives its metrics."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, out="run"):
        monkeypatch.setattr(sys, "argv", ["trustsim", *arguments, "logger=none", f"hydra.run.dir={out}"])
        main()
        return json.loads(Path(out, "metrics.json").read_text())

    return run


def test_simulating_needs_no_corpus_and_no_torch_and_logs_to_wandb(tmp_path):
    code = "import sys, trustsim.__main__ as m; m.main(); print('torch' in sys.modules)"
    environment = os.environ | {"IVCDS_DATA_DIR": "empty", "WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}
    command = [sys.executable, "-c", code, "simulate", "users=30", "experiment=trust_wary", "hydra.run.dir=run"]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
    assert result.stdout.split()[-1] == "False"
    assert len(read_games(tmp_path / "run/episodes.csv")) == 30
    page = (tmp_path / "run/report.html").read_text()
    assert "Synthetic data" in page
    assert all("Assumed, not measured: each Intervention" in text for text in (page, result.stderr))
    (log,) = tmp_path.glob("outputs/wandb/offline-run-*/*.wandb")
    assert b"outside_share" in log.read_bytes()


def test_replay_keeps_traits_and_acts_and_ignores_reactions(trustsim, study_file):
    table = pd.read_csv(study_file, keep_default_na=False)
    reactions = table.filter(regex="^(?!Proactive).*Task").columns
    table[reactions] = table[reactions].sample(frac=1, random_state=0).to_numpy()
    table.to_csv("shuffled.csv", index=False)
    trustsim("simulate", "agent=replay", f"agent.path={study_file}", "seed=5", out="a")
    trustsim("simulate", "agent=replay", "agent.path=shuffled.csv", "seed=5", out="b")
    assert Path("a/episodes.csv").read_bytes() == Path("b/episodes.csv").read_bytes()
    real, replayed = read_games(study_file), read_games(Path("a/episodes.csv"))
    assert np.array_equal(real.acts, replayed.acts)
    assert np.array_equal(real.traits, replayed.traits)
    assert not np.array_equal(real.reactions, replayed.reactions)


def test_a_users_own_fit_plays_with_their_own_agent(trustsim, study_file):
    Path("mine.py").write_text("def choose(seen):\n    return 'Suggestion' if seen['trust'] is None else 3\n")
    assert trustsim("fit", f"data.path={study_file}", "experiment=trust_paper", out="fit")["users"] == 60
    metrics = trustsim("simulate", "run=fit", "users=20", "agent=python", "agent.target=mine.py:choose")
    assert [metrics[f"share/{act}"] for act in ACTS] == pytest.approx([0, 0, 100 / 12, 1100 / 12])
    assert "behavior=task_step trust=svm population=paper" in Path("run/report.html").read_text()


def test_realism_quotes_the_paper_only_beside_its_own_data(trustsim, study_file):
    metrics = trustsim("realism", f"data.path={study_file}", "behavior=task_step", "folds=2", "splits=1")
    assert metrics["auc"] > 0.6
    assert metrics["icc/difficulty"] < 0.1 < metrics["real/icc/difficulty"]
    assert len([key for key in metrics if key.startswith("table2/")]) == 6 * 2 * 5
    assert ", quoted" not in Path("run/report.html").read_text()


def test_a_trained_policy_runs_in_simulate_and_compare(trustsim, study_file):
    pytest.importorskip("stable_baselines3")
    options = {"learning_starts": 2000, "target_update_interval": 2000, "batch_size": 256, "buffer_size": 50_000}
    small = ["agent.steps=40_000", "agent.envs=64", *(f"agent.options.{key}={n}" for key, n in options.items())]
    task = ["env.weights.trust=0", "users=1000", f"data.path={study_file}"]
    trained = trustsim("train", *small, *task, "validation_users=300", out="dqn")
    assert trained["dqn/reward"] > trained["random/reward"] + 0.3
    assert trustsim("simulate", "run=dqn", "agent=saved", *task, out="played")["reward"] == trained["dqn/reward"]

    compared = trustsim("compare", "run=dqn", *task, "refits=3", "refit_users=300", "transfer_users=50")
    assert compared["dqn/reward"] == trained["dqn/reward"]
    assert compared["intervention/trust_margin"] > 3 * trained["intervention/trust_margin"]
    assert compared["intervention/outside_share"] == 100
    assert compared["intervention/outside_acts"] == 12 - 4
    assert len([key for key in compared if key.startswith("transfer/") and key.endswith("/reward")]) == 6


@pytest.mark.parametrize("kind", ["dqn", "ppo", "a2c"])
def test_a_saved_policy_acts_as_the_trained_network_does(kind, shipped, tmp_path):
    learning = pytest.importorskip("trustsim.agents.learning")
    options = {"buffer_size": 2000} if kind == "dqn" else {"n_steps": 16}
    learner = Learner(
        kind=kind, steps=256, envs=16, layers=(8, 8), learning_rate=1e-3, final_rate_share=1, options=options
    )
    training = learning.Training(learner, shipped, Task(budget="corpus"), 0)
    training.run(lambda steps, policy: steps)[0].save(tmp_path)
    env = training.model.get_env()
    seen = np.random.default_rng(0).normal(0, 3, (500, 7)).astype(np.float32)
    expected, _ = training.model.predict(seen, deterministic=True)
    assert len(set(expected)) > 1
    assert np.array_equal(Policy.load(tmp_path).act(seen * env.spread + env.centre), expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("simulate agent=dqn", "dqn has to be trained first"),
        ("simulate agent=saved", "with run= or agent.path="),
        ("simulate agent=saved agent.path=.", "there is no policy.json"),
        ("simulate agent=python agent.target=nowhere.py:f", "nowhere.py:f: FileNotFoundError"),
        ("simulate users=0", "users: "),
        ("simulate env.traits.gender=robot", "gender is one of"),
        ("fit data.path=absent.csv", "absent.csv: no such file"),
        ("compare refits=1", "refits: must be 0, or at least 2"),
        ("train agent=adaptive", "'dqn', 'ppo' or 'a2c'"),
    ],
)
def test_bad_input_stops_a_command_before_it_writes(trustsim, capsys, arguments, message):
    with pytest.raises(SystemExit):
        trustsim(*arguments.split())
    assert message in capsys.readouterr().err
    assert not Path("run").exists()


def test_training_names_its_extra_when_it_is_missing(trustsim, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    with pytest.raises(SystemExit):
        trustsim("train")
    assert "ivcds[rl]" in capsys.readouterr().err


def test_help_lists_every_option_of_every_group(trustsim, capsys):
    with pytest.raises(SystemExit):
        trustsim("simulate", "--help")
    words = capsys.readouterr().out.replace(",", " ").replace(";", " ").split()
    patterns = ["behavior/*", "trust/*", "agent/*", "experiment/trust_*"]
    assert {path.stem for pattern in patterns for path in CONF.glob(pattern)} <= set(words)
