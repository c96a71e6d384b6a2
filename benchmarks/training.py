"""One epoch over the same token sequences: our loop, and transformers' stock `Trainer`."""

import tempfile
import time
from pathlib import Path
from typing import Any

import torch
import transformers
from hydra import compose, initialize_config_dir

from ivcds.cli.train import Config
from ivcds.data.corpus import read_corpus
from ivcds.models.causal import CausalModel
from ivcds.models.hardware import Compute
from ivcds.models.lexicon import LexiconModel
from ivcds.prompts import PromptFormat
from ivcds.runtime.command import CONF
from ivcds.runtime.runs import Run
from ivcds.runtime.settings import parse
from ivcds.training.fit import fit
from ivcds.training.sequences import Curriculum

_IGNORED = -100


def time_epoch(engine: str, count: int) -> dict[str, float]:
    with initialize_config_dir(str(CONF)):
        config = parse(
            compose("train", ["recipe.epochs=1", *["hardware.precision=fp32"] * (engine == "ours_fp32")]), Config
        )
    dialogues = read_corpus(config.data).split("train")[:count]
    prompt_format, compute = PromptFormat.learn(config.recipe.prompt, dialogues), Compute.choose(config.hardware)
    model = CausalModel.pretrained(config.model.checkpoint, prompt_format, dialogues, LexiconModel.fit([]), compute)
    curriculum = Curriculum(dialogues, model.codec, config.recipe, config.ablation.train, config.seed)
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        if engine.startswith("ours"):
            fit(model, curriculum, [], config.decoding, False, Run(Path(folder), {}, resumed=False))
        else:
            _stock_epoch(model, curriculum, folder, by_length=engine == "trainer_by_length")
        return {"seconds": time.perf_counter() - started, "dialogues": len(dialogues)}


def _stock_epoch(model: CausalModel, curriculum: Curriculum, folder: str, by_length: bool) -> None:
    rows = [
        {"input_ids": list(tokens), "labels": [t if w else _IGNORED for t, w in zip(tokens, weights, strict=True)]}
        for batch in curriculum.epoch(0)
        for tokens, weights in batch
    ]
    tokenizer: Any = model.codec.tokenizer
    tokenizer.pad_token = tokenizer.eos_token
    arguments = transformers.TrainingArguments(
        folder,
        num_train_epochs=1,
        per_device_train_batch_size=curriculum.recipe.batch_size,
        train_sampling_strategy="group_by_length" if by_length else "random",
        bf16=model.compute.dtype == torch.bfloat16,
        use_cpu=model.compute.device.type == "cpu",
        save_strategy="no",
        report_to=[],
    )
    collator = transformers.DataCollatorForSeq2Seq(tokenizer, pad_to_multiple_of=8)
    transformers.Trainer(model.network, arguments, data_collator=collator, train_dataset=rows).train()
