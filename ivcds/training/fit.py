"""Runs Lightning's loop over a causal model."""

import logging
import sys
import warnings
from collections.abc import Sequence

import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint, Timer, TQDMProgressBar
from lightning.pytorch.loggers import WandbLogger

from ivcds.models.causal import CausalModel
from ivcds.models.interface import Decoding
from ivcds.prompts import Example
from ivcds.runtime.runs import Run
from ivcds.training.curves import Curves
from ivcds.training.datamodule import DialogueData
from ivcds.training.metrics import TextOverlap
from ivcds.training.module import DriverModule
from ivcds.training.sequences import Curriculum


def fit(
    model: CausalModel,
    curriculum: Curriculum,
    validation: Sequence[Example],
    decoding: Decoding,
    credit: bool,
    run: Run,
) -> float:
    """Leave the model with the weights that did best on validation. A checkpoint in the run's folder is resumed.

    Returns the seconds that the loop took, those before a resume included.
    """
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    logging.getLogger("lightning.pytorch.utilities.rank_zero").setLevel(logging.ERROR)
    recipe, compute = curriculum.recipe, model.compute
    torch.manual_seed(curriculum.seed)
    quick = decoding.model_copy(update={"wording": "greedy"})  # enough to rank epochs
    module = DriverModule(model, recipe, validation, quick, credit, curriculum.seed)
    checkpoint = run.folder / "checkpoints" / "last.ckpt"
    timer = Timer()
    trainer = lightning.Trainer(
        accelerator=compute.device.type,
        devices=1,
        precision="bf16-mixed" if compute.dtype == torch.bfloat16 else "32-true",
        max_epochs=recipe.epochs,
        max_steps=recipe.max_steps or -1,
        check_val_every_n_epoch=recipe.validate_every,
        limit_val_batches=1.0 if validation else 0,
        num_sanity_val_steps=0,
        reload_dataloaders_every_n_epochs=1,
        log_every_n_steps=10,
        logger=WandbLogger(experiment=run.wandb_run) if run.wandb_run else False,
        callbacks=[
            timer,
            TextOverlap(),
            Curves(run.folder / "curves.csv"),
            TQDMProgressBar(refresh_rate=1 if sys.stdout.isatty() else 25),
            ModelCheckpoint(
                checkpoint.parent, checkpoint.stem, save_on_train_epoch_end=True, enable_version_counter=False
            ),
        ],
        enable_model_summary=False,
        default_root_dir=run.folder,
    )
    with warnings.catch_warnings():
        # Lightning's advice on workers, eval mode and folders is about things that are so on purpose.
        warnings.filterwarnings("ignore", module="lightning")
        try:
            resume = checkpoint if checkpoint.exists() else None
            trainer.fit(module, DialogueData(curriculum, validation), ckpt_path=resume, weights_only=True)
        except SystemExit:  # Lightning's answer to Ctrl-C and SIGTERM
            raise KeyboardInterrupt from None
    module.export_best()
    run.note(
        steps=trainer.global_step, best_epoch=module.best["epoch"], cut_short=trainer.global_step == recipe.max_steps
    )
    return timer.time_elapsed()
