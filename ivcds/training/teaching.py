"""From a corpus and the settings to a trained model."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

lazy import torch

from ivcds.data.corpus import Corpus
from ivcds.models.interface import Hardware, Model
from ivcds.models.kinds import ModelChoice, neural_class
from ivcds.models.lexicon import LexiconModel
from ivcds.models.per_task import PerTask
from ivcds.models.storage import Card, Trained
from ivcds.prompts import TASKS, Ablation, Example, PromptFormat, Task, examples
from ivcds.runtime.errors import UserError
from ivcds.runtime.memory import free_memory
from ivcds.runtime.runs import Run
from ivcds.training.evaluation import Condition, note_shortened
from ivcds.training.recipe import Recipe
from ivcds.training.team import Team
lazy from ivcds.models.hardware import Compute
lazy from ivcds.models.neural import NeuralModel
lazy from ivcds.training.datamodule import DialogueData
lazy from ivcds.training.fit import Fitted, fit
lazy from ivcds.training.learner import Learner
lazy from ivcds.training.module import DriverModule
lazy from ivcds.training.sequences import Curriculum


@dataclass(frozen=True)
class Teaching:
    choice: ModelChoice
    recipe: Recipe
    ablation: Ablation
    hardware: Hardware
    corpus: Corpus
    condition: Condition  # of validation
    folder: Path

    @cached_property
    def taught(self) -> list[Example]:
        taught = [example for dialogue in self.corpus.split("train") for example in examples(dialogue, self.ablation)]
        if not taught:
            raise UserError(f"data={self.corpus.source.name}: the train split has no driver's turns and no labels")
        return taught

    def train(self, team: Team, run: Run | None = None, test: bool = False) -> tuple[Trained, float]:
        """The model, and the seconds that it took. Only the team's first process has the run."""
        started = time.perf_counter()
        prompt_format = PromptFormat.learn(self.recipe.prompt, self.corpus.split("train"))
        kind, lexicon = self.choice.decided_kind(), LexiconModel.fit(self.taught)
        tasks = [task for task in TASKS if any(example.request.task == task for example in self.taught)]
        per_task = self.choice.per_task and kind != "lexicon"
        weights: dict[Task, Any] = {task: task if per_task else "." for task in tasks}
        models: dict[Any, Model] = {}
        seconds = time.perf_counter() - started
        for part in dict.fromkeys(weights.values()) if kind != "lexicon" else ():
            model = models[part] = self.pretrained(kind, prompt_format, lexicon)
            if run and len(models) == 1:
                splits = self.corpus.split("train") + self.corpus.split("validation") + self.corpus.split("test") * test
                note_shortened(run, model, splits, self.condition)
            fitted = self.fit(model, [part] if per_task else tasks, team, run and run.wandb_run)
            free_memory()
            seconds += fitted.seconds
            if run:
                run.note(steps=fitted.steps, best_epoch=fitted.best_epoch, cut_short=fitted.cut_short)
        card = Card(
            kind=kind,
            options=self.choice.model_extra or {},
            name=self.choice.label,
            prompt_format=prompt_format,
            ablation=self.ablation,
            weights=weights,
            data=self.corpus.label,
            data_origin=self.corpus.source.origin,
        )
        return Trained(card, PerTask(models) if per_task else models.get(".", lexicon)), seconds

    def help(self, team: Team) -> Model:
        return self.train(team)[0].model

    def pretrained(self, kind: str, prompt_format: PromptFormat, lexicon: LexiconModel) -> NeuralModel:
        torch.manual_seed(self.condition.seed)  # for whatever weights the checkpoint lacks, and the adapters
        dialogues, compute = self.corpus.split("train"), Compute.choose(self.hardware)
        options = self.choice.checked_options()
        return neural_class(kind).pretrained(
            self.choice.checkpoint, prompt_format, dialogues, lexicon, compute, options
        )

    def fit(self, model: NeuralModel, tasks: Sequence[Task], team: Team, wandb_run: Any = None) -> Fitted:
        started, seed = time.perf_counter(), self.condition.seed
        curriculum = Curriculum(self.corpus.split("train"), model, self.recipe, self.ablation, seed, tasks)
        asked = (
            each for dialogue in self.corpus.split("validation") for each in examples(dialogue, self.condition.ablation)
        )
        module = DriverModule(
            Learner(model, self.recipe, self.choice.gradient_checkpointing),
            self.recipe,
            [example for example in asked if example.request.task in tasks],
            self.condition.decoding.model_copy(update={"wording": "greedy"}),  # enough to rank epochs
            self.corpus.source.empty_turn_credit,
            seed,
            team,
        )
        data, preparing = DialogueData(curriculum, team, self.choice.accumulate), time.perf_counter() - started
        fitted = fit(module, data, self.folder, wandb_run, part=tasks[0] if self.choice.per_task else "")
        return fitted._replace(seconds=fitted.seconds + preparing)
