"""`trustsim/ProDial-v0` for Gymnasium, single and batched. Both are thin shells around `Play`."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import InvalidAction, ResetNeeded
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from pydantic import ValidationError

from ivcds.runtime.errors import UserError, explain
from trustsim.fit import Fit, Recipe, obtain_fit
from trustsim.game import ACTS, REACTIONS
from trustsim.observation import observe, observed_names
from trustsim.play import Play
from trustsim.task import REWARD_PARTS, Task

_ACT_CODES = frozenset(range(len(ACTS)))
_STEP_KEYS = (*(f"reward_{part}" for part in REWARD_PARTS), *REACTIONS)


class Simulator:
    """Takes the options of both environments: which fit to use, and the fields of `Task`."""

    def __init__(
        self,
        run: str | Path | None = None,
        fit: Fit | None = None,
        behavior: str = "habits",
        trust: str = "ordinal",
        population: str = "matched",
        **task: Any,
    ) -> None:
        models = {"behavior": {"kind": behavior}, "trust": {"kind": trust}, "population": population}
        try:
            self.task, recipe = Task.model_validate(task), Recipe.model_validate(models)
        except ValidationError as error:
            raise UserError(f"trustsim/ProDial-v0: {explain(error)}") from None
        self.fit = fit or obtain_fit(recipe, Path(run) if run else None, None)
        self.names = observed_names(self.task)
        self.observation_space = Box(0, 1, (len(self.names),), np.float32)
        self.play: Play | None = None
        self._weights = self.task.weight_of_parts[:, None]

    def start(self, users: int, rng: np.random.Generator) -> Play:
        self.play = Play(self.fit, self.task, self.task.pin(self.fit.population.sample(users, rng)), rng)
        return self.play

    def advance(self, acts: np.ndarray) -> tuple[Play, np.ndarray]:
        """Plays a step, and gives what `_STEP_KEYS` names: (key, user)."""
        play = self.play
        if play is None or play.over:
            raise ResetNeeded("No game is under way: call reset() first")
        parts = play.advance(acts) * self._weights
        return play, np.concatenate([parts, play.games.reactions[play.step - 1]])


class ProDialEnv(gymnasium.Env):
    """One user per episode. The actions are `ACTS`, and `observed` names the entries of an observation."""

    def __init__(self, render_mode: None = None, **options: Any) -> None:
        self._simulator = Simulator(**options)
        self.observed, self.assumptions = self._simulator.names, self._simulator.task.assumptions
        self.observation_space, self.action_space = self._simulator.observation_space, Discrete(len(ACTS))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        return self._seen(self._simulator.start(1, self.np_random))

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        play, details = self._simulator.advance(_checked(np.asarray(action).reshape(-1), 1))
        observation, info = self._seen(play)
        values = details.ravel().tolist()
        info.update(zip(_STEP_KEYS, values, strict=True), act=play.games.acts.item(play.step - 1))
        return observation, sum(values[: len(REWARD_PARTS)]), play.over, False, info

    def _seen(self, play: Play) -> tuple[np.ndarray, dict[str, Any]]:
        return observe(play, play.task)[0], {"trust": play.trust.item(), "action_mask": play.allowed[0].astype(np.int8)}


class ProDialVectorEnv(VectorEnv):
    """`num_envs` users who play in step. The step after their last one starts new games, and ignores its actions."""

    def __init__(self, num_envs: int = 1, render_mode: None = None, **options: Any) -> None:
        self._simulator = Simulator(**options)
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs = num_envs
        self.observed, self.assumptions = self._simulator.names, self._simulator.task.assumptions
        self.single_observation_space, self.single_action_space = self._simulator.observation_space, Discrete(len(ACTS))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[np.ndarray, dict]:
        super().reset(seed=seed)
        return self._seen(self._simulator.start(self.num_envs, self.np_random))

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        play = self._simulator.play
        if play and play.over:
            play, rewards = self._simulator.start(self.num_envs, self.np_random), np.zeros(self.num_envs)
            observations, info = self._seen(play)
        else:
            play, details = self._simulator.advance(_checked(np.asarray(actions), self.num_envs))
            rewards, acts = details[: len(REWARD_PARTS)].sum(axis=0), play.games.acts[play.step - 1].copy()
            observations, info = self._seen(play, act=acts, **dict(zip(_STEP_KEYS, details, strict=True)))
        return observations, rewards, np.full(self.num_envs, play.over), np.zeros(self.num_envs, bool), info

    def _seen(self, play: Play, **info: np.ndarray) -> tuple[np.ndarray, dict[str, Any]]:
        info |= {"trust": play.trust.copy(), "action_mask": play.allowed.astype(np.int8)}
        # Gymnasium's vector wrappers expect `_key` to say which environments gave each `key`.
        return observe(play, play.task), info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}


def _checked(acts: np.ndarray, users: int) -> np.ndarray:
    if acts.shape != (users,) or acts.dtype.kind not in "iu" or not _ACT_CODES.issuperset(acts.tolist()):
        raise InvalidAction(f"Expected {users} of the whole numbers 0 to 3 ({', '.join(ACTS)}), not {acts}")
    return acts
