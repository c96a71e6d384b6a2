import math
from collections.abc import Sequence
from typing import Any

import lightning
import torch
from torch import Tensor

from ivcds.models.causal import CausalModel
from ivcds.models.interface import Decoding
from ivcds.prompts import Example
from ivcds.scoring.summary import overall
from ivcds.training.learner import Learner
from ivcds.training.metrics import ActionF1
from ivcds.training.optimizer import MuonAdamW
from ivcds.training.recipe import Recipe
from ivcds.training.sequences import Batch

_WARM_UP = 0.05  # of all steps


class DriverModule(lightning.LightningModule):
    """Learns, decodes the validation split after each epoch, and remembers the weights that did best."""

    def __init__(
        self,
        model: CausalModel,
        recipe: Recipe,
        validation: Sequence[Example],
        decoding: Decoding,
        credit: bool,
        seed: int,
    ) -> None:
        super().__init__()
        self.model, self.recipe, self.validation, self.decoding, self.seed = model, recipe, validation, decoding, seed
        self.learner = Learner(model, recipe).train()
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
        optimizer = MuonAdamW(groups, lr=recipe.learning_rate, weight_decay=recipe.weight_decay, fused=True)

        def rate(step: int) -> float:
            linear = min((step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps), 1)
            return max(linear, 0) if recipe.schedule == "linear" else 1

        return [optimizer], [{"scheduler": torch.optim.lr_scheduler.LambdaLR(optimizer, rate), "interval": "step"}]

    def configure_gradient_clipping(self, optimizer: Any, *_: Any, **__: Any) -> None:
        torch.nn.utils.clip_grad_norm_([weight for group in optimizer.param_groups for weight in group["params"]], 1.0)

    def on_train_epoch_start(self) -> None:
        torch.manual_seed(hash((self.seed, self.current_epoch)))  # so that a resumed run draws the same dropout

    def training_step(self, batch: Batch) -> Tensor:
        loss = self.learner(batch)
        self.log("train/loss", loss, prog_bar=True)
        self.log("epoch/loss", loss, on_step=False, on_epoch=True, batch_size=len(batch.targets))
        return loss

    def on_validation_model_eval(self) -> None:
        self.learner.export(self.model)

    def validation_step(self, indices: list[int]) -> dict[str, Any]:
        examples = [self.validation[index] for index in indices]
        with torch.autocast(self.device.type, enabled=False):  # the back end chooses its own precision
            predictions = self.model.predict([example.request for example in examples], self.decoding)
        wordings = []
        for example, prediction in zip(examples, predictions, strict=True):
            if (task := example.request.task) == "nlg":
                wordings.append((prediction.text, example.reference.text))
            else:
                f1: Any = self.f1[task]
                f1.update(prediction.actions, example.reference.actions)
                self.log(f"epoch/{task}/f1", f1, batch_size=1)
        return {"wordings": wordings}

    def on_validation_end(self) -> None:
        self.model.drop_backend()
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
        self.learner.export(self.model)

    def _moving(self) -> dict[str, torch.nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}
