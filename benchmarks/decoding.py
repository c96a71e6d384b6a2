"""Greedy decoding of the same prompts with the same weights: ours, transformers' `generate` and CTranslate2."""

import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import ctranslate2
import torch
from omegaconf import OmegaConf
from torch.nn.utils.rnn import pad_sequence

from ivcds.data.corpus import Source, read_corpus
from ivcds.models.codec import Tokens
from ivcds.models.interface import Decoding, Hardware
from ivcds.models.search import Query, search
from ivcds.models.storage import load_model
from ivcds.prompts import Ablation, examples
from ivcds.runtime.command import CONF
from ivcds.scoring.records import Answered
from ivcds.scoring.summary import HEADLINE, count_dialogues, summarise

type Decoder = Callable[[Sequence[Query]], list[Tokens]]

_GREEDY = Decoding()


def time_decoding(engine: str, run: Path, every: int, live: bool) -> dict[str, float]:
    """Decode every so many of the test dialogues: together, or as a live driver does, a prompt at a time."""
    model: Any = load_model(
        run, Hardware(accelerator="cpu", precision="fp32" if engine == "ours_fp32" else "auto")
    ).model
    source = Source.model_validate(OmegaConf.to_container(OmegaConf.load(CONF / "data" / "kvret.yaml")))
    corpus = read_corpus(source)
    asked = [example for dialogue in corpus.split("test")[::every] for example in examples(dialogue, Ablation())]
    queries = [model.query(example.request, _GREEDY) for example in asked]
    decode = _decoder(engine, model, run, queries)
    warm_up = next(examples(corpus.split("train")[0], Ablation()))
    decode([model.query(warm_up.request, _GREEDY)])
    started = time.perf_counter()
    answers = [decode([query])[0] for query in queries] if live else decode(queries)
    seconds = time.perf_counter() - started
    records = [
        Answered.of(example, model.codec.prediction(example.request.task, tokens), "test", True)
        for example, tokens in zip(asked, answers, strict=True)
    ]
    scores = summarise(records, count_dialogues(records), True)
    found = {name: scores[name] for name in HEADLINE if name in scores}
    return {"seconds": seconds, "prompts": len(asked), "turns": scores["nlg/prompts"], **found}


def _decoder(engine: str, model: Any, run: Path, asked: Sequence[Query]) -> Decoder:
    def ours(queries: Sequence[Query]) -> list[Tokens]:
        return [next(iter(found)) for found in search(model.backend, queries, _GREEDY, 512)]

    if engine.startswith("ours"):
        return ours
    if engine == "ctranslate2_fp32":
        return _in_batches(_ctranslate2(model, run, "float32", {}), 64)
    if engine == "ctranslate2":
        # Its int8 can derail and run on to the limit. Stopping each answer where ours ends keeps the work the same.
        lengths = dict(zip(asked, map(len, ours(asked)), strict=True))
        return _in_batches(_ctranslate2(model, run, "int8", lengths), 64)
    return _in_batches(_generate(model), 1 if engine == "generate_singly" else 32)


def _in_batches(decode: Decoder, size: int) -> Decoder:
    """Batches of one task and similar length, which is what suits both peers best."""

    def decode_all(queries: Sequence[Query]) -> list[Tokens]:
        answers: dict[Query, Tokens] = {}
        for end in {query.end for query in queries}:
            alike = sorted((query for query in queries if query.end == end), key=lambda query: len(query.prompt))
            for batch in batched(alike, size, strict=False):
                answers.update(zip(batch, decode(batch), strict=True))
        return [answers[query] for query in queries]

    return decode_all


def _generate(model: Any) -> Decoder:
    network = model.network.to(model.compute.dtype)

    def decode(queries: Sequence[Query]) -> list[Tokens]:
        end, (sources, openings) = queries[0].end, zip(*(model.frame(query.prompt) for query in queries), strict=True)
        rows, side = (sources, "right") if sources[0] else (openings, "left")
        opened = {"decoder_input_ids": torch.tensor(openings)} if sources[0] else {}
        tokens = pad_sequence([torch.tensor(row) for row in rows], True, -1, side)
        output = network.generate(
            tokens.clamp(min=0),
            attention_mask=(tokens >= 0).long(),
            do_sample=False,
            max_new_tokens=_GREEDY.max_new_tokens,
            eos_token_id=end,
            pad_token_id=end,
            **opened,
        )
        return [tuple(token for token in row if token != end) for row in output[:, max(map(len, openings)) :].tolist()]

    return decode


def _ctranslate2(model: Any, run: Path, precision: str, lengths: dict[Query, int]) -> Decoder:
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(str(run / "model")).convert(
            folder, quantization=precision, force=True
        )
        generator = ctranslate2.Generator(folder, compute_type=precision, intra_threads=torch.get_num_threads())
    spell = model.codec.tokenizer.convert_ids_to_tokens

    def decode(queries: Sequence[Query]) -> list[Tokens]:
        steps_left = [iter(range(lengths.get(query, _GREEDY.max_new_tokens))) for query in queries]
        results = generator.generate_batch(
            [spell(list(query.prompt)) for query in queries],
            end_token=[queries[0].end],
            max_length=max(len(query.prompt) for query in queries) + _GREEDY.max_new_tokens,
            include_prompt_in_result=False,  # which also reads the prompt in one pass
            callback=lambda step: next(steps_left[step.batch_id], None) is None,
        )
        return [tuple(result.sequences_ids[0][: _GREEDY.max_new_tokens]) for result in results]

    return decode
