"""A run's state as one safetensors file, from which it resumes. docs/formats.md describes it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file

from stylediff.base.errors import StyleDiffError, require_known_format
from stylediff.base.options import option
from stylediff.stylegan.files import save_tensors
from stylediff.training.plan import Plan
from stylediff.training.stage import Stage

FORMAT_VERSION = 2


@dataclass
class Run:
    """`inputs` stands for the images' names and any generator, and `contents` for what some of the images hold.

    Version 1 has no `contents`. `stage_start` is this stage's first step and second.
    """

    plan: Plan
    inputs: str
    contents: list[str | None] = field(default_factory=list)
    stage: int = 0
    stage_start: tuple[int, float] = (0, 0.0)
    steps: int = 0
    seconds: float = 0.0
    phrases: list[str] = field(default_factory=list)
    history: list[dict[str, Any]] = field(default_factory=list)

    def is_on(self, inputs: str, contents: list[str | None]) -> bool:
        """An image that could not be read, then or now, says nothing either way."""
        pairs = zip(self.contents, contents, strict=False)
        return self.inputs == inputs and all(then == now for then, now in pairs if then and now)


def save_checkpoint(path: Path, run: Run, stage: Stage) -> None:
    tensors = {f"stage.{name}": tensor for name, tensor in stage.state_dict().items()}
    for number, optimiser in enumerate(stage.optimisers):
        for index, slots in optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser{number}.{index}.{name}": tensor for name, tensor in slots.items()}
    save_tensors(tensors, {"stylediff-training": json.dumps({"version": FORMAT_VERSION, **asdict(run)})}, path)


def read_run(path: Path) -> Run:
    try:
        with safe_open(path, "pt") as file:
            about = json.loads(file.metadata()["stylediff-training"])
    except (SafetensorError, KeyError, TypeError):
        raise StyleDiffError(
            f"{path} is damaged, or is not from stylediff. Give another folder as {option('out')}."
        ) from None
    require_known_format(about.pop("version"), FORMAT_VERSION, path)
    return Run(**about | {"plan": Plan.from_json(about["plan"])})


def restore(path: Path, stage: Stage) -> None:
    tensors = load_file(path)
    stage.load_state_dict({name: tensors[f"stage.{name}"] for name in stage.state_dict()})
    for number, optimiser in enumerate(stage.optimisers):
        parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
        state: dict[int, dict[str, Any]] = {}
        for key, tensor in tensors.items():
            if key.startswith(f"optimiser{number}."):
                _, index, name = key.split(".")
                # The fused optimiser pairs values by their place in memory, so the layouts must agree.
                like = parameters[int(index)].detach()
                state.setdefault(int(index), {})[name] = like.clone().copy_(tensor) if tensor.ndim else tensor.clone()
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
