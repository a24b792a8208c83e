"""The default recipe: generator and encoder learn together, as an autoencoder with one latent for each live channel."""

import math
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stylediff.stylegan.encoder import StepEncoder
from stylediff.stylegan.generator import Generator, StyledConv, ToRgb
from stylediff.stylegan.model import StyleModel
from stylediff.training.guide import Guide
from stylediff.training.perceptual import FRONT_STAGES, FRONT_WIDTHS, Perception
from stylediff.training.pictures import Batch
from stylediff.training.plan import Machine, Plan
from stylediff.training.stage import Stage

_RATES = {"generator": 0.02, "encoder": 0.0015, "mapping": 0.02}
_PIXEL_WEIGHT, _GUIDE_WEIGHT, _PRICE_OF_A_NAT = 1.5, 0.5, 5e-4
# Every latent keeps some signal, so that no channel varies with the data and yet does nothing to the picture.
_MOST_NOISE = 0.6
# The share of the latents that each of the first 3 x 3 layers takes.
_LATENT_SHARES = (0.6, 0.1, 0.1, 0.1, 0.1)
_REMEMBERED, _MEMORY_RATE = 512, 0.01


class Joint(Stage):
    label = "model"
    recent: Tensor
    correlation: Tensor

    def __init__(self, plan: Plan, machine: Machine, perception: Perception, guide: Guide | None) -> None:
        super().__init__(plan, machine)
        latents = plan.generator.w_size
        self.batch, self._guide, self._perception = plan.batch, guide, perception
        self.generator = _with_one_channel_a_latent(Generator(plan.generator))
        self.encoder = StepEncoder(plan.encoder, *self.generator.w_average.shape)
        perception.copy_front_to(self.encoder)
        self.standardise = nn.BatchNorm1d(latents, affine=False, momentum=_MEMORY_RATE)
        self.noise_level = nn.Parameter(torch.full([latents], -1.5))
        self.register_buffer("recent", torch.randn(_REMEMBERED, latents))
        self.register_buffer("correlation", torch.eye(latents))
        self.to(machine.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._reader = nn.Sequential(*list(self.encoder.body)[len(FRONT_WIDTHS) - 1 :], self.encoder.styles[0])
        self._guided = guide.scores.shape[1] if guide else 0
        drawing = [self.generator.start, *self.generator.layers.parameters(), self.noise_level]
        groups: list[dict[str, Any]] = [
            {"params": [parameter for parameter in drawing if parameter.requires_grad]},
            {"params": list(self._reader.parameters()), "weight_decay": 0.05},
            {"params": list(self.generator.mapping.parameters())},
        ]
        self.optimisers = [torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0, fused=True)]

    def step(self, batch: Batch, number: int, progress: float) -> Tensor:
        self.set_rates(list(_RATES.values()), number, progress)
        # The encoder's front is the perceptual network's, so one pass serves both.
        wanted = self._perception.maps(batch.pixels)
        with self.machine.autocast():
            read = self._reader(functional.dropout(wanted[FRONT_STAGES], 0.1))
        standard = self.standardise(read.float())
        self.correlation.lerp_(standard.detach().T @ standard.detach() / len(standard), _MEMORY_RATE)
        # Each latent is a noisy line, and clarity has a price, which keeps it from repeating another.
        noise = self._noise()
        w = standard @ self._separation() * (1 - noise**2).sqrt() + noise * torch.randn_like(standard)
        styles = self.generator.to_styles(w)
        with self.machine.autocast():
            made = self.generator(styles).float()
        pixel_error = functional.mse_loss(made, batch.pixels)
        loss = _PIXEL_WEIGHT * pixel_error + self._perception.error(self._perception.maps(made), wanted)
        penalties = self._guide_error(standard, batch) - _PRICE_OF_A_NAT * noise.log().sum()
        self.zero_grad()
        torch.autograd.backward(loss + penalties + self._mapping_error(w.detach()))
        self.optimisers[0].step()
        return loss

    @torch.no_grad()
    def model(self) -> StyleModel:
        encoder = deepcopy(self.encoder).eval()
        mean, variance = map(self.standardise.get_buffer, ["running_mean", "running_var"])
        to_w = (variance + self.standardise.eps).rsqrt()[:, None] * self._separation() * (1 - self._noise() ** 2).sqrt()
        weight, bias = (encoder.get_parameter(f"styles.0.linear.{name}") for name in ("weight", "bias"))
        weight.copy_(to_w.T @ weight)
        bias.copy_((bias - mean) @ to_w)
        return StyleModel(deepcopy(self.generator).eval(), encoder)

    def _noise(self) -> Tensor:
        return _MOST_NOISE * self.noise_level.sigmoid()

    def _separation(self) -> Tensor:
        """Takes out of the free latents what the guided ones predict, so that the generator must rely on those."""
        guided, matrix = self._guided, torch.eye(len(self.correlation), device=self.correlation.device)
        among_guided = self.correlation[:guided, :guided] + 0.02 * matrix[:guided, :guided]
        # On the CPU, since torch 2.6 has no solver on Apple's devices.
        slopes = torch.linalg.solve(among_guided.cpu(), self.correlation[:guided, guided:].cpu())
        matrix[:guided, guided:] = -slopes.to(matrix.device)
        return matrix * ((self.correlation @ matrix * matrix).sum(0) + 0.01).rsqrt()

    def _guide_error(self, latents: Tensor, batch: Batch) -> Tensor | float:
        if (
            self._guide is None
            or not self._guide.scores.size
            or not (known := np.isin(batch.indices, self._guide.indices)).any()
        ):
            return 0.0
        scores = latents.new_tensor(self._guide.scores[np.searchsorted(self._guide.indices, batch.indices[known])])
        return _GUIDE_WEIGHT * functional.mse_loss(latents[torch.from_numpy(known), : scores.shape[1]], scores)

    def _mapping_error(self, w: Tensor) -> Tensor:
        """The sliced Wasserstein distance of mapped z from recent latents, so that samples can be drawn too."""
        self.recent = torch.cat([w, self.recent[: -len(w)]])
        directions = functional.normalize(torch.randn(32, w.shape[1], device=w.device))
        mapped = self.generator.to_w(torch.randn_like(self.recent))
        return functional.mse_loss((directions @ mapped.T).sort().values, (directions @ self.recent.T).sort().values)


@torch.no_grad()
def _with_one_channel_a_latent(generator: Generator) -> Generator:
    """With the usual dense affine maps, a factor spreads over many channels, and moving one of them shows nothing."""
    latents, first, shares = generator.shape.w_size, 0, iter(_LATENT_SHARES)
    for layer in generator.layers:
        assert isinstance(layer, StyledConv | ToRgb)
        layer.affine.weight.zero_().requires_grad_(False)
        if isinstance(layer, ToRgb):
            layer.weight.mul_(0.1)
            continue
        layer.noise_strength.requires_grad_(False)
        count = round(latents * next(shares, 0))
        layer.affine.weight[:count, first : first + count] = math.sqrt(latents) * torch.eye(count)
        layer.affine.bias[:count] = 0
        first += count
    return generator
