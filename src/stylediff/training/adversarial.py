"""The first stage of the paper's recipe: StyleGAN2, with adaptive augmentation."""

import math
from copy import deepcopy

import torch
from torch import Tensor
from torch.nn.functional import softplus

from stylediff.stylegan.generator import Generator
from stylediff.stylegan.model import StyleModel
from stylediff.training.discriminator import Discriminator, augment
from stylediff.training.pictures import Batch
from stylediff.training.plan import Machine, Plan
from stylediff.training.stage import Stage

_RATE = 0.0025
_PENALTIES_EVERY = 16
_MIXING_CHANCE = 0.5
_LONGEST_HALF_LIFE = 10_000
# The chance of augmenting can go from 0 to 1 within this many images; NVIDIA's 500,000 would outlast a short run.
_ADAPTING_IMAGES = 50_000
_TARGET_CERTAINTY, _MOST_AUGMENTED = 0.6, 0.8


class Adversarial(Stage):
    label = "generator"
    chance: Tensor
    path_length: Tensor

    def __init__(self, plan: Plan, machine: Machine) -> None:
        super().__init__(plan, machine)
        self.batch = plan.batch
        self.generator, self.discriminator = Generator(plan.generator), Discriminator(plan.generator)
        self.average = deepcopy(self.generator).requires_grad_(False)
        self.register_buffer("chance", torch.zeros(()))
        self.register_buffer("path_length", torch.zeros(()))
        self.to(machine.device)
        self.optimisers = [
            torch.optim.Adam(network.parameters(), _RATE, (0.0, 0.99), fused=True)
            for network in (self.generator, self.discriminator)
        ]

    def step(self, batch: Batch, number: int, progress: float) -> Tensor:
        images, chance, penalised = batch.pixels, float(self.chance), number % _PENALTIES_EVERY == 0
        with self.machine.autocast():
            made = self.generator(self.generator.to_styles(self._random_w(self.batch))).float()
            of_made = self.discriminator(augment(made, chance))
            of_real = self.discriminator(augment(images, chance))
        generator_loss = softplus(-of_made).mean()
        discriminator_loss = softplus(of_made).mean() + softplus(-of_real).mean()
        # Both networks learn from one pass, which saves a synthesis and a judgement of it each step.
        self.zero_grad()
        torch.autograd.backward(generator_loss, inputs=list(self.generator.parameters()), retain_graph=True)
        torch.autograd.backward(discriminator_loss, inputs=list(self.discriminator.parameters()))
        if penalised:
            torch.autograd.backward(_PENALTIES_EVERY * (self._r1(images, chance) + self._path_penalty()))
        for optimiser in self.optimisers:
            optimiser.step()

        overfits = torch.sign(of_real.detach().sign().mean() - _TARGET_CERTAINTY)
        self.chance.add_(overfits * self.batch / _ADAPTING_IMAGES).clamp_(0, _MOST_AUGMENTED)
        half_life = min(_LONGEST_HALF_LIFE, 0.05 * self.batch * (number + 1))
        for average, current in zip(self.average.parameters(), self.generator.parameters(), strict=True):
            average.lerp_(current.detach(), 1 - 0.5 ** (self.batch / half_life))
        return generator_loss + discriminator_loss

    def model(self) -> StyleModel:
        generator = deepcopy(self.average).eval()
        generator.estimate_average()
        return StyleModel(generator)

    def _random_w(self, count: int) -> Tensor:
        """W+, with the later rows of some images from a second z."""
        device, rows = self.machine.device, len(self.generator.w_average)
        first, second = self.generator.to_w(torch.randn(2 * count, self.plan.generator.z_size, device=device)).chunk(2)
        cuts = torch.randint(1, rows, (count, 1), device=device)
        mixed = (torch.arange(rows, device=device) >= cuts) & (torch.rand(count, 1, device=device) < _MIXING_CHANCE)
        return torch.where(mixed[:, :, None], second[:, None], first[:, None])

    def _r1(self, images: Tensor, chance: float) -> Tensor:
        images = images.detach().requires_grad_()
        [slopes] = torch.autograd.grad(self.discriminator(augment(images, chance)).sum(), images, create_graph=True)
        weight = 0.0002 * math.prod(self.plan.generator.size())
        return weight / 2 * slopes.square().sum((1, 2, 3)).mean()

    def _path_penalty(self) -> Tensor:
        """Keeps a step in W+ about equally large in the image everywhere, which makes the generator easy to invert."""
        w = self._random_w(self.batch // 2)
        made = self.generator(self.generator.to_styles(w))
        probe = torch.randn_like(made) / math.sqrt(made[0, 0].numel())
        [slopes] = torch.autograd.grad((made * probe).sum(), w, create_graph=True)
        lengths = slopes.square().sum(2).mean(1).sqrt()
        self.path_length.lerp_(lengths.detach().mean(), 0.04 if self.path_length else 1)
        return 2 * (lengths - self.path_length).square().mean()
