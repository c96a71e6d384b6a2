"""The plain scoring functions, in the shapes that Lightning wants."""

from collections import Counter
from typing import Any

import lightning
import torch
import torchmetrics

from ivcds.dialogue import Actions
from ivcds.scoring.actions import COUNTS, action_scores, count_actions
from ivcds.scoring.overlap import count_overlap, overlap_scores


class ActionF1(torchmetrics.Metric):
    higher_is_better = True
    totals: torch.Tensor

    def __init__(self, empty_turn_credit: bool) -> None:
        super().__init__(sync_on_compute=False)  # every process is given every prediction
        self.empty_turn_credit = empty_turn_credit
        self.add_state("totals", torch.zeros(len(COUNTS), dtype=torch.long), dist_reduce_fx="sum")

    def update(self, prediction: Actions, reference: Actions) -> None:
        counts = count_actions(prediction, reference)
        self.totals += self.totals.new_tensor([counts[name] for name in COUNTS])

    def compute(self) -> torch.Tensor:
        totals = dict(zip(COUNTS, self.totals.tolist(), strict=True))
        return torch.tensor(action_scores(totals, self.empty_turn_credit)["f1"])


class TextOverlap(lightning.Callback):
    """Logs BLEU, ROUGE-L, METEOR and GLEU of the (prediction, reference) pairs that validation steps return."""

    def on_validation_epoch_start(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        self.totals: Counter[str] = Counter()

    def on_validation_batch_end(self, trainer: Any, module: Any, outputs: Any, *_: Any, **__: Any) -> None:
        for prediction, reference in outputs["wordings"]:
            self.totals.update(count_overlap(prediction, reference))

    def on_validation_epoch_end(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        if self.totals:
            module.log_dict({f"epoch/nlg/{name}": score for name, score in overlap_scores(self.totals).items()})
