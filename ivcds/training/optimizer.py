from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch

_MOMENTUM = 0.9


class MuonAdamW(torch.optim.AdamW):
    """AdamW, except that the groups marked `muon` follow their orthogonalised momentum (Jordan et al., 2024).

    torch's own Muon iterates in bf16, a matrix at a time, which is slow on a processor. Adapters are so narrow
    that the exact answer is cheaper.
    """

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        for group in self.param_groups:
            if group.get("muon"):
                self._orthogonal_step(group)
        super().step()
        return loss

    @torch.no_grad()
    def _orthogonal_step(self, group: dict[str, Any]) -> None:
        alike = defaultdict(list)
        for weight in group["params"]:
            if weight.grad is not None:
                state = self.state[weight]
                if not state:
                    state.update(step=torch.tensor(0.0), momentum=torch.zeros_like(weight))
                ahead = weight.grad.lerp_(state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM)
                wide = (weight, ahead) if len(weight) <= weight.shape[1] else (weight.T, ahead.T)
                alike[wide[0].shape].append(wide)
                weight.grad = None  # so that AdamW passes it by
        for (_, width), pairs in alike.items():
            with torch.autocast(pairs[0][0].device.type, enabled=False):
                updates = torch.stack([update for _, update in pairs])
                sizes, directions = torch.linalg.eigh(updates @ updates.mT)
                scales = sizes.clamp(min=1e-6 * sizes[:, -1:] + 1e-30).rsqrt()
                updates = (directions * scales[:, None]) @ directions.mT @ updates
            for (weight, _), update in zip(pairs, updates, strict=True):
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.add_(update, alpha=-group["lr"] * 0.2 * width**0.5)  # as large as a step of AdamW
