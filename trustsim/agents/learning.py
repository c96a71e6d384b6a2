"""Trains a policy with Stable-Baselines3. This is the only module that needs it, or torch."""

from collections.abc import Callable
from typing import Any

import numpy as np
import stable_baselines3
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import VecEnv

from ivcds.runtime.errors import UserError
from trustsim.agents.learner import Learner
from trustsim.agents.policy import Card, Policy
from trustsim.env import ProDialVectorEnv
from trustsim.fit import Fit
from trustsim.game import STEPS
from trustsim.task import Task

CHECKS = 20


class Training:
    """Set up when made, so that a wrong option is refused before anything is written."""

    def __init__(self, learner: Learner, fit: Fit, task: Task, seed: int) -> None:
        self._learner, self._card = learner, Card(algorithm=learner.kind, task=task)
        self._env = _Batch(ProDialVectorEnv(learner.envs, fit=fit, **dict(task)), seed)
        torch.set_num_threads(1)  # The networks are too small to gain from more.
        rate = learner.learning_rate
        try:
            self.model: BaseAlgorithm = getattr(stable_baselines3, learner.kind.upper())(
                "MlpPolicy",
                self._env,
                learning_rate=LinearSchedule(rate, rate * learner.final_rate_share, 1),
                policy_kwargs={"net_arch": list(learner.layers), "activation_fn": torch.nn.ReLU},
                seed=seed,
                device="cpu",
                **learner.options,
            )
        except (TypeError, ValueError, AssertionError) as error:
            raise UserError(f"agent.options: {error}") from None
        self.model.set_logger(Logger(None, []))

    def run(self, score: Callable[[int, Policy], float]) -> tuple[Policy, float]:
        """Calls `score(steps so far, policy)` now and then, and returns the last of the policies that scored best."""
        scored: list[tuple[Policy, float]] = []

        def check() -> None:
            policy = self.policy()
            scored.append((policy, score(self.model.num_timesteps, policy)))

        self.model.learn(self._learner.steps, _Every(self._learner.steps / CHECKS, check))
        check()
        return max(reversed(scored), key=lambda pair: pair[1])

    def policy(self) -> Policy:
        """The network that chooses acts, with the scaling of observations folded into its first layer."""
        network: Any = self.model.policy
        parts = (
            [network.q_net] if self._learner.kind == "dqn" else [network.mlp_extractor.policy_net, network.action_net]
        )
        linear = [module for part in parts for module in part.modules() if isinstance(module, torch.nn.Linear)]
        layers = [(layer.weight.detach().numpy().copy(), layer.bias.detach().numpy().copy()) for layer in linear]
        weight = layers[0][0] / self._env.spread
        layers[0] = (weight, layers[0][1] - weight @ self._env.centre)
        return Policy(self._card, layers)


class _Every(BaseCallback):
    def __init__(self, steps: float, action: Callable[[], None]) -> None:
        super().__init__()
        self._steps, self._action, self._last = steps, action, 0

    def _on_step(self) -> bool:
        if self.num_timesteps - self._last >= self._steps:
            self._last = self.num_timesteps
            self._action()
        return True


class _Batch(VecEnv):
    """The batched environment under Stable-Baselines3's conventions, with observations standardised."""

    def __init__(self, env: ProDialVectorEnv, seed: int) -> None:
        self._env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        env.reset(seed=seed)
        env.action_space.seed(seed)
        steps = (STEPS + 1) * max(1, 256 // env.num_envs)
        seen = np.concatenate([env.step(env.action_space.sample())[0] for _ in range(steps)])
        self.centre, self.spread = seen.mean(axis=0), np.maximum(seen.std(axis=0), 0.1)

    def reset(self) -> np.ndarray:
        return (self._env.reset()[0] - self.centre) / self.spread

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict]]:
        observations, rewards, over, _, _ = self._env.step(self._actions)
        observations = self.reset() if over[0] else (observations - self.centre) / self.spread
        return observations, rewards.astype(np.float32), over, [{} for _ in range(self.num_envs)]

    def close(self) -> None:
        self._env.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._env, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self._env, attr_name, value)

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any) -> list[Any]:
        return [method(*arguments, **keywords) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
