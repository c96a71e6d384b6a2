"""Whether a fit recovers a known effect of Intervention on trust, over many synthetic studies. Prints JSON."""

import json

import numpy as np

from trustsim.agents.scripted import Random
from trustsim.fit import Fit
from trustsim.play import simulate
from trustsim.task import Effect, Task
from trustsim.trust import OrdinalSettings

STUDIES = 200


def recovery(fit: Fit, effect: float) -> dict[str, float]:
    task = Task(effects=(Effect(act="Intervention", trust=effect),))
    studies = (simulate(fit, task, Random().build(task), fit.source.users, seed).games for seed in range(STUDIES))
    fitted = [OrdinalSettings().fit(games, fit.game).effects["Intervention"] for games in studies]
    return {
        "mean_estimate": round(float(np.mean([each.estimate for each in fitted])), 3),
        "percent_covered": 100 * sum(each.low <= effect <= each.high for each in fitted) / STUDIES,
        "percent_found": 100 * sum(each.found for each in fitted) / STUDIES,
    }


if __name__ == "__main__":
    print(json.dumps({effect: recovery(Fit.load(), effect) for effect in (0, -0.3)}, indent=2))
