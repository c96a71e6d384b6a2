"""Makes the layers that training leaves alone cheap: 8-bit products, forward and backward."""

from typing import Any

import torch
from torch import Tensor, nn

from ivcds.models.products import Int8Product, weight_of


class _Through(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, layer: FrozenLinear) -> Tensor:
        ctx.layer = layer
        return layer.product(x, layer.dtype)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        return ctx.layer.transposed(gradient, ctx.layer.dtype), None


class FrozenLinear(nn.Module):
    def __init__(self, layer: Any, typical: Tensor, dtype: torch.dtype) -> None:
        super().__init__()
        self.product = Int8Product(weight_of(layer), layer.bias, typical)
        self.transposed = Int8Product(weight_of(layer).T)
        self.dtype = dtype

    def forward(self, x: Tensor) -> Tensor:
        return _Through.apply(x.flatten(end_dim=-2), self).unflatten(0, x.shape[:-1])
