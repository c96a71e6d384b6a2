import math
from collections.abc import Sequence
from typing import Any

import lightning
import torch
from torch import Tensor

from ivcds.models.interface import Decoding
from ivcds.prompts import Example
from ivcds.runtime.memory import free_memory
from ivcds.scoring.summary import overall
from ivcds.training.learner import Learner
from ivcds.training.metrics import ActionF1
from ivcds.training.optimizer import MuonAdamW
from ivcds.training.recipe import Recipe
from ivcds.training.sequences import Batch
from ivcds.training.team import Team

_WARM_UP = 0.05  # of all steps


class DriverModule(lightning.LightningModule):
    """Learns, decodes the validation split after each epoch, and remembers the weights that did best."""

    def __init__(
        self,
        learner: Learner,
        recipe: Recipe,
        validation: Sequence[Example],
        decoding: Decoding,
        credit: bool,
        seed: int,
        team: Team,
    ) -> None:
        super().__init__()
        self.learner, self.model, self.recipe, self.seed = learner.train(), learner.model, recipe, seed
        self.validation, self.decoding, self.team = validation, decoding, team
        self.f1 = torch.nn.ModuleDict({task: ActionF1(credit) for task in ("nlu", "pol")})
        self.best: dict[str, Any] = {"score": -math.inf, "epoch": None, "weights": {}}
        self.strict_loading = False  # checkpoints hold only the weights that move

    def configure_optimizers(self) -> Any:
        recipe, steps = self.recipe, self.trainer.estimated_stepping_batches
        moving = self._moving()
        adapters = [moving.pop(name) for name in list(moving) if ".lora_" in name]
        new_tokens = [moving.pop(name) for name in list(moving) if ".changes." in name]
        groups = [
            {"params": adapters, "muon": recipe.optimizer == "muon"},
            {"params": new_tokens, "lr": recipe.new_token_learning_rate},
            {"params": list(moving.values())},
        ]
        optimizer = MuonAdamW(
            groups, lr=recipe.rate(self.model.RATE_SHARE), weight_decay=recipe.weight_decay, fused=True
        )

        def rate(step: int) -> float:
            linear = min((step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps), 1)
            return max(linear, 0) if recipe.schedule == "linear" else 1

        return [optimizer], [{"scheduler": torch.optim.lr_scheduler.LambdaLR(optimizer, rate), "interval": "step"}]

    def configure_gradient_clipping(self, optimizer: Any, *_: Any, **__: Any) -> None:
        torch.nn.utils.clip_grad_norm_([weight for group in optimizer.param_groups for weight in group["params"]], 1.0)

    def on_train_batch_start(self, batch: Batch, index: int) -> None:
        if self.recipe.dropout:  # a resumed run must draw the same
            torch.manual_seed(hash((self.seed, self.current_epoch, index, self.team.rank)))

    def training_step(self, batch: Batch) -> Tensor:
        loss = self.learner(batch)
        self.log("train/loss", loss, prog_bar=True)
        self.log("epoch/loss", loss, on_step=False, on_epoch=True, batch_size=1, sync_dist=True)
        return loss

    def on_validation_model_eval(self) -> None:
        free_memory()
        self.learner.export()

    def validation_step(self, _: int) -> dict[str, Any]:
        requests = [example.request for example in self.validation]
        with torch.autocast(self.device.type, enabled=False):  # the back end chooses its own precision
            predictions = list(self.team.predict(self.model, requests, self.decoding))
        wordings = []
        for example, prediction in zip(self.validation, predictions, strict=True):
            if (task := example.request.task) == "nlg":
                wordings.append((prediction.text, example.reference.text))
            else:
                f1: Any = self.f1[task]
                f1.update(prediction.actions, example.reference.actions)
        for task, f1 in self.f1.items():
            if f1.update_called:
                self.log(f"epoch/{task}/f1", f1, batch_size=1)
        return {"wordings": wordings}

    def on_validation_end(self) -> None:
        self.model.drop_backend()
        free_memory()
        score = overall({name: float(value) for name, value in self.trainer.callback_metrics.items()}, "epoch")
        if score >= self.best["score"]:
            weights = {name: weight.detach().to("cpu", copy=True) for name, weight in self._moving().items()}
            self.best = {"score": score, "epoch": self.current_epoch + 1, "weights": weights}

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["state_dict"] = {name: checkpoint["state_dict"][name] for name in self._moving()}
        checkpoint["best"] = self.best

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.best = checkpoint["best"]

    def export_best(self) -> None:
        """With no validation, the last weights are the best."""
        self.load_state_dict(self.best["weights"], strict=False)
        self.learner.export()

    def _moving(self) -> dict[str, torch.nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}
