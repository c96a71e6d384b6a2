from typing import Any

import lightning
from torch.utils.data import DataLoader

from ivcds.training.sequences import Curriculum
from ivcds.training.team import Team


class DialogueData(lightning.LightningDataModule):
    def __init__(self, curriculum: Curriculum, team: Team, accumulate: int) -> None:
        super().__init__()
        self.curriculum, self.team, self.accumulate = curriculum, team, accumulate

    def train_dataloader(self) -> DataLoader[Any]:
        assert self.trainer
        parts = self.team.size * self.accumulate
        own: Any = [
            (batch, part, parts)
            for batch in self.curriculum.epoch(self.trainer.current_epoch)
            for part in range(self.team.rank, parts, self.team.size)
        ]
        return DataLoader(own, batch_size=None, collate_fn=lambda each: self.curriculum.collate(*each))

    def val_dataloader(self) -> DataLoader[Any]:
        # Prompts are not tensors, and search makes its own batches, so validation is a single step.
        step: Any = [0]
        return DataLoader(step, batch_size=None)
