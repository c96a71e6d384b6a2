import shutil
import time
from pathlib import Path

from pydantic import NonNegativeInt

from ivcds.cli.evaluating import AblationChange, EvaluatingConfig, note_shortened, run_evaluations, splits_to_score
from ivcds.data.corpus import Corpus, Source, read_corpus
from ivcds.models.interface import Decoding, Model
from ivcds.models.storage import Card, Trained, load_model, save_model
from ivcds.prompts import Ablation, PromptFormat, examples
from ivcds.report.terminal import print_scores
from ivcds.runtime.errors import UserError
from ivcds.runtime.files import folder_checksums
from ivcds.runtime.runs import Run, find_earlier, read_metrics, start_run
from ivcds.runtime.settings import Settings
from ivcds.runtime.terminal import console
from ivcds.scoring.summary import overall
from ivcds.scoring.wordnet import warn_if_missing
from ivcds.training.evaluation import Condition
from ivcds.training.recipe import ModelChoice, Recipe
lazy from ivcds.models.causal import CausalModel
lazy from ivcds.models.hardware import Compute
lazy from ivcds.models.lexicon import LexiconModel
lazy from ivcds.training.fit import fit
lazy from ivcds.training.sequences import Curriculum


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
    needs_torch = config.model.kind != "lexicon" or config.hardware.accelerator == "gpu"
    compute = Compute.choose(config.hardware) if needs_torch else None
    corpus = read_corpus(config.data)
    splits_to_score(corpus, "train")
    splits = splits_to_score(corpus, "test" if config.test else "validation")
    inputs = corpus.checksums | (folder_checksums(Path(config.model.checkpoint)) if config.model.checkpoint else {})
    folder, finished = (config.reuse and find_earlier(config, inputs)) or (None, False)
    if folder and finished:
        metrics = read_metrics(folder)
        print_scores(corpus.label, {config.model.name: metrics}, splits, beside_paper=corpus.source.name == "kvret")
        console.print(f"This job has already finished (reuse=false runs it again): {folder}")
        return overall(metrics, "validation")
    warn_if_missing()
    condition = Condition(config.ablation.infer.over(config.ablation.train), config.decoding, config.seed)
    with start_run(config, inputs, resume=folder) as run:
        run.note(model=config.model.name, compute=compute and compute.describe())
        if run.resumed:
            console.print(f"Resuming {run.folder}")
        if "time/train" in run.metrics:  # it stopped while evaluating
            model = load_model(run.folder, config.hardware).model
        else:
            model = _train(config, corpus, compute, condition, run)
        run_evaluations(run, config, model, corpus, splits, condition, may_log_text=corpus.source.origin != "private")
    console.print(f"Run: {run.folder}\nNext: ivcds simulate run={run.folder}")
    return overall(run.metrics, "validation")


def _train(config: Config, corpus: Corpus, compute: Compute | None, condition: Condition, run: Run) -> Model:
    started = time.perf_counter()
    dialogues, ablation = corpus.split("train"), config.ablation.train
    taught = [example for dialogue in dialogues for example in examples(dialogue, ablation)]
    if not taught:
        raise UserError(f"data={config.data.name}: the train split has no driver's turns and no labels to learn from")
    prompt_format = PromptFormat.learn(config.recipe.prompt, dialogues)
    lexicon = LexiconModel.fit(taught)
    model: Model = lexicon
    seconds = time.perf_counter() - started
    if compute and config.model.kind == "causal":
        model = CausalModel.pretrained(config.model.checkpoint, prompt_format, dialogues, lexicon, compute)
        used = dialogues + corpus.split("validation") + corpus.split("test") * config.test
        note_shortened(run, model, used, condition)
        validation = [
            each for dialogue in corpus.split("validation") for each in examples(dialogue, condition.ablation)
        ]
        curriculum = Curriculum(dialogues, model.codec, config.recipe, ablation, config.seed)
        seconds = time.perf_counter() - started
        seconds += fit(model, curriculum, validation, config.decoding, corpus.source.empty_turn_credit, run)
    card = Card(
        kind=config.model.kind,
        name=config.model.name,
        prompt_format=prompt_format,
        ablation=ablation,
        data=corpus.label,
        data_origin=corpus.source.origin,
    )
    save_model(run.folder, Trained(card, model))
    run.log_metrics({"time/train": seconds})
    shutil.rmtree(run.folder / "checkpoints", ignore_errors=True)
    return model
