from collections.abc import Sequence
from itertools import batched
from typing import Any

import lightning
from torch.utils.data import DataLoader

from ivcds.prompts import Example
from ivcds.training.sequences import Curriculum

_VALIDATION_PROMPTS = 512  # at a time


class DialogueData(lightning.LightningDataModule):
    def __init__(self, curriculum: Curriculum, validation: Sequence[Example]) -> None:
        super().__init__()
        self.curriculum, self.validation = curriculum, validation

    def train_dataloader(self) -> DataLoader[Any]:
        assert self.trainer
        batches: Any = self.curriculum.epoch(self.trainer.current_epoch)
        return DataLoader(batches, batch_size=None, collate_fn=self.curriculum.collate)

    def val_dataloader(self) -> DataLoader[Any]:
        # Examples are not tensors, so a batch is their indices.
        chunks: Any = list(batched(range(len(self.validation)), _VALIDATION_PROMPTS, strict=False))
        return DataLoader(chunks, batch_size=None, collate_fn=list)
