import numpy as np

from ivcds.runtime.runs import start_run
from ivcds.runtime.terminal import console
from trustsim.agents.scripted import replaying
from trustsim.cli.common import FitConfig
from trustsim.play import simulate
from trustsim.report import models
from trustsim.report.page import publish
from trustsim.study import Study
from trustsim.task import Task
from trustsim.trust import Ordinal

TWINS = 5000  # Enough simulated games for chance to play little part in the report.

Config = FitConfig


def main(config: Config) -> None:
    study = Study.read(config.data.path)
    with start_run(config, {"study": study.source.sha256}) as run:
        fit = config.recipe.fit(study)
        fit.save(run.folder)
        effects = fit.trust.effects if isinstance(fit.trust, Ordinal) else {}
        flat = {f"effect/{act}/{name}": value for act, effect in effects.items() for name, value in effect}
        run.log_metrics({"users": len(study.games), **flat})
        script = study.games[np.arange(max(len(study.games), TWINS)) % len(study.games)]
        twins = simulate(fit, Task(), replaying(script.acts), script.traits, config.seed).games
        publish(run, "Fitted simulator", f"{fit}.", [models.likeness(study.games, twins), *models.effects(fit)])
    console.print(f"Next: trustsim simulate run={run.folder}")
