"""train."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from stylediff.api.options import (
    Argument,
    Option,
    Seed,
    SiglipWeights,
)
from stylediff.base.errors import StyleDiffError, refuse_first
from stylediff.base.files import PathLike
from stylediff.base.options import option
from stylediff.base.torch_extra import require_extra

if TYPE_CHECKING:
    from stylediff.embedding.embedded import Skipped
    from stylediff.embedding.load import Source
    from stylediff.training.checkpoint import Run

_RESOLUTIONS = (32, 64, 128, 256, 512, 1024)
_UNGUIDED = "Training goes on without phrases to guide the channels, which will be less distinct."
_WRITTEN_BESIDE_MODEL = ("training.json", "samples.png", "reconstructions.png")


@dataclass(frozen=True)
class Trained:
    """`size` is the generator's height and width. `history` has an entry for each checkpoint."""

    folder: Path
    recipe: str
    size: tuple[int, int]
    steps: int
    minutes: float
    history: tuple[dict[str, Any], ...] = field(repr=False)
    skipped: tuple["Skipped", ...] = field(repr=False)

    @property
    def space(self) -> str:
        """What to give `compare`, `select` and `embed`."""
        return f"stylegan:{self.folder}"


def train(
    *sources: Annotated["Source", Argument("SOURCE...", "The images to learn from: usually both sets.")],
    out: Annotated[PathLike, Option("MODEL", "The folder for the model and its checkpoint.", short="-o")],
    minutes: Annotated[float, Option("M", "How long to train in all, over every resumption.")] = 10,
    resolution: Annotated[
        int | None, Option("R", "32, 64, ... 1024. Default: from the data, the hardware and the time.")
    ] = None,
    recipe: Annotated[
        str | None, Option("NAME", "'joint' (the default on a CPU), or 'paper': StyleGAN2, then ReStyle.")
    ] = None,
    generator: Annotated[PathLike | None, Option("FILE", "Train only an encoder, for this generator.")] = None,
    perceptual: Annotated[
        PathLike | None, Option("FILE", "The perceptual loss's ResNet-18, instead of the Hub's copy.")
    ] = None,
    model: SiglipWeights = None,
    steps: Annotated[int | None, Option("N", "Stop by steps instead of time, to repeat a run.")] = None,
    seed: Seed = 0,
) -> Trained:
    """Train a StyleGAN2 generator and its encoder on the images of all sources, into the folder `out`.

    Called again, it resumes, until `minutes` (or `steps`) have been spent in all. With `generator`, only an encoder is
    trained.
    """
    from stylediff.base.store import content_digest
    from stylediff.embedding.load import open_images
    from stylediff.encoders.restyle import MODEL_IN_FOLDER, model_file
    from stylediff.features.words import available_words

    refuse_first(
        (not sources, "Give at least one source of images."),
        (not 0 < minutes < math.inf, f"{option('minutes')} must be above 0, not {minutes}."),
        (
            (steps is not None and steps < 1) or seed < 0,
            f"{option('steps')} must be 1 or more, and {option('seed')} 0 or more.",
        ),
        (
            resolution not in {None, *_RESOLUTIONS},
            f"{option('resolution')} must be one of {_RESOLUTIONS}, not {resolution}.",
        ),
        (recipe not in {None, "joint", "paper"}, f"Unknown recipe '{recipe}'. Choose 'joint' or 'paper'."),
        (
            recipe == "joint" and generator is not None,
            f"{option('generator')} trains an encoder alone. Leave out {option('recipe')}.",
        ),
    )
    require_extra("Training", "torch")
    tables = [open_images(source, f"source {number}") for number, source in enumerate(sources, 1)]
    folder, given = Path(out).expanduser(), model_file(Path(generator)) if generator else None

    import torch

    from stylediff.stylegan.files import load_model
    from stylediff.training.checkpoint import Run, read_run
    from stylediff.training.loop import CHECKPOINT, Budget, Trainer
    from stylediff.training.perceptual import find_weights
    from stylediff.training.pictures import TrainingSet, open_frames
    from stylediff.training.plan import Machine, plan_encoder, plan_training

    images, machine, budget = TrainingSet(tables), Machine.find(), Budget(minutes, steps)
    inputs, contents = images.identity() + (content_digest(given) if given else ""), images.contents()
    frozen = load_model(given).generator if given else None
    if (folder / CHECKPOINT).exists():
        run = read_run(folder / CHECKPOINT)
        same_inputs = run.is_on(inputs, contents)
        _require_same_run(run, folder, same_inputs, None if given else recipe, None if given else resolution)
    else:
        _require_free(folder)
        typical = images.typical_size()
        if frozen:
            run = Run(plan_encoder(frozen.shape, resolution, machine), inputs)
        else:
            run = Run(plan_training(recipe, resolution, typical, machine, minutes), inputs)
    run.contents = run.contents or contents

    unfinished = not (folder / MODEL_IN_FOLDER).exists() or (run.plan.recipe == "paper" and run.stage == 0)
    if unfinished or budget.spent(run.steps, run.seconds) < 1:
        folder.mkdir(parents=True, exist_ok=True)
        weights = find_weights(perceptual)
        with open_frames(images, run.plan.encoder.input_size, machine.device) as frames, torch.random.fork_rng():
            trainer = Trainer(run, frames, folder, machine, weights)
            if run.plan.recipe == "joint" and (words := available_words(model, _UNGUIDED)):
                trainer.take_guide(images, words, budget)
            trainer.train(budget, seed, frozen)
    history, skipped = tuple(run.history), tuple(images.skipped.values())
    return Trained(folder, run.plan.recipe, run.plan.generator.size(), run.steps, run.seconds / 60, history, skipped)


def _require_free(folder: Path) -> None:
    from stylediff.encoders.restyle import MODEL_IN_FOLDER

    if folder.is_file():
        raise StyleDiffError(f"{folder} is a file. Give a folder as {option('out')}.")
    if taken := next((name for name in (MODEL_IN_FOLDER, *_WRITTEN_BESIDE_MODEL) if (folder / name).exists()), None):
        raise StyleDiffError(
            f"{folder} has a {taken} and no checkpoint to resume from. Give another folder as {option('out')}."
        )


def _require_same_run(run: "Run", folder: Path, same_inputs: bool, recipe: str | None, resolution: int | None) -> None:
    problems: Sequence[tuple[bool, str]] = [
        (not same_inputs, "on other images or another generator"),
        (recipe not in {None, run.plan.recipe}, f"by the recipe '{run.plan.recipe}'"),
        (resolution not in {None, run.plan.resolution}, f"at resolution {run.plan.resolution}"),
    ]
    refuse_first(
        *(
            (applies, f"{folder} was trained {how}. Give another folder as {option('out')}.")
            for applies, how in problems
        )
    )
