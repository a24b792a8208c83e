"""The second stage of the paper's recipe: a ReStyle encoder for a frozen generator."""

from copy import deepcopy

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from stylediff.stylegan.encoder import StepEncoder
from stylediff.stylegan.generator import Generator
from stylediff.stylegan.model import StyleModel
from stylediff.training.perceptual import Perception
from stylediff.training.pictures import Batch
from stylediff.training.plan import Machine, Plan
from stylediff.training.stage import Stage

_PERCEPTUAL_WEIGHT = 0.8


class Inversion(Stage):
    label = "encoder"
    batch = 8

    def __init__(self, plan: Plan, machine: Machine, perception: Perception, generator: Generator) -> None:
        super().__init__(plan, machine)
        self.generator = generator.requires_grad_(False).eval()
        self.encoder = StepEncoder(plan.encoder, *generator.w_average.shape)
        self._perception = perception
        self.to(machine.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._live = StyleModel(self.generator, self.encoder)
        self.optimisers = [torch.optim.Adam(self.encoder.parameters(), betas=(0.9, 0.99), fused=True)]

    def step(self, batch: Batch, number: int, progress: float) -> Tensor:
        # ReStyle's rate for its own wide encoder; narrow ones bear more.
        self.set_rates([1e-4 if self.plan.encoder.widths[-1] >= 512 else 1e-3], number, progress)
        self.zero_grad()
        images, wanted = batch.pixels, self._perception.maps(batch.pixels)
        w, current = self.generator.w_average, self._live.average_view.expand_as(images)
        for _ in range(self.plan.encoder.iterations):
            with self.machine.autocast():
                w = w + self.encoder(torch.cat([images, current], 1))
                current = self._live.view(w).float()
            loss = mse_loss(current, images) + _PERCEPTUAL_WEIGHT * self._perception.error(
                self._perception.maps(current), wanted
            )
            torch.autograd.backward(loss)
            w, current = w.detach(), current.detach()
        self.optimisers[0].step()
        return loss

    def model(self) -> StyleModel:
        return StyleModel(self.generator, deepcopy(self.encoder).eval())
