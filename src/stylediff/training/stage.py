"""What the training loop asks of one stage of a recipe."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from stylediff.stylegan.model import StyleModel
from stylediff.training.pictures import Batch
from stylediff.training.plan import Machine, Plan


class Stage(nn.Module, ABC):
    """Its `state_dict` and its `optimisers` hold all that resuming needs."""

    label: str
    batch: int
    optimisers: list[torch.optim.Optimizer]

    def __init__(self, plan: Plan, machine: Machine) -> None:
        super().__init__()
        self.plan, self.machine = plan, machine

    @abstractmethod
    def step(self, batch: Batch, number: int, progress: float) -> Tensor:
        """Learn from a batch, and return the loss. `progress` runs from 0 to 1 over this stage."""

    @abstractmethod
    def model(self) -> StyleModel:
        """A copy of the result so far."""

    def set_rates(self, rates: list[float], number: int, progress: float) -> None:
        """A short rise, a plateau, and a fall that ends with the budget."""
        share = min(1, (number + 1) / 30, 0.02 + 2.5 * (1 - progress))
        for group, rate in zip(self.optimisers[0].param_groups, rates, strict=True):
            group["lr"] = share * rate
