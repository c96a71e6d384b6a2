"""Fast products with a weight matrix that does not change, on a processor."""

import copy
from collections.abc import Callable
from functools import cache, partial

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

type Product = Callable[[Tensor], Tensor]


def weight_of(layer: nn.Linear | Conv1D) -> Tensor:
    """The layer's matrix with a row per output. GPT-2's `Conv1D` stores it the other way round."""
    return layer.weight.detach().T if isinstance(layer, Conv1D) else layer.weight.detach()


def float_product(weight: Tensor, bias: Tensor | None, dtype: torch.dtype) -> Product:
    weight = weight.to(dtype).contiguous()
    bias = None if bias is None else bias.detach().to(dtype)
    if not torch.backends.mkldnn.is_available():
        return lambda x: nn.functional.linear(x.to(dtype), weight, bias).float()
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, 128)
    return lambda x: torch.ops.mkldnn._linear_pointwise(x.to(dtype), packed, bias, "none", [], "").float()


class _IntegerMatrix:
    def __init__(self, weight: Tensor) -> None:
        self.scales = self.largest(weight).clamp_(min=1e-12) / 127
        integers = (weight / self.scales[:, None]).round_()
        self.row_sums = integers.sum(1) * self.scales
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)
        self.packed = self.pack(integers.to(torch.int8).contiguous())

    def largest(self, weight: Tensor) -> Tensor:
        return weight.abs().amax(1)

    def pack(self, integers: Tensor) -> Tensor:
        return torch.ops.onednn.qlinear_prepack(integers, [128, integers.shape[1]])

    def times(self, x: Tensor, offset: Tensor, dtype: torch.dtype) -> Tensor:
        return torch.ops.onednn.qlinear_pointwise(
            x, 1.0, 0, self.packed, self.scales, self.zero_points, offset, 1.0, 0, dtype, "none", [], ""
        )


class _MatrixWithoutVnni(_IntegerMatrix):
    """Here oneDNN's product packs the weights again at every call, and its 1 by 1 convolution does not."""

    GEOMETRY = ([1, 1], [0, 0], [1, 1], 1)  # stride, padding, dilation and groups

    def largest(self, weight: Tensor) -> Tensor:
        # Neighbouring products are summed in 16 bits, so each two neighbours together must keep to 8 bits too.
        return super().largest(weight).maximum(super().largest(weight[:, :-1:2] + weight[:, 1::2]))

    def pack(self, integers: Tensor) -> Tensor:
        shape = [1, integers.shape[1], 1, 8]
        return torch.ops.onednn.qconv_prepack(integers[:, :, None, None], self.scales, 1.0, 0, *self.GEOMETRY, shape)

    def times(self, x: Tensor, offset: Tensor, dtype: torch.dtype) -> Tensor:
        image = x.contiguous().view(1, 1, *x.shape).permute(0, 3, 1, 2)
        weights = (self.packed, self.scales, self.zero_points, offset)
        y = torch.ops.onednn.qconv_pointwise(image, 1.0, 0, *weights, *self.GEOMETRY, 1.0, 0, dtype, "none", [], "")
        return y.permute(0, 2, 3, 1).view(len(x), -1)


@cache
def _matrix_class() -> type[_IntegerMatrix]:
    """Asks by trying, since ONEDNN_MAX_CPU_ISA can switch off what the processor has."""
    total = _IntegerMatrix(torch.ones(64, 64)).times(
        torch.full((4, 64), 255, dtype=torch.uint8), torch.zeros(64), torch.float32
    )
    return _IntegerMatrix if abs(total[0, 0].item() - 255 * 64) < 1 else _MatrixWithoutVnni


class Int8Product:
    """Rounds each token's input to 8 bits on its own scale, so a result never depends on the rest of the batch.

    A few of a transformer's channels are far larger than the rest, and would leave those no precision. So each
    channel is centred, and its size is shared evenly between input and weight (SmoothQuant, Xiao et al. 2023),
    as measured on `typical` inputs.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None = None, typical: Tensor | None = None) -> None:
        centre, spread = torch.zeros(weight.shape[1]), torch.ones(weight.shape[1])
        if typical is not None:
            centre = typical.mean(0)
            spread = (typical - centre).abs().amax(0)
            spread = spread.clamp(min=max(spread.median().item(), 1e-6))  # a channel that slept may wake
        smoothing = (spread / weight.abs().amax(0).clamp(min=1e-6)).sqrt()
        self.gain, self.shift = 1 / smoothing, -centre / smoothing
        self.bias = weight @ centre + (0 if bias is None else bias.detach())
        self.matrix = _matrix_class()(weight * smoothing)
        # oneDNN's fast kernels take unsigned inputs: they are raised going in, and the offset takes that out.
        self.offset = -128 * self.matrix.row_sums

    def __call__(self, x: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
        x = torch.addcmul(self.shift, x, self.gain)
        step = x.abs().amax(-1, keepdim=True).clamp_(min=1e-20).div_(127)
        integers = x.mul_(step.reciprocal()).round_().to(torch.int8).view(torch.uint8).add_(128)
        y = self.matrix.times(integers, self.offset, dtype)
        return torch.addcmul(self.bias.to(dtype), y, step.to(dtype), out=y)


def with_int8_products(network: nn.Module, run: Callable[[nn.Module], object]) -> nn.Module:
    """A twin of the network, sharing its weights, whose linear layers multiply in 8 bits."""

    def forward(product: Product, x: Tensor) -> Tensor:
        return product(x.flatten(end_dim=-2)).unflatten(0, x.shape[:-1])

    twin = copy.deepcopy(network, {id(weight): weight for weight in network.parameters()})
    for layer, typical in typical_inputs(twin, run).items():
        if len(typical) and type(layer) in (nn.Linear, Conv1D):  # a subclass may do more than multiply
            layer.forward = partial(forward, Int8Product(weight_of(layer), layer.bias, typical))
    return twin


def typical_inputs(network: nn.Module, run: Callable[[nn.Module], object]) -> dict[nn.Module, Tensor]:
    """What each linear layer is given during `run(network)`, less the first position, which is unlike any other."""
    seen: dict[nn.Module, Tensor] = {}

    def record(layer: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        seen[layer] = arguments[0][..., 1:, :].flatten(end_dim=-2).float()

    layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear | Conv1D)]
    hooks = [layer.register_forward_pre_hook(record) for layer in layers]
    with torch.no_grad():
        run(network)
    for hook in hooks:
        hook.remove()
    return seen
