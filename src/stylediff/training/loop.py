"""Runs a recipe's stages within a budget, with checkpoints."""

import json
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import torch

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import replacing
from stylediff.base.options import option
from stylediff.base.progress import time_left
from stylediff.encoders.restyle import MODEL_IN_FOLDER
from stylediff.features.words import Words
from stylediff.stylegan.files import save_model
from stylediff.stylegan.generator import Generator
from stylediff.training.adversarial import Adversarial
from stylediff.training.checkpoint import Run, restore, save_checkpoint
from stylediff.training.guide import Guide, choose_phrases
from stylediff.training.inversion import Inversion
from stylediff.training.joint import Joint
from stylediff.training.perceptual import Perception
from stylediff.training.pictures import Frames, TrainingSet
from stylediff.training.plan import Machine
from stylediff.training.sheets import Judge
from stylediff.training.stage import Stage

CHECKPOINT = "checkpoint.safetensors"

_ADVERSARIAL_SHARE = 0.75
_SECONDS_BETWEEN_CHECKPOINTS = 30
_GUIDE_SHARE, _MOST_GUIDED = 0.2, 10_000
_WORST_LOSS = 1e4
_PIXELS_JUDGED = 2**21


@dataclass(frozen=True)
class Budget:
    """With `steps`, the clock does not count, and a run can be repeated exactly."""

    minutes: float
    steps: int | None

    def spent(self, steps: int, seconds: float) -> float:
        return steps / self.steps if self.steps else seconds / (60 * self.minutes)


class Trainer:
    def __init__(self, run: Run, frames: Frames, folder: Path, machine: Machine, weights: Path | None) -> None:
        self.run, self._frames, self._folder, self._machine = run, frames, folder, machine
        self._started = time.monotonic() - run.seconds
        self._guide: Guide | None = None
        height, width = run.plan.encoder.input_size
        judged = min(512, max(40, _PIXELS_JUDGED // (height * width)), 40 + len(frames))
        typical = frames.batch(judged, [0]).pixels
        torch.manual_seed(0)
        self._perception = Perception(weights, typical[:128], machine.bfloat16)
        self._judge = Judge(typical, self._perception, folder)

    def take_guide(self, images: TrainingSet, words: Words, budget: Budget) -> None:
        """A resumed run reads the same images, from the cache, and keeps its phrases."""
        run = self.run
        seconds = None if budget.steps else max(1e-3, 60 * budget.minutes * _GUIDE_SHARE - run.seconds)
        at_most = min(_MOST_GUIDED, run.plan.batch * (budget.steps or _MOST_GUIDED))
        vectors, indices = images.embed(words.encoder, at_most, seconds)
        count = run.plan.generator.w_size * 2 // 5
        run.phrases = run.phrases or choose_phrases(words.vocabulary, vectors, count)
        self._guide = Guide.of(words.vocabulary, run.phrases, vectors, indices)

    def train(self, budget: Budget, seed: int, generator: Generator | None) -> None:
        run = self.run
        torch.manual_seed(seed)
        stage = self._stage(generator)
        if run.steps:
            restore(self._folder / CHECKPOINT, stage)
        else:  # Marks the folder as this run's.
            save_checkpoint(self._folder / CHECKPOINT, run, stage)
        if isinstance(stage, Adversarial):
            self._run_stage(stage, budget, _ADVERSARIAL_SHARE, seed)
            run.stage, run.stage_start = 1, (run.steps, run.seconds)
            torch.manual_seed(seed)
            stage = self._stage(stage.model().generator)
        self._run_stage(stage, budget, 1, seed)

    def _stage(self, generator: Generator | None) -> Stage:
        plan = self.run.plan
        if plan.recipe == "joint":
            return Joint(plan, self._machine, self._perception, self._guide)
        if plan.recipe == "paper" and self.run.stage == 0:
            return Adversarial(plan, self._machine)
        return Inversion(plan, self._machine, self._perception, generator or Generator(plan.generator))

    def _run_stage(self, stage: Stage, budget: Budget, end: float, seed: int) -> None:
        """At least one step, so that even a tiny budget leaves a whole model."""
        run = self.run
        run.seconds = time.monotonic() - self._started
        start, next_checkpoint = budget.spent(*run.stage_start), run.seconds + _SECONDS_BETWEEN_CHECKPOINTS / 3
        batches = self._frames.batches(stage.batch, seed, run.steps)
        with closing(batches), time_left(f"Training the {stage.label}", budget.spent(run.steps, run.seconds)) as show:
            try:
                while (spent := budget.spent(run.steps, run.seconds)) < end or run.steps == run.stage_start[0]:
                    if run.seconds > next_checkpoint:
                        took = self._checkpoint(stage)
                        next_checkpoint = run.seconds + took + max(_SECONDS_BETWEEN_CHECKPOINTS, 20 * took)
                    torch.manual_seed(hash((seed, run.steps)))
                    progress = min(1, (spent - start) / max(end - start, 1e-9))
                    loss = stage.step(next(batches), run.steps - run.stage_start[0], progress).item()
                    if not abs(loss) < _WORST_LOSS:
                        raise self._diverged()
                    run.steps, run.seconds = run.steps + 1, time.monotonic() - self._started
                    show(budget.spent(run.steps, run.seconds), f"step {run.steps:,}, loss {loss:.3f}")
            except KeyboardInterrupt:
                self._checkpoint(stage)
                raise
        self._checkpoint(stage)

    def _checkpoint(self, stage: Stage) -> float:
        """Returns the seconds that it took."""
        run, began = self.run, time.monotonic()
        if not all(tensor.isfinite().all() for tensor in stage.state_dict().values()):
            raise self._diverged()
        model = stage.model()
        entry = {"stage": stage.label, "steps": run.steps, "seconds": round(run.seconds, 1)}
        if not isinstance(stage, Inversion) or not run.history:
            entry["feature_distance"] = self._judge.feature_distance(model)
        if model.encoder:
            entry["reconstruction_error"] = self._judge.reconstruction_error(model)
        run.history.append(entry)
        save_model(model, self._folder / MODEL_IN_FOLDER)
        with replacing(self._folder / "training.json") as partial:
            partial.write_text(
                json.dumps(
                    {"generator": "stylediff", "schema": 1, "phrases": run.phrases, "history": run.history}, indent=2
                )
            )
        # Last, so that a run never counts as finished before its model is written.
        save_checkpoint(self._folder / CHECKPOINT, run, stage)
        return time.monotonic() - began

    def _diverged(self) -> StyleDiffError:
        kept = (
            f"The checkpoint of step {self.run.history[-1]['steps']:,} is kept" if self.run.history else "None is saved"
        )
        return StyleDiffError(
            f"Training diverged at step {self.run.steps:,}. {kept}; run the command with another "
            f"{option('seed')} to go on."
        )
