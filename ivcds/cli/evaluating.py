"""What `train` and `evaluate` share: the evaluations of a job, and how it ends."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from ivcds.data.corpus import Corpus
from ivcds.dialogue import Split
from ivcds.models.interface import Hardware, Model
from ivcds.models.storage import Trained, load_model
from ivcds.prompts import Ablation, as_text
from ivcds.report.run_page import write_run_page
from ivcds.report.terminal import print_dialogue, print_scores
from ivcds.runtime.errors import UserError
from ivcds.runtime.files import write_json
from ivcds.runtime.runs import JobConfig, Run
from ivcds.runtime.settings import Settings
from ivcds.runtime.terminal import console
from ivcds.scoring.records import read_records
from ivcds.scoring.results import protocol
from ivcds.training.evaluation import Condition, Variation, evaluate
from ivcds.training.team import Team

_EXAMPLES_LOGGED = 100


class AblationChange(Settings):
    """What is not set follows the run."""

    history: bool | None = None
    profile: bool | None = None

    def over(self, ablation: Ablation) -> Ablation:
        return ablation.model_copy(update=self.model_dump(exclude_none=True))


class EvaluatingConfig(JobConfig):
    hardware: Hardware
    evaluations: tuple[Variation | Literal["ablations"], ...]

    def variations(self, trained_with: Ablation) -> list[Variation]:
        named = [name for name in self.evaluations if name != "ablations"]
        if "ablations" in self.evaluations and trained_with == Ablation():
            named += ["no_history", "no_profile", "neither"]
        return list(dict.fromkeys(named))


def splits_to_score(corpus: Corpus, reported: Split) -> list[Split]:
    """The reported split, with validation beside it."""
    if not corpus.split(reported):
        hint = "; test=false scores only validation" if reported == "test" else ""
        raise UserError(f"data={corpus.source.name} has no dialogues in the {reported} split{hint}")
    return [reported, "validation"] if reported != "validation" and corpus.split("validation") else [reported]


def load_for_team(run: Path, hardware: Hardware, team: Team) -> Model:
    return load_model(run, hardware).model


def run_evaluations(
    run: Run,
    config: EvaluatingConfig,
    trained: Trained,
    team: Team,
    corpus: Corpus,
    splits: Sequence[Split],
    condition: Condition,
) -> None:
    describe = TypeAdapter(Condition).dump_python
    run.note(
        data=corpus.label,
        beside_paper=corpus.is_the_papers,
        protocol=protocol(corpus.source.empty_turn_credit),
        condition=describe(condition, mode="json"),
    )
    run.log_metrics(evaluate(trained, team, corpus, splits, condition, run.folder))
    rows = {run.record["model"]: run.metrics}
    for variation in config.variations(trained.card.ablation):
        if (varied := condition.varied(variation)) != condition:
            folder = run.folder / "evaluations" / variation
            rows[variation] = evaluate(trained, team, corpus, splits[:1], varied, folder)
            write_json(folder / "metrics.json", rows[variation])
            write_json(folder / "condition.json", describe(varied, mode="json"))
            if run.wandb_run:
                run.wandb_run.log(
                    {f"{variation}/{name}": n for name, n in rows[variation].items() if name.count("/") == 2}
                )
    records = read_records(run.folder)
    if "private" not in (corpus.source.origin, trained.card.data_origin) or config.logger.log_text:
        shown = random.Random(0).sample(records, min(len(records), _EXAMPLES_LOGGED))
        table = [[r.id, r.turn, r.task, r.assistant_text, as_text(r.prediction), as_text(r.reference)] for r in shown]
        run.log_table("predictions", ["id", "turn", "task", "assistant", "prediction", "reference"], table)
    write_run_page(run.folder, run.record, rows, splits, records)
    print_dialogue(records)
    print_scores(corpus.label, rows, splits, beside_paper=corpus.is_the_papers)
    if not condition.ablation.profile:
        console.print("With the profile off, POL can only guess what the driver wants. `simulate` does not use it.")
