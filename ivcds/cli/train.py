import inspect
import shutil
from functools import partial
from pathlib import Path

from pydantic import NonNegativeInt

from ivcds.cli.evaluating import AblationChange, EvaluatingConfig, load_for_team, run_evaluations, splits_to_score
from ivcds.data.corpus import Source, read_corpus
from ivcds.models.interface import Decoding
from ivcds.models.kinds import ModelChoice, neural_class
from ivcds.models.storage import load_model, save_model
from ivcds.prompts import Ablation
from ivcds.report.terminal import print_scores
from ivcds.runtime.files import checksum, folder_checksums
from ivcds.runtime.runs import find_earlier, read_metrics, start_run
from ivcds.runtime.settings import Settings
from ivcds.runtime.sweeps import point_to
from ivcds.runtime.terminal import console
from ivcds.scoring.summary import overall
from ivcds.scoring.wordnet import warn_if_missing
from ivcds.training.evaluation import Condition
from ivcds.training.recipe import Recipe
from ivcds.training.teaching import Teaching
from ivcds.training.team import assemble
lazy from ivcds.models.hardware import Compute


class Ablations(Settings):
    train: Ablation
    infer: AblationChange


class Config(EvaluatingConfig):
    model: ModelChoice
    recipe: Recipe
    ablation: Ablations
    data: Source
    decoding: Decoding
    seed: NonNegativeInt
    test: bool
    reuse: bool


def main(config: Config) -> float:
    """Returns the validation score, for Hydra's sweepers."""
    config.model.checked_options()
    needs_torch = config.model.kind != "lexicon" or config.hardware.accelerator == "gpu"
    compute = Compute.choose(config.hardware) if needs_torch else None
    corpus = read_corpus(config.data)
    splits_to_score(corpus, "train")
    splits = splits_to_score(corpus, "test" if config.test else "validation")
    inputs = corpus.checksums | _model_checksums(config.model)
    folder, finished = (config.reuse and find_earlier(config, inputs)) or (None, False)
    if folder and finished:
        point_to(folder)
        metrics = read_metrics(folder)
        print_scores(corpus.label, {config.model.label: metrics}, splits, beside_paper=corpus.is_the_papers)
        console.print(f"This job has already finished (reuse=false runs it again): {folder}")
        return overall(metrics, "validation")
    warn_if_missing()
    condition = Condition(config.ablation.infer.over(config.ablation.train), config.decoding, config.seed)
    with start_run(config, inputs, resume=folder) as run:
        run.note(model=config.model.label, compute=compute and compute.describe())
        if run.resumed:
            console.print(f"Resuming {run.folder}")
        teaching = Teaching(
            config.model, config.recipe, config.ablation.train, config.hardware, corpus, condition, run.folder
        )
        saved = "time/train" in run.metrics  # it stopped while evaluating
        others_work = partial(load_for_team, run.folder, config.hardware) if saved else teaching.help
        with assemble(config.hardware, others_work) as team:
            if saved:
                trained = load_model(run.folder, config.hardware)
            else:
                trained, seconds = teaching.train(team, run, config.test)
                save_model(run.folder, trained)
                run.log_metrics({"time/train": seconds})
            shutil.rmtree(run.folder / "checkpoints", ignore_errors=True)
            run_evaluations(run, config, trained, team, corpus, splits, condition)
    console.print(f"Run: {run.folder}\nNext: ivcds simulate run={run.folder}")
    return overall(run.metrics, "validation")


def _model_checksums(choice: ModelChoice) -> dict[str, str]:
    checksums = folder_checksums(Path(choice.checkpoint)) if choice.checkpoint else {}
    if ":" in choice.kind:
        checksums[choice.kind] = checksum(Path(inspect.getfile(neural_class(choice.kind))))
    return checksums
