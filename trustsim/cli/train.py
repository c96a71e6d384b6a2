import time
from importlib.util import find_spec

import pandas as pd
from tqdm import tqdm

from ivcds.runtime.errors import UserError
from ivcds.runtime.runs import start_run
from ivcds.runtime.sheets import write_sheet
from ivcds.runtime.terminal import console
from trustsim.agents.learner import Learner
from trustsim.agents.policy import Policy
from trustsim.cli.common import PlayConfig, Users, checksums, describe
from trustsim.comparison import Comparison, baselines, outcomes
from trustsim.play import simulate
from trustsim.report import strategies
from trustsim.report.page import publish
lazy from trustsim.agents.learning import Training


class Config(PlayConfig):
    agent: Learner
    validation_users: Users


def main(config: Config) -> float:
    """Returns the reward on the validation users, for Hydra's sweepers."""
    if not find_spec("stable_baselines3"):
        raise UserError("training needs Stable-Baselines3, which is the extra `rl`: pip install 'ivcds[rl]'")
    fit, task, name = config.fit(), config.env, config.agent.kind
    # Training, validation and test each have their own users, and `compare` with the same seed meets the last.
    training = Training(config.agent, fit, task, config.seed + 1)
    curve: list[tuple[int, float]] = []

    with start_run(config, checksums(fit)) as run:

        def validate(steps: int, policy: Policy) -> float:
            rewards = simulate(fit, task, policy, config.validation_users, config.seed + 2).rewards
            curve.append((steps, reward := float(rewards.sum(axis=0).mean())))
            progress.set_postfix(reward=f"{reward:.2f}", refresh=False)
            progress.update(min(steps, progress.total) - progress.n)
            if run.wandb_run:
                run.wandb_run.log({"train/steps": steps, "validation/reward": reward})
            return reward

        started = time.perf_counter()
        with tqdm(total=config.agent.steps, unit="step", unit_scale=True, disable=None, leave=False) as progress:
            policy, score = training.run(validate)
        run.log_metrics({"time/train": time.perf_counter() - started, "validation/reward": score})
        fit.save(run.folder)
        policy.save(run.folder)
        write_sheet(run.folder / "curves.csv", pd.DataFrame(curve, columns=["steps", "validation/reward"]))

        agents = baselines(task) | {name: policy}
        comparison = Comparison(outcomes(fit, task, agents, config.users, config.seed), refits=[])
        run.log_metrics(strategies.metrics(comparison))
        sections = [*strategies.sections(comparison), strategies.learning_curve(curve)]
        publish(
            run, f"Policy trained with {name.upper()}", describe(fit, task, config.users), sections, task.assumptions
        )
    console.print(f"Next: trustsim compare run={run.folder}, with the same experiment= and env settings")
    return score
