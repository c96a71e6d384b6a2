"""A model from outside the package: its own layer, loss term and config key."""

import torch

from ivcds.models.causal import CausalModel
from ivcds.runtime.settings import Settings


class GatedOptions(Settings):
    penalty: float


class GatedModel(CausalModel):
    Options = GatedOptions

    def add_layers(self):
        body = self.network.transformer
        gate = torch.nn.Linear(body.embed_dim, body.embed_dim, bias=False)
        torch.nn.init.eye_(gate.weight)
        body.ln_f = torch.nn.Sequential(body.ln_f, gate)

    def extra_loss(self, network, hidden, batch):
        gate = network.transformer.ln_f[1].weight
        return self.options.penalty * (gate - torch.eye(len(gate), device=gate.device)).square().sum()
