"""One epoch over the same token sequences: our loop, and transformers' stock `Trainer` or `Seq2SeqTrainer`."""

import tempfile
import time
from pathlib import Path
from typing import Any

import torch
import transformers
from hydra import compose, initialize_config_dir

from ivcds.cli.train import Config
from ivcds.data.corpus import Corpus, read_corpus
from ivcds.models.lexicon import LexiconModel
from ivcds.prompts import TASKS, PromptFormat
from ivcds.runtime.command import CONF
from ivcds.runtime.settings import parse
from ivcds.training.evaluation import Condition
from ivcds.training.sequences import Curriculum, Taught
from ivcds.training.teaching import Teaching
from ivcds.training.team import Team

_IGNORED = -100


def time_epoch(engine: str, count: int, model_name: str) -> dict[str, float]:
    overrides = [f"model={model_name}", "recipe.epochs=1", *["hardware.precision=fp32"] * (engine == "ours_fp32")]
    with initialize_config_dir(str(CONF)):
        config = parse(compose("train", overrides), Config)
    dialogues, ablation = read_corpus(config.data).split("train")[:count], config.ablation.train
    with tempfile.TemporaryDirectory() as folder:
        corpus, condition = Corpus(config.data, dialogues), Condition(ablation, config.decoding, config.seed)
        teaching = Teaching(config.model, config.recipe, ablation, config.hardware, corpus, condition, Path(folder))
        prompt_format = PromptFormat.learn(config.recipe.prompt, dialogues)
        model = teaching.pretrained(config.model.decided_kind(), prompt_format, LexiconModel.fit([]))
        started = time.perf_counter()
        if engine.startswith("ours"):
            teaching.fit(model, TASKS, Team())
        else:
            curriculum = Curriculum(dialogues, model, config.recipe, ablation, config.seed)
            _stock_epoch(model, curriculum, folder, by_length=engine == "trainer_by_length")
        return {"seconds": time.perf_counter() - started, "dialogues": len(dialogues)}


def _row(taught: Taught) -> dict[str, list[int]]:
    if taught.source:
        return {"input_ids": list(taught.source), "labels": list(taught.tokens[1:])}
    labels = [token if weight else _IGNORED for token, weight in zip(taught.tokens, taught.weights, strict=True)]
    return {"input_ids": list(taught.tokens), "labels": labels}


def _stock_epoch(model: Any, curriculum: Curriculum, folder: str, by_length: bool) -> None:
    rows = [_row(taught) for batch in curriculum.epoch(0) for taught in batch]
    tokenizer, seq2seq = model.codec.tokenizer, model.network.config.is_encoder_decoder
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    arguments = (transformers.Seq2SeqTrainingArguments if seq2seq else transformers.TrainingArguments)(
        folder,
        num_train_epochs=1,
        per_device_train_batch_size=32 if seq2seq else curriculum.recipe.batch_size,
        train_sampling_strategy="group_by_length" if by_length else "random",
        bf16=model.compute.dtype == torch.bfloat16,
        use_cpu=model.compute.device.type == "cpu",
        save_strategy="no",
        report_to=[],
    )
    collator = transformers.DataCollatorForSeq2Seq(tokenizer, pad_to_multiple_of=8)
    trainer = transformers.Seq2SeqTrainer if seq2seq else transformers.Trainer
    trainer(model.network, arguments, data_collator=collator, train_dataset=rows).train()
