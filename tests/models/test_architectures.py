"""What every family of networks must do, at tiny size with its real classes."""

import json
from pathlib import Path

import pytest
import torch
import transformers

from ivcds.data.jsonl import write_jsonl
from ivcds.data.sample import sample_dialogues
from ivcds.models.interface import Decoding, Hardware
from ivcds.models.search import search
from ivcds.models.storage import load_model
from ivcds.prompts import Ablation, examples

FEW = [dialogue.model_copy(update={"turns": dialogue.turns[:2]}) for dialogue in sample_dialogues(2, 0)]
BART = {"d_model": 64, "max_position_embeddings": 256, "init_std": 0.1}
BART |= {
    f"{side}_{name}": n
    for side in ("encoder", "decoder")
    for name, n in [("layers", 1), ("attention_heads", 4), ("ffn_dim", 64)]
}
PROPHET = {
    f"num_{side}_{name}": n for side in ("encoder", "decoder") for name, n in [("layers", 1), ("attention_heads", 4)]
}
PROPHET |= {"hidden_size": 64, "encoder_ffn_dim": 64, "decoder_ffn_dim": 64, "init_std": 0.1}
BERT = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 4, "intermediate_size": 64}
T5 = {"d_model": 64, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 4}
# Each model's class, its size, and whose kind of tokenizer it is given.
FAMILIES = {
    "gpt2": ("GPT2LMHeadModel", {"n_embd": 64, "n_layer": 2, "n_head": 4, "initializer_range": 0.1}, "bart"),
    "bart_base": ("BartForConditionalGeneration", BART, "bart"),
    "bart_large": ("BartForConditionalGeneration", BART | {"decoder_layers": 2, "scale_embedding": True}, "bart"),
    "bigbird": ("BigBirdPegasusForConditionalGeneration", BART, "t5"),
    "blenderbot": ("BlenderbotSmallForConditionalGeneration", BART, "bart"),
    "bert2bert": ("BertForPreTraining", BERT | {"initializer_range": 0.1}, "bert"),
    "pegasus": ("PegasusForConditionalGeneration", BART, "t5"),
    "prophetnet": ("ProphetNetForConditionalGeneration", PROPHET, "bert"),
    "t5_large": ("T5ForConditionalGeneration", T5, "t5"),
}
TOKENIZERS = {"bart": "facebook/bart-base", "t5": "google-t5/t5-small", "bert": "google-bert/bert-base-uncased"}


@pytest.fixture(scope="module")
def tokenizers():
    """The real ones, with vocabularies small enough to train in a moment."""
    texts = [side.text for dialogue in FEW for turn in dialogue.turns for side in (turn.assistant, turn.driver) if side]
    texts += [json.dumps(dialogue.model_dump()) for dialogue in FEW]
    real = {kind: transformers.AutoTokenizer.from_pretrained(name) for kind, name in TOKENIZERS.items()}
    return {kind: tokenizer.train_new_from_iterator(texts * 3, 500) for kind, tokenizer in real.items()}


@pytest.mark.parametrize("name", FAMILIES)
def test_it_learns_by_heart_reloads_and_ignores_its_batch(ivcds, tokenizers, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    class_name, size, tokenizer = *FAMILIES[name][:2], tokenizers[FAMILIES[name][2]]
    kind, pad = getattr(transformers, class_name), tokenizer.pad_token_id
    torch.manual_seed(0)
    kind(
        kind.config_class(vocab_size=len(tokenizer), pad_token_id=pad, decoder_start_token_id=2, **size)
    ).save_pretrained("tiny")
    tokenizer.save_pretrained("tiny")
    splits = ("train", "validation")
    write_jsonl(Path("few.jsonl"), [d.model_copy(update={"split": s, "id": s + d.id}) for d in FEW for s in splits])
    recipe = ["epochs=100", "validate_every=100", "made_up_names=0", "batch_size=4"]
    recipe += ["train_old_embeddings=true", f"learning_rate={3e-2 if size is T5 else 8e-3}"]
    overrides = [f"model={name}", "model.checkpoint=tiny", "model.accumulate=1", *(f"recipe.{each}" for each in recipe)]
    overrides += ["data=jsonl", "data.path=few.jsonl", "decoding=greedy", "test=false", "evaluations=[]", "logger=none"]
    assert ivcds("train", *overrides, "hardware.precision=fp32", "hydra.run.dir=run") == 0
    metrics = json.loads(Path("run/metrics.json").read_text())
    assert [metrics[f"validation/{score}"] for score in ("nlu/f1", "pol/f1", "nlg/bleu")] == [100, 100, 100]

    saved = [json.loads(line)["prediction"] for line in Path("run/predictions.jsonl").read_text().splitlines()]
    requests = [example.request for dialogue in FEW for example in examples(dialogue, Ablation())]

    def predicted(**hardware):
        found = load_model(Path("run"), Hardware(**hardware)).model.predict(requests, Decoding())
        return [each.text or [list(action) for action in each.actions] for each in found]

    assert predicted(precision="fp32", batch_size=1) == predicted(precision="fp32", batch_size=64) == saved
    # Rounding to 8 bits may tip a near tie.
    assert sum(rounded != exact for rounded, exact in zip(predicted(), saved, strict=True)) <= 1


@pytest.mark.parametrize("checkpoint", ["google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_a_real_checkpoint_takes_steps_and_gives_generates_tokens(ivcds, checkpoint, tmp_path):
    overrides = [f"model.checkpoint={checkpoint}", "data=sample", "data.limit=1", "recipe.epochs=2"]
    overrides += ["recipe.validate_every=3", "decoding=greedy", "decoding.max_new_tokens=2", "test=false"]
    overrides += ["evaluations=[]", "hardware.precision=fp32", "logger=none", f"hydra.run.dir={tmp_path}"]
    assert ivcds("train", *overrides) == 0
    first, second = (float(line.split(",")[2]) for line in (tmp_path / "curves.csv").read_text().splitlines()[1:])
    assert second < first < 10
    model, greedy = (
        load_model(tmp_path, Hardware(precision="fp32", accelerator="cpu")).model,
        Decoding(max_new_tokens=6),
    )
    queries = [model.query(example.request, greedy) for example in examples(FEW[0], Ablation())][-3:]
    for query, answers in zip(queries, search(model.backend, queries, greedy, 8), strict=True):
        source, opening = model.frame(query.prompt)
        settings = {"do_sample": False, "max_new_tokens": 6, "eos_token_id": query.end}
        settings |= {"decoder_input_ids": torch.tensor([opening])} if source else {}
        expected = model.network.generate(torch.tensor([source or opening]), **settings)[0, len(opening) :].tolist()
        assert list(answers) == [tuple(token for token in expected if token != query.end)]
