"""Makes the weights that training leaves alone cheap: 8-bit products, forward and backward."""

from typing import Any

import torch
from torch import Tensor, nn

from ivcds.models.products import Int8Product, weight_of


class Int8Adapted:
    """The arithmetic of a frozen linear layer with a LoRA adapter of scale one."""

    def __init__(self, frozen: Any, typical: Tensor, down: nn.Linear, up: nn.Linear, dtype: torch.dtype) -> None:
        self.product = Int8Product(weight_of(frozen), frozen.bias, typical)
        self.transposed = Int8Product(weight_of(frozen).T)
        self.down, self.up, self.dtype = down, up, dtype

    def __call__(self, x: Tensor) -> Tensor:
        down, up = self.down.weight.to(self.dtype), self.up.weight.to(self.dtype)
        return _Adapted.apply(x.flatten(end_dim=-2), down, up, self).unflatten(0, x.shape[:-1])


class _Adapted(torch.autograd.Function):
    """Written out so that the adapter's share is added in place, in both directions."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, down: Tensor, up: Tensor, layer: Int8Adapted) -> Tensor:
        rounded = x.to(layer.dtype)
        narrow = rounded @ down.T
        ctx.layer = layer
        ctx.save_for_backward(rounded, narrow, down, up)
        return layer.product(x, layer.dtype).addmm_(narrow, up.T)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        x, narrow, down, up = ctx.saved_tensors
        through_up = gradient @ up
        through_all = ctx.layer.transposed(gradient, ctx.layer.dtype).addmm_(through_up, down)
        return through_all, through_up.T @ x, (narrow.T @ gradient).T, None
