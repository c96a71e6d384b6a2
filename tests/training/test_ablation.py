"""What is switched off can change nothing, in training or in inference."""

import pytest
import torch

from ivcds.dialogue import Action, Turn, Utterance
from ivcds.models.interface import Decoding
from ivcds.prompts import Ablation, examples
from ivcds.training.sequences import sequences

OTHER = (Action("poi", "Somewhere Else"),)


def with_other_history(dialogue):
    first = Turn(driver=Utterance(text="Something else entirely.", actions=OTHER))
    return dialogue.model_copy(update={"turns": (first, *dialogue.turns[1:])})


def with_other_profile(dialogue):
    return dialogue.model_copy(update={"profile": OTHER})


CHANGES = [(with_other_history, Ablation(history=False)), (with_other_profile, Ablation(profile=False))]


@pytest.fixture(scope="module")
def dialogue(dialogues):
    return max(dialogues[:10], key=lambda dialogue: len(dialogue.turns))


@pytest.mark.parametrize("recipe", ["default", "paper"])
@pytest.mark.parametrize(("change", "off"), CHANGES)
def test_no_training_logit_of_the_last_turn_changes(tiny_model, train_config, dialogue, change, off, recipe):
    model, recipe = tiny_model(), train_config(f"recipe={recipe}").recipe

    def last_logits(dialogue, ablation):
        *_, last = sequences(dialogue, model, recipe, ablation)
        return model.network(torch.tensor([last.tokens])).logits[0, -3:]

    assert torch.equal(last_logits(dialogue, off), last_logits(change(dialogue), off))
    assert not torch.equal(last_logits(dialogue, Ablation()), last_logits(change(dialogue), Ablation()))


@pytest.mark.parametrize("decoding", ["greedy", "sample", "consensus"])
@pytest.mark.parametrize(("change", "off"), CHANGES)
def test_no_later_prediction_changes(tiny_model, train_config, dialogue, change, off, decoding):
    model = tiny_model()
    decoding: Decoding = train_config(f"decoding={decoding}", "decoding.max_new_tokens=6").decoding

    def later(dialogue, ablation):
        return model.predict([each.request for each in examples(dialogue, ablation) if each.turn > 0], decoding)

    assert later(dialogue, off) == later(change(dialogue), off)
    assert later(dialogue, Ablation()) != later(change(dialogue), Ablation())
