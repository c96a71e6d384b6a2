import random
from collections import Counter
from dataclasses import replace

import pytest
import torch

from ivcds.dialogue import Action
from ivcds.models import gpt2, wording
from ivcds.models.causal import CausalModel
from ivcds.models.hardware import Compute
from ivcds.models.interface import Decoding, Hardware
from ivcds.models.products import Int8Product
from ivcds.models.search import Query, search
from ivcds.prompts import Ablation, PromptFormat, PromptStyle, examples

GREEDY = Decoding(max_new_tokens=10)
CONSENSUS = Decoding(max_new_tokens=10, constrained=True, wording="consensus", samples=6)
SAMPLE = Decoding(max_new_tokens=10, wording="sample")


@pytest.fixture(scope="module")
def requests(dialogues):
    return [example.request for dialogue in dialogues[:4] for example in examples(dialogue, Ablation())]


@pytest.fixture(scope="module")
def real_gpt2(dialogues, lexicon):
    def build(precision):
        compute = Compute.choose(Hardware(accelerator="cpu", precision=precision))
        return CausalModel.pretrained(
            "openai-community/gpt2", PromptFormat.learn(PromptStyle(), dialogues), dialogues, lexicon, compute
        )

    return build


def assert_gives_generates_tokens(model, requests):
    queries = [model.query(request, GREEDY) for request in requests]
    for query, answers in zip(queries, search(model.backend, queries, GREEDY, 512), strict=True):
        prompt = torch.tensor([query.prompt])
        expected = model.network.generate(prompt, do_sample=False, max_new_tokens=10, eos_token_id=query.end)
        assert list(answers) == [
            tuple(token for token in expected[0, prompt.shape[1] :].tolist() if token != query.end)
        ]


@pytest.mark.parametrize("backend", ["auto", "transformers"])
def test_greedy_search_gives_generates_tokens(tiny_model, requests, backend):
    assert_gives_generates_tokens(tiny_model(backend=backend), requests)


def test_neighbours_are_training_wordings_with_the_new_values(lexicon, requests):
    opening = next(r for r in requests if r.task == "nlg" and "poi_type" in dict(r.driver_actions))
    wanted = tuple(Action(key, "zoo" if key == "poi_type" else value) for key, value in opening.driver_actions)
    found = lexicon.neighbours(replace(opening, driver_actions=wanted), 3)
    assert 0 < len(found) <= 3 and all("zoo" in text for text in found)
    assert lexicon.neighbours(replace(opening, driver_actions=(Action("unheard of", "zoo"),)), 3) == []


def test_real_gpt2_gives_generates_tokens_on_the_tuned_back_end(real_gpt2, requests):
    model = real_gpt2("fp32")
    assert isinstance(model.backend, gpt2.Gpt2Backend)
    assert_gives_generates_tokens(model, requests[:4])


@pytest.mark.parametrize("rows", [1, 7, 300])
def test_integer_products_never_overflow(rows):
    if not Compute.choose(Hardware(accelerator="cpu")).int8:
        pytest.skip("needs an x86 processor")
    torch.manual_seed(0)
    weight, x = torch.randn(45, 128).sign(), torch.randn(rows, 128).sign()
    assert torch.allclose(Int8Product(weight)(x), x @ weight.T, rtol=0.02, atol=0.01)


@torch.inference_mode()
def test_the_default_precision_stays_close_to_real_gpt2(real_gpt2):
    model = real_gpt2("auto")
    text = model.codec.text("The nearest petrol station is four miles away, and the traffic on the way there is heavy.")
    model.backend.start([text[:length] for length in range(1, len(text) + 1)])
    ours = model.backend.logits(None).log_softmax(-1)
    exact = model.network(torch.tensor([text])).logits[0].log_softmax(-1)
    assert torch.nn.functional.kl_div(ours, exact, log_target=True, reduction="batchmean") < 0.05


@pytest.mark.parametrize(("decoding", "slack"), [(GREEDY, 0), (CONSENSUS, 2), (SAMPLE, 2)])
def test_predictions_depend_on_neither_batch_nor_order_nor_back_end(tiny_model, requests, decoding, slack):
    """Rounding can tip a draw that falls on the edge between two tokens, so sampling has a little slack."""
    expected = tiny_model().predict(requests, decoding)
    singly = tiny_model(batch_size=1).predict(requests[::-1], decoding)[::-1]
    for found in (singly, tiny_model(backend="transformers").predict(requests, decoding)):
        assert sum(one != other for one, other in zip(found, expected, strict=True)) <= slack


def test_a_cache_that_fills_up_changes_nothing(tiny_model, requests, monkeypatch):
    expected = tiny_model().predict(requests, GREEDY)
    monkeypatch.setattr(gpt2, "_CAPACITY", 40)
    assert tiny_model().predict(requests, GREEDY) == expected


def test_seeds_vary_the_wording(tiny_model, requests):
    request = next(request for request in requests if request.task == "nlg")
    assert len(set(tiny_model().predict([replace(request, seed=seed) for seed in range(5)], SAMPLE))) == 5


def test_samples_follow_the_models_probabilities(tiny_model):
    model, decoding = tiny_model(), Decoding(max_new_tokens=1, temperature=0.2)
    prompt = model.codec.text("Find a bakery")
    found = search(model.backend, [Query(prompt, end=-1, samples=2, seed=seed) for seed in range(1000)], decoding, 512)
    best = (model.network(torch.tensor([prompt])).logits[0, -1] / 0.2).softmax(-1).topk(3)
    drawn = sum(map(Counter, found), Counter())
    assert [drawn[token,] / 2000 for token in best.indices.tolist()] == pytest.approx(best.values.tolist(), abs=0.02)


def walk(model, request, chance):
    """A random way through the constraint, to its end."""
    query, tokens = model.query(request, CONSENSUS), ()
    while (token := int(chance.choice(query.constraint(tokens)))) != query.end:
        tokens += (token,)
    return model.codec.prediction(request.task, tokens).actions


def test_constrained_actions_come_from_the_words_or_the_unsaid_profile(tiny_model, requests):
    model, chance, seen = tiny_model(), random.Random(0), 0
    for request in requests * 3:
        if request.task == "pol":
            actions = walk(model, request, chance)
            assert Counter(actions) <= Counter(request.unsaid())
            seen += len(actions)
        elif request.task == "nlu":
            implied = {value for _, value in model.codec.format.implied}
            actions = walk(model, request, chance)
            assert all(value in request.assistant.text or value in implied for _, value in actions)
            seen += len(actions)
    assert seen > 100


def test_constraints_allow_every_answer_that_training_teaches(tiny_model, dialogues):
    model = tiny_model()
    for example in (example for dialogue in dialogues for example in examples(dialogue, Ablation())):
        allowed, answer = model.constraints.of(example.request), model.codec.body(model.codec.format.answer(example))
        assert all(token in allowed(answer[:length]) for length, token in enumerate(answer)), example


def test_consensus_takes_the_wording_most_like_the_rest():
    samples = Counter({"Oslo?": 3, "find a cafe please": 2, "find a cafe": 2, "find a cafe near me": 2})
    assert wording.choose(samples, (), CONSENSUS, 0) == "find a cafe"
    insisting = CONSENSUS.model_copy(update={"say_values": True})
    assert wording.choose(samples, (Action("location", "oslo"),), insisting, 0) == "Oslo?"
