import re
from functools import partial
from pathlib import Path
from typing import Any

from ivcds.cli.evaluating import AblationChange, EvaluatingConfig, load_for_team, run_evaluations, splits_to_score
from ivcds.data.corpus import Source, read_corpus
from ivcds.dialogue import Split
from ivcds.models.interface import Decoding
from ivcds.models.storage import load_model, read_card
from ivcds.runtime.errors import UserError
from ivcds.runtime.files import folder_checksums
from ivcds.runtime.runs import read_config, read_record, start_run
from ivcds.runtime.settings import Settings
from ivcds.runtime.terminal import console, warn
from ivcds.scoring.wordnet import warn_if_missing
from ivcds.training.evaluation import Condition, note_shortened
from ivcds.training.team import assemble


class Ablations(Settings):
    infer: AblationChange


class Config(EvaluatingConfig):
    run: Path
    split: Split
    ablation: Ablations
    # What is not given is taken from the run.
    data: Source | None = None
    decoding: Decoding | None = None
    seed: int | None = None


def main(config: Config) -> None:
    card, record = read_card(config.run), read_record(config.run)
    trained_with = read_config(config.run)
    corpus = read_corpus(config.data or _source_of(config.run, trained_with["data"]))
    if not config.data and corpus.checksums["dialogues"] != record["checksums"]["dialogues"]:
        warn(f"data={corpus.source.name} has changed since {config.run} was trained on it.")
    splits = splits_to_score(corpus, config.split)
    inferred_with = AblationChange(**trained_with["ablation"]["infer"]).over(card.ablation)
    condition = Condition(
        config.ablation.infer.over(inferred_with),
        config.decoding or Decoding(**trained_with["decoding"]),
        trained_with["seed"] if config.seed is None else config.seed,
    )
    warn_if_missing()
    trained = load_model(config.run, config.hardware)
    with start_run(config, corpus.checksums | folder_checksums(config.run / "model")) as run:
        run.note(model=card.name, trained_by=record["job_key"], cut_short=record.get("cut_short", False))
        run.note(trained_with={"config": trained_with, "choices": record["choices"]})
        note_shortened(run, trained.model, [each for split in splits for each in corpus.split(split)], condition)
        with assemble(config.hardware, partial(load_for_team, config.run, config.hardware)) as team:
            run_evaluations(run, config, trained, team, corpus, splits, condition)
    console.print(f"Run: {run.folder}\nNext: ivcds score predictions={run.folder / 'predictions.jsonl'}")


def _source_of(run: Path, saved: dict[str, Any]) -> Source:
    # A run may come from anyone, so it does not get to choose what code is called.
    if not re.fullmatch(r"ivcds\.data\.\w+\.(read|sample)_\w+", saved["reader"]):
        raise UserError(f"{run} was trained with a reader from outside ivcds, so name its data yourself: data=...")
    return Source(**saved)
