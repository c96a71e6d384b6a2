from pathlib import Path

from pydantic import NonNegativeInt, field_validator
from tqdm import tqdm

from ivcds.runtime.errors import UserError
from ivcds.runtime.files import checksum
from ivcds.runtime.runs import start_run
from trustsim.agents import AgentSettings
from trustsim.agents.policy import CARD, WEIGHTS, Policy, Saved
from trustsim.agents.scripted import Replay
from trustsim.cli.common import PlayConfig, Users, checksums, describe
from trustsim.comparison import FIXED, Comparison, baselines, outcomes, refitted_means, resampled_fits, rival_fits
from trustsim.play import Agent
from trustsim.report import models, strategies
from trustsim.report.page import publish


class Config(PlayConfig):
    agent: AgentSettings | None = None
    policies: tuple[Path, ...]
    refits: NonNegativeInt
    refit_users: Users
    transfer_users: NonNegativeInt

    @field_validator("refits")
    @classmethod
    def _enough_for_a_spread(cls, refits: int) -> int:
        if refits == 1:
            raise ValueError("must be 0, or at least 2")
        return refits

    def policy_runs(self) -> list[Path]:
        own = [self.run] if self.run and (self.run / CARD).exists() else []
        chosen = [self.agent.path] if isinstance(self.agent, Saved) else []
        return list({run.resolve(): run for run in (*own, *chosen, *self.policies)}.values())


def main(config: Config) -> None:
    fit, task, seed = config.fit(), config.env, config.seed
    agents, policies = _agents(config), _policies(config.policy_runs())
    agents |= {name: policy for name, (_, policy) in policies.items()}
    transfers = bool(policies and config.transfer_users)
    study = fit.study(config.data.path) if config.refits or transfers else None
    inputs = checksums(fit) | {name: checksum(folder / WEIGHTS) for name, (folder, _) in policies.items()}

    with start_run(config, inputs) as run:
        fits = resampled_fits(fit, study.games, config.refits, seed) if study else []
        progress = tqdm(fits, total=config.refits, unit="refit", disable=None, leave=False)
        refits = refitted_means(progress, task, agents, config.refit_users, seed)
        comparison = Comparison(outcomes(fit, task, agents, config.users, seed), refits)
        run.log_metrics(strategies.metrics(comparison))
        sections = [*strategies.sections(comparison), *models.effects(fit)]

        if study and transfers:
            contenders = {name: agents[name] for name in (*FIXED, *policies)}
            rivals = {
                name: Comparison(outcomes(rival, task, contenders, config.transfer_users, seed), refits=[])
                for name, rival in rival_fits(fit, study.games).items()
            }
            run.log_metrics(strategies.transfer_metrics(rivals, list(policies)))
            sections.append(strategies.transfer(rivals, list(policies)))

        other_task = [name for name, (_, policy) in policies.items() if policy.card.task != task]
        notices = [
            *task.assumptions,
            *(f"{name} was trained with other env settings than these." for name in other_task),
        ]
        publish(run, "Strategies compared", describe(fit, task, config.users), sections, notices)


def _agents(config: Config) -> dict[str, Agent]:
    agents = baselines(config.env)
    if isinstance(config.agent, Replay):
        raise UserError("agent=replay brings its own users, so it cannot be compared on fresh ones. Use `simulate`")
    if config.agent and not isinstance(config.agent, Saved):
        agents[config.agent.label] = config.agent.build(config.env)
    return agents


def _policies(runs: list[Path]) -> dict[str, tuple[Path, Policy]]:
    """Each goes by its algorithm, and by its place in the list too where several share one."""
    loaded = [Policy.load(run) for run in runs]
    names = [policy.card.algorithm for policy in loaded]
    return {
        name if names.count(name) == 1 else f"{name}_{place}": (run, policy)
        for place, (name, run, policy) in enumerate(zip(names, runs, loaded, strict=True), start=1)
    }
