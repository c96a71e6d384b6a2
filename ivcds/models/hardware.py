"""What this machine really does fast."""

from dataclasses import dataclass
from typing import Self

import torch

from ivcds.models.interface import Hardware
from ivcds.runtime.errors import UserError
from ivcds.runtime.memory import keep_freed_memory

_THREADS = torch.get_num_threads()  # torch's choice, or the share that a launcher gave this process


@dataclass(frozen=True)
class Compute:
    """A `Hardware` setting with every `auto` decided."""

    hardware: Hardware
    device: torch.device
    dtype: torch.dtype
    int8: bool  # products with weights that don't change are done in 8-bit integers

    @classmethod
    def choose(cls, hardware: Hardware) -> Self:
        if hardware.accelerator == "gpu" and not torch.cuda.is_available():
            raise UserError("hardware=gpu, but torch finds no CUDA GPU here; use hardware=cpu")
        gpu = hardware.accelerator != "cpu" and torch.cuda.is_available()
        if gpu and hardware.devices > torch.cuda.device_count():
            raise UserError(f"hardware.devices={hardware.devices}, but there are {torch.cuda.device_count()} GPUs here")
        fast_int8 = not gpu and torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2", False)
        if hardware.precision == "int8" and not fast_int8:
            raise UserError("hardware.precision=int8 needs an x86 processor with AVX2, and hardware=cpu")
        fast_bf16 = torch.cuda.is_bf16_supported(including_emulation=False) if gpu else _processor_has_bf16()
        mixed = hardware.precision in ("auto", "int8")
        bf16 = hardware.precision == "bf16" or (mixed and fast_bf16)
        torch.set_num_threads(hardware.threads or max(_THREADS // hardware.devices, 1))
        keep_freed_memory()
        torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape, and every step has another
        device = torch.device("cuda" if gpu else "cpu")
        return cls(hardware, device, torch.bfloat16 if bf16 else torch.float32, mixed and bool(fast_int8))

    @property
    def gelu(self) -> torch.nn.GELU:
        """GPT-2's activation. The erf form is five times as fast as its tanh form, and as close as 8 bits can tell."""
        return torch.nn.GELU("tanh" if self.dtype == torch.float32 and not self.int8 else "none")

    def describe(self) -> dict[str, str | int]:
        precision = "int8+" * self.int8 + ("bf16" if self.dtype == torch.bfloat16 else "fp32")
        device = torch.cuda.get_device_name() if self.device.type == "cuda" else "cpu"
        return {"device": device, "precision": precision, "threads": torch.get_num_threads()}


def _processor_has_bf16() -> bool:
    capabilities = torch.cpu.get_capabilities()
    native = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    # oneDNN's own answer counts emulation as support, but it alone knows of ONEDNN_MAX_CPU_ISA.
    return bool(native and torch.ops.mkldnn._is_mkldnn_bf16_supported())
