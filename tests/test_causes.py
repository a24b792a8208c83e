"""A finding's part of the distance, against what undoing it removes."""

from itertools import cycle
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageFilter

import stylediff
from stylediff.data.decode import decode
from stylediff.stats.balancing import overlap_weights
from stylediff.tasks.compare.results import Profile
from stylediff.tasks.score.edits import jpeg_edit
from stylediff.tasks.score.pixel_edits import detail_edit
from stylediff.tasks.score.removal import by_thinning


def saved(source, folder, alter=lambda image: image, suffix=".png", **options):
    folder.mkdir()
    for path in source.iterdir():
        alter(Image.open(path)).save(folder / (path.stem + suffix), **options)
    return folder


def part_and_truth(verb, real, faulty, mended):
    result = stylediff.metrics(real, faulty, features="siglip", only="fid", explain=True)
    after = stylediff.metrics(real, mended, features="siglip", only="fid").frechet_distance
    cause = next(cause for cause in result.causes if verb in (cause.removal or ""))
    assert not stylediff.metrics(real, faulty, features="siglip", only="copies").copies.significant
    return cause.share, 1 - after / result.frechet_distance


def test_compression_gets_none_of_what_the_content_causes(day, night, tmp_path):
    jpegs = saved(night, tmp_path / "jpegs", suffix=".jpg", quality=90)
    part, truth = part_and_truth("saving", day, jpegs, night)
    assert part == pytest.approx(truth, abs=0.03)
    assert part < 0.03


def test_an_exposure_gets_what_undoing_it_removes(day, more_day, tmp_path):
    dark = saved(more_day, tmp_path / "dark", lambda image: ImageEnhance.Brightness(image).enhance(0.5))
    part, truth = part_and_truth("re-exposing", day, dark, more_day)
    assert part == pytest.approx(truth, abs=0.1)


def test_grey_images_get_their_own_part_in_a_set_that_is_otherwise_too_colourful(day, more_day, tmp_path):
    colours = cycle([0, 2, 2, 2])
    faulty = saved(more_day, tmp_path / "some grey", lambda image: ImageEnhance.Color(image).enhance(next(colours)))
    mended = saved(more_day, tmp_path / "none grey", lambda image: ImageEnhance.Color(image).enhance(2))
    result = stylediff.metrics(day, faulty, features="siglip", only="fid", explain=True)
    after = stylediff.metrics(day, mended, features="siglip", only="fid").frechet_distance
    [grey] = (cause for cause in result.causes if cause.finding.name == "greyscale")
    assert grey.removal.startswith("leaving out")
    assert grey.share == pytest.approx(max(0, 1 - after / result.frechet_distance), abs=0.1)


@pytest.mark.parametrize("blurred_side", [0, 1])
def test_the_sharper_set_is_blurred_by_the_others_radius(day, more_day, tmp_path, blurred_side):
    sides = [stylediff.embed(day, sample=60)]
    soft = saved(more_day, tmp_path / "soft", lambda image: image.filter(ImageFilter.GaussianBlur(1.3)))
    sides.insert(blurred_side, stylediff.embed(soft, sample=60))
    edit = detail_edit(*sides)
    assert (edit.side, edit.words) == (1 - blurred_side, "blurring {} images to match")
    assert edit.strengths == pytest.approx(1.3, abs=0.2)


def test_noise_in_some_images_is_matched_in_as_many(day, more_day, tmp_path):
    rng = np.random.default_rng(0)

    def noisy(image):
        noise = rng.normal(0, 20, (image.height, image.width, 3)) * (rng.random() < 0.4)
        return Image.fromarray((np.asarray(image) + noise).clip(0, 255).astype(np.uint8))

    edit = detail_edit(stylediff.embed(day), stylediff.embed(saved(more_day, tmp_path / "noisy", noisy)))
    assert (edit.side, edit.words) == (0, "adding noise to some of {} images to match")
    assert (np.isfinite(edit.strengths).mean(), np.nanmean(edit.strengths)) == pytest.approx((0.4, 20), rel=0.3)


@pytest.mark.parametrize("quality", [5, 15, 80])
def test_an_image_is_saved_as_the_other_set_was(few, tmp_path, quality):
    jpegs = saved(few, tmp_path / "jpegs", suffix=".jpg", quality=quality)
    edit = jpeg_edit(stylediff.embed(jpegs).properties, stylediff.embed(few).properties)
    assert edit.side == 1
    stored = edit.stored(Image.open(min(few.iterdir())), edit.strengths[0])
    assert decode(stored).jpeg_quality == decode(min(jpegs.iterdir()).read_bytes()).jpeg_quality


def test_without_the_distance_there_are_no_parts(day, night):
    report = stylediff.metrics(day, night, features="siglip", only="kid", explain=True).to_dict()
    assert {finding["share_of_distance"] for finding in report["findings"]} == {None}


def finding_on(x, y, column, more_in):
    return SimpleNamespace(profile=Profile(x[:, column], y[:, column], 0), more_in=more_in)


@pytest.mark.parametrize("more_in", ["a", "b"])
def test_a_dropped_mode_gets_its_own_part_beside_another_cause(more_in):
    x, y = np.random.default_rng(0).normal(size=(2, 1000, 10))
    y[:, 1] += 2
    mended = stylediff.frechet_distance(x, y)
    (x if more_in == "a" else y)[:150, 0] += 8
    removal = by_thinning(finding_on(x, y, 0, more_in), x, y)
    assert removal.share == pytest.approx(1 - mended / stylediff.frechet_distance(x, y), abs=0.05)


def test_what_tells_the_sets_apart_entirely_has_no_part():
    x, y = np.random.default_rng(0).normal(size=(2, 200, 4))
    y[:, 0] += 6
    assert by_thinning(finding_on(x, y, 0, "b"), x, y) is None


def test_overlap_weights_even_out_a_share():
    fewer, more = overlap_weights(np.arange(100) < 10, np.arange(50) < 20)
    assert (fewer[0], fewer[-1], more[0], more[-1]) == pytest.approx((1, 0.6 / 0.9, 0.1 / 0.4, 1))
