"""Chooses the networks' sizes from the data, the hardware and the time."""

import math
from dataclasses import dataclass
from typing import Any

import torch

from stylediff.base.torch_extra import best_device
from stylediff.stylegan.encoder import EncoderShape
from stylediff.stylegan.generator import GeneratorShape
from stylediff.training.perceptual import FRONT_WIDTHS

# Starting grids of about 16 cells, for frames from 4:3 to 4:1.
_WIDE_GRIDS = [(3, 4), (3, 5), (3, 6), (2, 5), (2, 6), (2, 7), (2, 8)]
_NEARLY_SQUARE = 1.25
# Multiply-adds of the generator's forward pass that a second of training gets through, with all that goes with them.
_WORK_PER_SECOND = {"cpu": 5e9, "mps": 1e11, "cuda": 1e12}
_IMAGES_TO_CONVERGE = {"joint": 500_000, "paper": 5_000_000}
# A block's width is its base, halved at each doubling of the image. The last base is the paper's.
_BASES = [256, 512, 1024, 2048, 4096, 8192]
_RESNET34 = (64,) * 4 + (128,) * 4 + (256,) * 6 + (512,) * 3
_LARGEST_INPUT = 256


@dataclass(frozen=True)
class Machine:
    device: str
    bfloat16: bool

    @classmethod
    def find(cls) -> "Machine":
        """bfloat16 only where the hardware has it: emulated, it is slower than float32."""
        if (device := best_device()) == "cuda":
            return cls(device, torch.cuda.is_bf16_supported(including_emulation=False))
        return cls(device, device == "cpu" and torch.cpu._is_avx512_bf16_supported())

    def work(self, minutes: float) -> float:
        cores = torch.get_num_threads() if self.device == "cpu" else 1
        return 60 * minutes * _WORK_PER_SECOND[self.device] * cores * (1 + self.bfloat16)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device, torch.bfloat16, enabled=self.bfloat16)


@dataclass(frozen=True)
class Plan:
    """`recipe` is "joint", "paper" or "encoder"."""

    recipe: str
    generator: GeneratorShape
    encoder: EncoderShape
    batch: int

    @classmethod
    def from_json(cls, about: dict[str, Any]) -> "Plan":
        shapes = GeneratorShape.from_json(about["generator"]), EncoderShape.from_json(about["encoder"])
        return cls(about["recipe"], *shapes, about["batch"])

    @property
    def resolution(self) -> int:
        return 2 << len(self.generator.widths)


def plan_training(
    recipe: str | None, resolution: int | None, typical: tuple[int, int], machine: Machine, minutes: float
) -> Plan:
    recipe = recipe or ("paper" if machine.device == "cuda" and minutes >= 120 else "joint")
    work_per_image = machine.work(minutes) / _IMAGES_TO_CONVERGE[recipe]
    resolution = resolution or _resolution(typical, work_per_image)
    blocks = resolution.bit_length() - 2
    base = max((base for base in _BASES if _cost(_widths(base, blocks)) <= work_per_image), default=_BASES[0])
    widths, grid = _widths(base, blocks), _grid(*typical)
    # A short run gains more from many steps than from the speed of a larger batch.
    batch = 32 if work_per_image > 2.5e7 else 16
    if recipe == "joint":
        latents = 80 if base <= 512 else 160
        generator = GeneratorShape(widths, latents, latents, mapping_layers=3, mapping_rate=1, grid=grid)
        size = _reduced(generator.size(), _LARGEST_INPUT)
        units = (*FRONT_WIDTHS, *(192, 256, 320)[: max(1, blocks - 4)])
        convs = _convs_to_one_cell(size, 1 + len(set(units)))
        return Plan(recipe, generator, EncoderShape("pooled", units, False, convs, size, 1, one_head=True), batch)
    generator = GeneratorShape(widths, widths[0], widths[0], 8 if base == _BASES[-1] else 2, clamp=256, grid=grid)
    return Plan(recipe, generator, _restyle(generator, None, machine), batch)


def plan_encoder(generator: GeneratorShape, resolution: int | None, machine: Machine) -> Plan:
    return Plan("encoder", generator, _restyle(generator, resolution, machine), 0)


def _restyle(generator: GeneratorShape, resolution: int | None, machine: Machine) -> EncoderShape:
    size = _reduced(generator.size(), min(resolution or _LARGEST_INPUT, _LARGEST_INPUT))
    if machine.device == "cuda" and generator.w_size >= 512:
        return EncoderShape("resnet", _RESNET34, False, _convs_to_one_cell(size, 4), size, 5)
    halvings = max(2, round(math.log2(math.prod(size)) / 2) - 2)
    units = (12, 16, 24, 48, 96, 192)[-halvings:]
    iterations = 2 if machine.device == "cpu" else 5
    return EncoderShape("resnet", units, False, _convs_to_one_cell(size, len(units)), size, iterations)


def _resolution(typical: tuple[int, int], work_per_image: float) -> int:
    """The largest that the data has the detail for, and the budget the time."""
    affordable = 32 if work_per_image < 2e6 else 64 if work_per_image < 5e8 else 128 if work_per_image < 5e9 else 256
    return max(32, min(affordable, 2 ** int(math.log2(math.prod(typical)) / 2)))


def _widths(base: int, blocks: int) -> tuple[int, ...]:
    return tuple(min(max(base >> block, 16), max(128, base // 4), 512) for block in range(blocks))


def _cost(widths: tuple[int, ...]) -> float:
    return sum(1.5 * 9 * 16 * 4**block * width**2 for block, width in enumerate(widths))


def _grid(height: int, width: int) -> tuple[int, int]:
    aspect = max(height, width) / min(height, width)
    if aspect < _NEARLY_SQUARE:
        return 4, 4
    short, long = min(_WIDE_GRIDS, key=lambda grid: abs(math.log(aspect * grid[0] / grid[1])))
    return (short, long) if width > height else (long, short)


def _reduced(size: tuple[int, int], resolution: int) -> tuple[int, int]:
    factor = 2 ** max(0, round(math.log2(math.prod(size) / resolution**2) / 2))
    return size[0] // factor, size[1] // factor


def _convs_to_one_cell(size: tuple[int, int], halvings: int) -> int:
    return max(1, math.ceil(math.log2(max(size))) - halvings)
