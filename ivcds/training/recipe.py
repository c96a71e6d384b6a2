"""The `recipe` config group."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from ivcds.prompts import PromptStyle, Task
from ivcds.runtime.settings import Settings


class Recipe(Settings):
    epochs: PositiveInt
    max_steps: PositiveInt | None
    batch_size: PositiveInt
    optimizer: Literal["adamw", "muon"]
    learning_rate: PositiveFloat | None
    new_token_learning_rate: PositiveFloat
    schedule: Literal["linear", "constant"]
    weight_decay: NonNegativeFloat
    dropout: bool
    lora_rank: PositiveInt | None
    train_old_embeddings: bool
    sequence: Literal["dialogue", "turn"]
    batch_by_length: bool
    loss_on_prompts: bool
    loss_weights: dict[Task, NonNegativeFloat] = Field(min_length=3)
    sampled_negatives: PositiveInt | None
    made_up_names: float = Field(ge=0, le=1)
    prompt: PromptStyle
    validate_every: PositiveInt

    def rate(self, share: float) -> float:
        """The learning rate that was set, or else this share of the usual one."""
        return self.learning_rate or share * (4.5e-3 if self.lora_rank else 2.5e-4)
