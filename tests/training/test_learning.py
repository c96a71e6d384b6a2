import pytest
import torch

from ivcds.prompts import Ablation, examples
from ivcds.training.learner import Learner
from ivcds.training.sequences import Curriculum, sequences


def test_a_dialogue_is_one_sequence_that_holds_every_prompt(tiny_model, train_config, dialogues):
    model = tiny_model()
    codec = model.codec
    for dialogue in dialogues[:10]:
        (taught,) = sequences(dialogue, model, train_config().recipe, Ablation())
        targets = set()
        for example in examples(dialogue, Ablation()):
            prompt, answer = codec.prompt(example.request, 0)[0], codec.body(codec.format.answer(example))
            assert taught.tokens[: len(prompt + answer)] == prompt + answer
            targets |= set(range(len(prompt), len(prompt + answer)))
        assert {index for index, weight in enumerate(taught.weights) if weight} == targets


def test_the_papers_recipe_has_a_sequence_per_turn_and_loss_on_every_token(tiny_model, train_config, dialogues):
    taught = list(sequences(dialogues[0], tiny_model(), train_config("recipe=paper").recipe, Ablation()))
    assert len(taught) == len(dialogues[0].turns)
    assert all(all(sequence.weights) for sequence in taught)


def test_batches_are_a_function_of_seed_and_epoch(tiny_model, train_config, dialogues):
    model, recipe = tiny_model(), train_config().recipe
    first, again, other = (Curriculum(dialogues, model, recipe, Ablation(), seed) for seed in (0, 0, 1))
    assert again.epoch(0) != again.epoch(1) == first.epoch(1) != other.epoch(1)
    assert sum(map(len, first.epoch(0))) == len(dialogues)


def plain_loss(network, batch):
    logits = network(batch.tokens).logits.flatten(0, 1)[batch.positions]
    losses = torch.nn.functional.cross_entropy(logits, batch.columns[batch.targets], reduction="none")
    return ((losses * batch.weights).sum() / batch.weights.sum()).item()


@pytest.mark.parametrize("overrides", [[], ["recipe.lora_rank=null"], ["recipe=paper", "recipe.learning_rate=1e-3"]])
def test_exported_weights_have_the_loss_that_training_saw(tiny_model, train_config, dialogues, overrides):
    model, recipe = tiny_model(), train_config("recipe.sampled_negatives=null", *overrides).recipe
    curriculum, learner = Curriculum(dialogues, model, recipe, Ablation(), 0), Learner(model, recipe)
    batch = curriculum.collate(curriculum.epoch(0)[0][:2])
    before = plain_loss(model.network, batch)
    optimizer = torch.optim.Adam(learner.parameters(), recipe.rate(1))
    for _ in range(3):
        optimizer.zero_grad()
        learner(batch).backward()
        optimizer.step()
    learner.export()
    assert plain_loss(model.network, batch) == pytest.approx(learner(batch).item(), abs=1e-4)
    assert plain_loss(model.network, batch) < before - 0.1


def test_parts_of_a_batch_and_checkpointing_give_its_gradient(tiny_model, train_config, dialogues):
    model, recipe, gradients = tiny_model(), train_config().recipe, []
    curriculum = Curriculum(dialogues, model, recipe, Ablation(), 0)
    batch = curriculum.epoch(0)[0][:3]
    for parts in (1, 4):
        torch.manual_seed(0)
        learner = Learner(model, recipe, gradient_checkpointing=parts > 1)
        for part in range(parts):
            (learner(curriculum.collate(batch, part, parts)) / parts).backward()
        gradients.append(torch.cat([p.grad.flatten() for p in learner.parameters() if p.requires_grad]))
    assert torch.allclose(*gradients, atol=1e-5)


def test_the_fast_arithmetic_follows_the_exact_loss_and_gradient(tiny_model, train_config, dialogues):
    recipe, gradients = train_config().recipe, []
    for precision in ("fp32", "auto"):
        model = tiny_model(precision=precision)
        curriculum = Curriculum(dialogues, model, recipe, Ablation(), 0)
        batch = curriculum.collate(curriculum.epoch(0)[0])
        torch.manual_seed(0)
        learner = Learner(model, recipe)
        with torch.autocast("cpu", enabled=model.compute.dtype == torch.bfloat16):
            loss = learner(batch)
        loss.backward()
        assert len(batch.columns) < 3000
        assert loss.item() == pytest.approx(plain_loss(model.network, batch), abs=0.1)
        gradients.append(torch.cat([p.grad.flatten() for p in learner.parameters() if p.requires_grad]))
    assert torch.cosine_similarity(*gradients, dim=0) > 0.99
