"""Features of an ImageNet ResNet-18, in which two pictures are close if they look alike."""

import warnings
from copy import deepcopy
from itertools import pairwise
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike
from stylediff.base.options import option
from stylediff.encoders.checkpoint import hub_file
from stylediff.stylegan.encoder import ResnetUnit, StepEncoder
from stylediff.stylegan.folding import fold_batch_norms

HUB_ID = "timm/resnet18.a1_in1k"
REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"
# The stem and the units of the first two stages.
FRONT_STAGES, FRONT_WIDTHS = 2, (64, 64, 64, 128, 128)
# ImageNet's standard deviation, for pixels from -1 to 1.
_PIXEL_SPREAD = 0.45


class ResnetStages(nn.Module):
    """The stem and the first three stages, under the checkpoint's names."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1, self.layer2, self.layer3 = (
            nn.Sequential(ResnetUnit(inputs, outputs), ResnetUnit(outputs, outputs))
            for inputs, outputs in pairwise([64, 64, 128, 256])
        )

    def forward(self, images: Tensor) -> list[Tensor]:
        x = (images / _PIXEL_SPREAD).to(self.conv1.weight.dtype, memory_format=torch.channels_last)
        maps = [functional.max_pool2d(self.bn1(self.conv1(x)).relu_(), 3, 2, 1)]
        for stage in self.layer1, self.layer2, self.layer3:
            maps.append(stage(maps[-1]))
        return maps


class Perception:
    """Frozen, on the device of the `typical` images, which set how much each channel counts."""

    def __init__(self, weights: Path | None, typical: Tensor, bfloat16: bool) -> None:
        self._stored = ResnetStages().eval()
        if weights:
            try:
                tensors = load_file(weights)
                self._stored.load_state_dict({name: tensors[name] for name in self._stored.state_dict()})
            except Exception as error:  # Each kind of wrong file fails in its own way.
                raise StyleDiffError(f"{weights} is not the model.safetensors of {HUB_ID}.") from error
        network = deepcopy(self._stored)
        fold_batch_norms(network)
        self.maps = network.to(typical.device, torch.bfloat16 if bfloat16 else None).requires_grad_(False).forward
        self._weights = [_importance(maps.float()) for maps in self.maps(typical)]

    def error(self, made: list[Tensor], wanted: list[Tensor]) -> Tensor:
        """Between two batches' `maps`: about 2 if they are unrelated."""
        parts = zip(made, wanted, self._weights, strict=True)
        return torch.stack([((a - b).square().mean(0).float() * weights).mean() for a, b, weights in parts]).mean()

    @torch.no_grad()
    def copy_front_to(self, encoder: StepEncoder) -> None:
        """So that the encoder starts by computing `maps(target)[FRONT_STAGES]`."""
        encoder.conv1.weight.zero_()[:, :3] = self._stored.conv1.weight / _PIXEL_SPREAD
        encoder.relu.weight.zero_()
        sources = [self._stored.bn1, *self._stored.layer1, *self._stored.layer2]
        for target, source in zip([encoder.bn1, *encoder.body], sources, strict=False):
            target.load_state_dict(source.state_dict())


def _importance(maps: Tensor) -> Tensor:
    """Channels count equally, and the middle of the frame, where the subject tends to be, more than the corners."""
    variances = maps.var(0).mean((1, 2))
    rows, columns = (torch.linspace(-1, 1, 2 * side + 1).to(maps)[1::2] for side in maps.shape[2:])
    centrality = torch.exp(-3 * (rows[:, None] ** 2 + columns**2)) + 0.12
    return centrality / centrality.mean() / (variances + 0.1 * variances.mean() + 1e-4)[:, None, None]


def find_weights(given: PathLike | None) -> Path | None:
    if given:
        return Path(given).expanduser()
    try:
        return hub_file(HUB_ID, REVISION, "model.safetensors", f"give its model.safetensors as {option('perceptual')}")
    except StyleDiffError as error:
        warnings.warn(f"The perceptual loss uses random features, which gives a weaker model. {error}", stacklevel=1)
        return None
