from pydantic import Field, PositiveInt

from ivcds.runtime.errors import UserError
from ivcds.runtime.runs import start_run
from trustsim.behavior import CellSettings
from trustsim.cli.common import FitConfig
from trustsim.measures import descriptives
from trustsim.realism import held_out
from trustsim.report import models
from trustsim.report.page import publish
from trustsim.study import FEWEST_USERS, Study
from trustsim.table2 import METHODS, STATISTICS, Row, table2


class Config(FitConfig):
    folds: int = Field(ge=2)
    splits: PositiveInt
    table2_repeats: PositiveInt


def main(config: Config) -> float:
    """Returns the NLL on unseen users, for Hydra's sweepers."""
    study = Study.read(config.data.path)
    if len(study.games) < (needed := max(2 * FEWEST_USERS, config.folds)):
        raise UserError(f"{study.source}: testing on unseen users with folds={config.folds} needs {needed} users")
    with start_run(config, {"study": study.source.sha256}) as run:
        shared = config.behavior.model_dump(include={"duration_by_request"})
        methods = [CellSettings(kind=kind, **shared) for kind in METHODS]
        rows = table2(study.games, methods, config.table2_repeats, config.seed)
        realism = held_out(config.recipe, study, config.folds, config.splits, config.seed)
        run.log_metrics(
            {name: float(values.mean()) for name, values in realism.by_split.items()}
            | {f"real/{name}": value for name, value in descriptives(study.games).items()}
            | _flat(rows)
        )
        sections = [
            models.held_out(realism.by_split, study.games, realism.simulated),
            *models.table2(rows, study.source.is_corpus),
        ]
        about = f"{config.recipe}, on {study.source}: {config.splits} splits into {config.folds} folds."
        publish(run, "Realism", about, sections)
    return run.metrics["nll"]


def _flat(rows: dict[str, Row]) -> dict[str, float]:
    flat = {}
    for name, row in rows.items():
        for column, statistic in enumerate(STATISTICS):
            flat[f"table2/p/{name}/{statistic}"] = row.p_values[column]
            for line, method in enumerate(METHODS):
                flat[f"table2/{method}/{name}/{statistic}"] = row.means[line, column]
                flat[f"table2/{method}/{name}/{statistic}_sd"] = row.deviations[line, column]
    return flat
