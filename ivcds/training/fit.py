"""Runs Lightning's loop over a neural model."""

import logging
import sys
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint, Timer, TQDMProgressBar
from lightning.pytorch.loggers import WandbLogger
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.plugins.io import TorchCheckpointIO
from lightning.pytorch.strategies import DDPStrategy

from ivcds.runtime.files import replacing
from ivcds.training.curves import Curves
from ivcds.training.datamodule import DialogueData
from ivcds.training.metrics import TextOverlap
from ivcds.training.module import DriverModule
from ivcds.training.team import Team


class Fitted(NamedTuple):
    seconds: float  # those before a resume included
    steps: int
    best_epoch: int | None
    cut_short: bool


class _Assembled(LightningEnvironment):
    """The team's processes are running already. This also keeps Lightning from taking over under Slurm."""

    creates_processes_externally = True

    def __init__(self, team: Team) -> None:
        super().__init__()
        self.team = team

    def local_rank(self) -> int:
        return self.team.rank

    def node_rank(self) -> int:
        return 0


class _WholeCheckpoints(TorchCheckpointIO):
    """A kill or a full disk leaves the last checkpoint as it was."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        with replacing(Path(path)) as partial, partial.open("wb") as file:
            torch.save(checkpoint, file)


def fit(module: DriverModule, data: DialogueData, folder: Path, wandb_run: Any = None, part: str = "") -> Fitted:
    """Leave the model with the weights that did best on validation. A checkpoint in the folder is resumed.

    `part` tells apart the files and curves of several models that one run trains.
    """
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    logging.getLogger("lightning.pytorch.utilities.rank_zero").setLevel(logging.ERROR)
    recipe, compute, team = module.recipe, module.model.compute, module.team
    suffix = f".{part}" if part else ""
    checkpoint = folder / "checkpoints" / f"last{suffix}.ckpt"
    timer = Timer()
    trainer = lightning.Trainer(
        accelerator=compute.device.type,
        devices=team.size,
        strategy=DDPStrategy(find_unused_parameters=True, broadcast_buffers=False) if team.size > 1 else "auto",
        plugins=[_Assembled(team), _WholeCheckpoints()],
        use_distributed_sampler=False,
        precision="bf16-mixed" if compute.dtype == torch.bfloat16 else "32-true",
        max_epochs=recipe.epochs,
        max_steps=recipe.max_steps or -1,
        accumulate_grad_batches=data.accumulate,
        check_val_every_n_epoch=recipe.validate_every,
        limit_val_batches=1.0 if module.validation else 0,
        num_sanity_val_steps=0,
        reload_dataloaders_every_n_epochs=1,
        log_every_n_steps=10,
        logger=WandbLogger(experiment=wandb_run, prefix=part) if wandb_run else False,
        callbacks=[
            timer,
            TextOverlap(),
            Curves(folder / f"curves{suffix}.csv"),
            TQDMProgressBar(refresh_rate=1 if sys.stdout.isatty() else 25),
            ModelCheckpoint(
                checkpoint.parent, checkpoint.stem, save_on_train_epoch_end=True, enable_version_counter=False
            ),
        ],
        enable_model_summary=False,
        default_root_dir=folder,
    )
    with warnings.catch_warnings():
        # Lightning's advice on workers, eval mode and folders is about things that are so on purpose.
        warnings.filterwarnings("ignore", module="lightning")
        try:
            trainer.fit(module, data, ckpt_path=checkpoint if checkpoint.exists() else None, weights_only=True)
        except SystemExit:  # Lightning's answer to Ctrl-C and SIGTERM
            raise KeyboardInterrupt from None
    module.export_best()
    steps = trainer.global_step
    return Fitted(timer.time_elapsed(), steps, module.best["epoch"], steps == recipe.max_steps)
