"""Steps a second of trustsim/ProDial-v0, and the time of a large simulation. Prints JSON."""

import json
import subprocess
import sys
import tempfile
import time
from statistics import median

import gymnasium
import numpy as np

from ivcds.runtime.provenance import machine
from trustsim.game import ACTS, STEPS

REPEATS = 7


def steps_a_second(env: gymnasium.Env | gymnasium.vector.VectorEnv, acts: np.ndarray) -> float:
    """`acts` is (game, step) for a single environment, and (game, step, user) for a batched one. Resets count."""
    started = time.perf_counter()
    for game in acts:
        env.reset()
        for act in game:
            env.step(act)
    return acts.size / (time.perf_counter() - started)


def seconds_to_simulate(users: int) -> float:
    """From the start of Python to its end, with the episodes, the report and an offline W&B run written."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        command = [sys.executable, "-m", "trustsim", "simulate", f"users={users}", "logger.mode=offline"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - started


def spread(values: list[float]) -> dict[str, float]:
    return {"median": round(median(values), 1), "least": round(min(values), 1), "most": round(max(values), 1)}


def main() -> None:
    rng, results = np.random.default_rng(0), {}
    env, acts = gymnasium.make("trustsim/ProDial-v0"), rng.integers(len(ACTS), size=(500, STEPS))
    results["single"] = spread([steps_a_second(env, acts) for _ in range(REPEATS)])
    for users in (256, 1024, 4096, 65_536):
        batch = gymnasium.make_vec("trustsim/ProDial-v0", users)
        acts = rng.integers(len(ACTS), size=(max(1, 32_768 // users), STEPS, users))
        results[f"batch_of_{users}"] = spread([steps_a_second(batch, acts) for _ in range(REPEATS)])
    results["seconds_for_100000_users"] = spread([seconds_to_simulate(100_000) for _ in range(3)])
    print(json.dumps(results | machine(), indent=2))


if __name__ == "__main__":
    main()
