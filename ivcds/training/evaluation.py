"""Asks a model every prompt of a split, under some condition."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from tqdm import tqdm

from ivcds.data.corpus import Corpus
from ivcds.data.names import rename, unseen_name
from ivcds.dialogue import Actions, Dialogue, Split, Utterance
from ivcds.models.codec import TooLong
from ivcds.models.interface import Decoding, Model
from ivcds.models.storage import Trained
from ivcds.prompts import TASKS, Ablation, Example, Prediction, Task, examples
from ivcds.runtime.errors import UserError
from ivcds.runtime.runs import Run
from ivcds.runtime.terminal import warn
from ivcds.scoring.records import Answered
from ivcds.scoring.results import save_results
from ivcds.training.team import Team

Variation = Literal["greedy", "unseen_names", "own_upstream", "no_history", "no_profile", "neither"]


@dataclass(frozen=True)
class Condition:
    ablation: Ablation
    decoding: Decoding
    seed: int
    unseen_names: bool = False
    own_upstream: bool = False  # POL and NLG get the model's own actions for the turn, not the gold ones

    def varied(self, variation: Variation) -> Self:
        match variation:
            case "greedy":
                return replace(self, decoding=Decoding(max_new_tokens=self.decoding.max_new_tokens))
            case "unseen_names":
                return replace(self, unseen_names=True)
            case "own_upstream":
                return replace(self, own_upstream=True)
        history, profile = variation == "no_profile", variation == "no_history"
        ablation = Ablation(history=history and self.ablation.history, profile=profile and self.ablation.profile)
        return replace(self, ablation=ablation)


def note_shortened(run: Run, model: Model, dialogues: Sequence[Dialogue], condition: Condition) -> None:
    """Say how many dialogues lose their oldest turns to fit the model. One that can't be made to fit is refused."""
    shortened = 0
    for dialogue in dialogues:
        try:
            lost = [model.overflow(each.request, condition.decoding) for each in examples(dialogue, condition.ablation)]
        except TooLong as error:
            raise UserError(f"dialogue {dialogue.id}: {error}") from None
        shortened += any(lost)
    run.note(shortened_dialogues=shortened)
    if shortened:
        warn(f"{shortened} of {len(dialogues)} dialogues exceed the model's context and lose their oldest turns.")


def evaluate(
    trained: Trained, team: Team, corpus: Corpus, splits: Sequence[Split], condition: Condition, folder: Path
) -> dict[str, float]:
    """Decode and score each split, and write the records into the folder. The first split is the one reported."""
    credit = corpus.source.empty_turn_credit
    by_split: dict[str, list[Answered]] = {}
    notes: dict[str, float] = {}
    for split in splits:
        dialogues = original = corpus.split(split)
        if condition.unseen_names:
            dialogues = [rename(dialogue, unseen_name, random.Random(dialogue.id)) for dialogue in original]
            notes[f"{split}/renamed_dialogues"] = sum(new != old for new, old in zip(dialogues, original, strict=True))
        started = time.perf_counter()
        asked = [example for dialogue in dialogues for example in examples(dialogue, condition.ablation)]
        asked = [example for example in asked if example.request.task in trained.card.weights]
        if not asked:
            raise UserError(f"data={corpus.source.name}: the {split} split has nothing to score")
        answered = _answer(trained.model, team, asked, condition, f"Decoding {split}")
        by_split[split] = [Answered.of(*pair, split, credit) for pair in answered]
        if split == "test":
            notes["time/decode"] = time.perf_counter() - started
    return save_results(folder, by_split, credit) | notes


def _answer(
    model: Model, team: Team, asked: Sequence[Example], condition: Condition, title: str
) -> list[tuple[Example, Prediction]]:
    def predict(some: Sequence[Example]) -> list[tuple[Example, Prediction]]:
        found = team.ask(model, [replace(example.request, seed=condition.seed) for example in some], condition.decoding)
        shown = tqdm(found, title, len(some), leave=False, unit="prompt", disable=None, smoothing=0)
        return list(zip(some, shown, strict=True))

    if not condition.own_upstream:
        return predict(asked)
    answered: list[tuple[Example, Prediction]] = []
    for task in TASKS:
        own = {(example.id, example.turn, example.request.task): found.actions for example, found in answered}
        answered += predict([_with_upstream(example, own) for example in asked if example.request.task == task])
    return answered


def _with_upstream(example: Example, own: dict[tuple[str, int, Task], Actions]) -> Example:
    request = example.request
    heard = Utterance(text=request.assistant.text, actions=own.get((example.id, example.turn, "nlu")))
    chosen = own.get((example.id, example.turn, "pol"))
    return replace(example, request=replace(request, assistant=heard, driver_actions=chosen))
