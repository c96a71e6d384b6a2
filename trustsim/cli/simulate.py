import numpy as np

from ivcds.runtime.files import checksum
from ivcds.runtime.runs import start_run
from ivcds.runtime.terminal import console
from trustsim.agents import AgentSettings
from trustsim.agents.policy import WEIGHTS, Saved
from trustsim.agents.scripted import Replay
from trustsim.cli.common import PlayConfig, checksums, describe
from trustsim.comparison import Comparison, Outcome
from trustsim.corpus import write_games
from trustsim.play import simulate
from trustsim.report import strategies
from trustsim.report.page import publish


class Config(PlayConfig):
    agent: AgentSettings


def main(config: Config) -> float:
    """Returns the mean reward, for Hydra's sweepers."""
    settings, task, fit = config.agent, config.env, config.fit()
    inputs, name = checksums(fit), settings.label
    users: int | np.ndarray = config.users
    if isinstance(settings, Replay):
        users, agent = settings.script()
        inputs["replay"] = checksum(settings.path)
    else:
        agent = settings.build(task)
    if isinstance(settings, Saved):
        inputs["policy"] = checksum(settings.path / WEIGHTS)

    with start_run(config, inputs) as run:
        simulation = simulate(fit, task, agent, users, config.seed)
        write_games(run.folder / "episodes.csv", simulation.games)
        result = Comparison({name: Outcome.of(simulation, fit)}, refits=[])
        flat = {key.removeprefix(f"{name}/"): value for key, value in strategies.metrics(result).items()}
        run.log_metrics({"users": len(simulation.games), **flat})
        about = describe(fit, task, len(simulation.games))
        publish(run, f"Simulation of {name}", about, strategies.sections(result), task.assumptions)
    console.print(f"Episodes: {run.folder / 'episodes.csv'}")
    return run.metrics["reward"]
