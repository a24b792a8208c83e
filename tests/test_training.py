import json
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from conftest import write_scenes
from PIL import Image
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import stylediff
from stylediff import StyleDiffError
from stylediff.data.readers import read_table
from stylediff.encoders.siglip import CALIBRATION
from stylediff.features.axes import Axes
from stylediff.features.vocabulary import Vocabulary
from stylediff.stylegan.encoder import StepEncoder
from stylediff.stylegan.files import load_model
from stylediff.training import loop, perceptual
from stylediff.training import plan as planning
from stylediff.training.adversarial import Adversarial
from stylediff.training.discriminator import augment
from stylediff.training.guide import choose_phrases
from stylediff.training.inversion import Inversion
from stylediff.training.joint import Joint
from stylediff.training.pictures import TrainingSet, open_frames
from stylediff.training.plan import Machine, plan_encoder, plan_training


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    torch.manual_seed(0)
    save_file(perceptual.ResnetStages().state_dict(), path := tmp_path_factory.mktemp("resnet") / "model.safetensors")
    return path


@pytest.fixture
def train(weights, few, tmp_path, monkeypatch):
    """Narrow generators, on one thread, which is quicker for them. The runs of the command have the planned size."""
    monkeypatch.setattr(planning, "_cost", lambda widths: np.inf)
    monkeypatch.setattr(planning, "_widths", lambda base, blocks: (48, *[16] * (blocks - 1)))
    threads = torch.get_num_threads()
    torch.set_num_threads(1)

    def trained(*sources, out="model", **options):
        return stylediff.train(
            *(sources or [few]), out=tmp_path / out, **{"perceptual": weights, "resolution": 32} | options
        )

    yield trained
    torch.set_num_threads(threads)


def fail_at(monkeypatch, stage, when, failure):
    step = stage.step

    def failing(self, batch, number, progress):
        return failure() if number == when else step(self, batch, number, progress)

    monkeypatch.setattr(stage, "step", failing)


def interrupt():
    raise KeyboardInterrupt


def test_it_learns_resumes_and_compares(train, day, night):
    first, trained = train(day, night, steps=1), train(day, night, steps=200)
    assert (trained.steps, trained.size, trained.history[0]) == (200, (24, 40), first.history[0])
    for measure in "reconstruction_error", "feature_distance":
        assert trained.history[-1][measure] < 0.4 * first.history[0][measure]
    assert all(Image.open(trained.folder / name).width >= 1200 for name in ("samples.png", "reconstructions.png"))
    assert train(day, night, steps=200).history == trained.history

    result = stylediff.compare(day, night, space=trained.space, rank="paper", top=1, pca=True)
    at_night = [path.endswith("night.png") for path in result.b.paths]
    assert abs(np.corrcoef(result.findings[0].profile.b, at_night)[0, 1]) > 0.6
    first_frame, *_, last_frame = map(np.mean, result.findings[0].traversals[0])
    assert abs(first_frame - last_frame) > 25
    first_photo, *_, last_photo = result.findings[0].retouched[0]
    assert "<h3>Retouched photos" in result.to_html()
    assert first_photo.size == (128, 72)
    assert (np.mean(first_photo) - np.mean(last_photo)) * np.sign(first_frame - last_frame) > 25
    assert Image.open(stylediff.generate(trained.folder, 1, trained.folder / "made").paths[0]).size == (40, 24)


@pytest.mark.parametrize(("recipe", "stages"), [("joint", [Joint]), ("paper", [Adversarial, Inversion])])
def test_an_interrupted_run_ends_as_an_unbroken_one(train, monkeypatch, recipe, stages):
    whole = train(out="whole", steps=8, recipe=recipe)
    for stage in stages:
        with monkeypatch.context() as patch:
            fail_at(patch, stage, 1, interrupt)
            with pytest.raises(KeyboardInterrupt):
                train(steps=8, recipe=recipe)
    resumed = train(steps=8)
    expected, got = (load_file(run.folder / "model.safetensors") for run in (whole, resumed))
    torch.testing.assert_close(got, expected)


def test_a_killed_run_resumes(run, weights, few, tmp_path):
    arguments = ["train", str(few), "-o", "model", "--resolution", "32", "--perceptual", str(weights)]
    script = "from stylediff.training import loop; loop._SECONDS_BETWEEN_CHECKPOINTS = 0; import stylediff.__main__"
    process = subprocess.Popen([sys.executable, "-c", script, *arguments], cwd=tmp_path)
    while process.poll() is None and not (tmp_path / "model/model.safetensors").exists():
        time.sleep(0.01)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    done = run(*arguments, "--steps", 6)
    assert done.returncode == 0
    assert "--space stylegan:model" in done.stdout
    assert load_model(tmp_path / "model/model.safetensors").encoder


def test_a_diverged_run_keeps_its_last_good_checkpoint(train, monkeypatch):
    folder = train(steps=2).folder
    before = {path: path.read_bytes() for path in folder.iterdir()}
    fail_at(monkeypatch, Joint, 3, lambda: torch.tensor(np.nan))
    with pytest.raises(StyleDiffError, match=r"diverged at step 3\. The checkpoint of step 2 is kept"):
        train(steps=9)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_an_encoder_alone_learns_and_leaves_the_generator_as_it_is(train, day):
    given = train(day, out="first", steps=30).folder
    first, trained = (train(day, generator=given, steps=steps) for steps in (1, 60))
    assert trained.history[-1]["reconstruction_error"] < 0.8 * first.history[-1]["reconstruction_error"]
    generators = [load_model(folder / "model.safetensors").generator.state_dict() for folder in (given, trained.folder)]
    torch.testing.assert_close(*generators, rtol=0, atol=0)


def test_the_adversarial_stage_brings_samples_closer(train, day, monkeypatch):
    monkeypatch.setattr(loop, "_ADVERSARIAL_SHARE", 0.99)
    start, end = (train(day, out=str(steps), steps=steps, recipe="paper").history for steps in (1, 100))
    distances = [
        [entry["feature_distance"] for entry in history if entry["stage"] == "generator"] for history in (start, end)
    ]
    assert distances[1][-1] < 0.5 * distances[0][0]


def test_other_runs_and_other_files_are_not_overwritten(train, day, tmp_path):
    folder = train(steps=1).folder
    for sources, options, message in ([day], {}, "other images"), ([], {"resolution": 64}, "resolution 32"):
        with pytest.raises(StyleDiffError, match=message):
            train(*sources, steps=2, **options)
    (folder / "checkpoint.safetensors").unlink()
    with pytest.raises(StyleDiffError, match="no checkpoint"):
        train(steps=2)
    with pytest.raises(StyleDiffError, match="needs images"):
        train(np.ones((3, 3)))


def test_a_folder_knows_its_images_by_their_content(train, tmp_path):
    first, second = (write_scenes(tmp_path / name, 4, seed) for seed, name in enumerate("ab"))
    for folder in first, second:
        for number, path in enumerate(sorted(folder.iterdir())):
            path.rename(folder / f"{number}.png")
    train(first, steps=1)
    with pytest.raises(StyleDiffError, match="other images"):
        train(second, steps=2)
    assert train(first.rename(tmp_path / "moved"), steps=2).steps == 2


def test_batches_go_to_the_device_from_one_thread(few, monkeypatch):
    threads, move = set(), torch.Tensor.to
    monkeypatch.setattr(torch.Tensor, "to", lambda *given: threads.add(threading.current_thread()) or move(*given))
    with (
        open_frames(TrainingSet([read_table(few)]), (8, 8), "meta") as frames,
        closing(frames.batches(2, 0, 0)) as made,
    ):
        assert [next(made).pixels.device.type for _ in range(3)] == ["meta"] * 3
    assert threads == {threading.current_thread()}


class WithoutSolver(torch.Tensor):
    """As on Apple's devices in torch 2.6."""

    @classmethod
    def __torch_function__(cls, function, types, arguments=(), keywords=None):
        assert function is not torch.linalg.solve
        result = super().__torch_function__(function, types, arguments, keywords)
        return result.as_subclass(torch.Tensor) if function is torch.Tensor.cpu else result


def test_free_latents_keep_nothing_of_the_guided_ones_and_need_no_solver_on_the_device():
    correlation = torch.tensor([[1, 0.3, 0.8], [0.3, 1, 0.5], [0.8, 0.5, 1]])
    matrix = Joint._separation(SimpleNamespace(_guided=2, correlation=correlation.as_subclass(WithoutSolver)))
    separated = (matrix.T @ correlation @ matrix).tolist()
    np.testing.assert_allclose(separated, [[1, 0.3, 0], [0.3, 1, 0], [0, 0, 1]], atol=0.04)


def test_unreadable_files_are_listed_and_no_network_is_needed(run, few, tmp_path, closed_port):
    (few / "empty.png").touch()
    offline = {
        "STYLEDIFF_MODEL": "",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_ENDPOINT": f"http://127.0.0.1:{closed_port}",
    }
    done = run("train", few, "-o", "model", "--steps", 2, STYLEDIFF_CACHE=str(tmp_path / "cache"), **offline)
    assert done.returncode == 0
    assert all(part in done.stderr for part in ("empty.png: empty file", "random features", "without phrases"))


@pytest.mark.parametrize("typical", [(218, 178), (720, 1280), (375, 1242), (1920, 1080), (8, 8), (4000, 4000)])
@pytest.mark.parametrize("recipe", ["joint", "paper"])
@pytest.mark.parametrize("resolution", [None, 32, 1024])
def test_every_plan_keeps_the_frames_shape_and_fits_together(typical, recipe, resolution):
    for machine, minutes in (Machine("cpu", False), 10), (Machine("cuda", True), 10_000):
        plan = plan_training(recipe, resolution, typical, machine, minutes)
        height, width = plan.generator.size()
        assert height / width == pytest.approx(typical[0] / typical[1], rel=0.25)
        for shape in plan.encoder, plan_encoder(plan.generator, 64, machine).encoder:
            with torch.device("meta"):
                steps = StepEncoder(shape, 2, plan.generator.w_size).eval()(torch.zeros(2, 6, *shape.input_size))
            assert steps.shape == (2, 2, plan.generator.w_size)


def test_a_long_gpu_run_has_the_papers_size():
    plan = plan_training(None, 1024, (1024, 1024), Machine("cuda", True), 10_000)
    assert (plan.recipe, plan.generator.widths) == ("paper", (512, 512, 512, 512, 512, 256, 128, 64, 32))
    assert (plan.encoder.input_size, plan.encoder.iterations) == ((256, 256), 5)


def test_augmentation_is_off_at_zero_and_passes_gradients():
    images = torch.rand(8, 3, 24, 40, requires_grad=True)
    torch.testing.assert_close(augment(images, 0), images)
    augment(images, 1).square().sum().backward()
    assert images.grad.abs().sum((1, 2, 3)).min() > 0
    assert (augment(images, 1) == 0).any(dim=(1, 2, 3)).all()


def test_a_model_in_format_1_still_opens(train, tmp_path):
    square = write_scenes(tmp_path / "square", 4, 0, size=(40, 40))
    path = shutil.copy(train(square, steps=2, recipe="paper").folder / "model.safetensors", tmp_path / "old")
    with safe_open(path, "pt") as file:
        about = json.loads(file.metadata()["stylediff"])
    del about["generator"]["grid"], about["encoder"]["one_head"]
    save_file(load_file(path), tmp_path / "one", {"stylediff": json.dumps(about | {"version": 1})})
    old, new = (stylediff.embed(square, space=f"stylegan:{file}").vectors for file in (tmp_path / "one", path))
    np.testing.assert_allclose(old, new, atol=1e-5)


def test_a_phrase_that_repeats_an_earlier_one_gets_no_channel():
    directions = np.array([[1, 0, 0], [0.9, 0, 0.3], [0, 0.5, 0]])
    vocabulary = Vocabulary(Axes(["night", "moon", "bus"], directions), [""] * 3, directions, None, None, CALIBRATION)
    assert choose_phrases(vocabulary, np.random.default_rng(0).normal(size=(200, 3)), 3) == ["night", "bus"]
