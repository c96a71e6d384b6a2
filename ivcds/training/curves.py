from pathlib import Path
from typing import Any

import lightning
import pandas as pd

from ivcds.runtime.files import write_text


class Curves(lightning.Callback):
    """Writes `curves.csv`: a row per epoch. The rows go into checkpoints, so a resumed run keeps them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows: list[dict[str, float]] = []
        self.validated: dict[str, float] = {}

    def on_validation_end(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        scores = {name: value for name, value in trainer.callback_metrics.items() if name.count("/") == 2}
        self.validated = {name.replace("epoch/", "validation/"): float(value) for name, value in scores.items()}

    def on_train_epoch_end(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        loss = float(trainer.callback_metrics["epoch/loss"])
        self.rows.append({"epoch": trainer.current_epoch + 1, "step": trainer.global_step, "train/loss": loss})
        self.rows[-1] |= self.validated
        self.validated = {}
        if trainer.is_global_zero:
            write_text(self.path, pd.DataFrame(self.rows).round(4).to_csv(index=False))

    def state_dict(self) -> dict[str, Any]:
        return {"rows": self.rows}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.rows = state_dict["rows"]
