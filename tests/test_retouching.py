"""Sequences made from real photos show what the axis does to the pixels, and nothing else."""

import numpy as np
import pytest
from PIL import Image

import stylediff
from stylediff.tasks.compare.pixel_trend import PixelTrend
from stylediff.tasks.compare.retouching import Retoucher

PATCH = np.s_[52:60, 8:24]


def images_with_a_patch(slope, count=300, seed=0):
    """Noise on backgrounds of different brightness. The patch changes with each image's value."""
    random = np.random.default_rng(seed)
    values = random.uniform(-1, 1, count)
    pixels = random.normal(128, 10, (count, 1, 1, 1)) + random.normal(0, 10, (count, 64, 32, 3))
    pixels[:, *PATCH] += slope * values[:, None, None, None]
    return pixels.round().astype(np.uint8), values


def test_a_photo_gets_the_planted_change_and_keeps_the_rest():
    pixels, values = images_with_a_patch(40)
    trend, photo = PixelTrend(pixels, values), Image.fromarray(pixels[0])
    low, same, high = (np.asarray(trend.moved(0, photo, target), int) for target in (-0.9, values[0], 0.9))
    assert np.array_equal(same, pixels[0])
    assert (high - low)[PATCH].mean() == pytest.approx(72, abs=4)
    assert np.abs(high - low)[:20].max() <= 1


def test_an_axis_that_does_nothing_to_the_pixels_has_no_sequence():
    assert not any(
        PixelTrend(*images_with_a_patch(0, count, seed)).is_clear for seed in range(10) for count in (2, 5, 100)
    )
    assert PixelTrend(*images_with_a_patch(40, 30)).is_clear


def test_detail_appears_at_full_strength_and_goes_without_a_trace():
    """Stripes come at the middle of the axis. A straight line alone would leave part of them."""
    values, pixels = np.linspace(-1, 1, 200), np.full((200, 64, 32, 3), 100, np.uint8)
    pixels[100:, 52:60:2] = 160
    trend = PixelTrend(pixels, values)
    for start, end in (105, 0), (95, 199):
        frame = trend.moved(start, Image.fromarray(pixels[start]), values[end])
        np.testing.assert_allclose(
            np.diff(np.asarray(frame, int), axis=0), np.diff(pixels[end].astype(int), axis=0), atol=2
        )


def test_the_starts_are_central_and_typical_where_the_change_is():
    values, pixels = np.linspace(-1, 1, 100), np.full((100, 64, 32, 3), 100.0)
    pixels[:, *PATCH] += 40 * values[:, None, None, None]
    pixels[np.setdiff1d(range(100), [0, 45, 55, 99]), *PATCH] += np.resize([25, -25], (96, 1, 1, 1))
    pixels[[45, 55], :8] = 255
    assert set(PixelTrend(pixels.astype(np.uint8), values).starts(2)) == {45, 55}


def test_frames_reach_the_targets_at_the_photos_size_and_lost_files_are_passed_over(tmp_path):
    pixels, values = images_with_a_patch(40, 60)
    paths = [tmp_path / f"{index:02}.png" for index in range(60)]
    for path, image in zip(paths, pixels, strict=True):
        Image.fromarray(image).save(path)
    sets = stylediff.embed(paths[:30]), stylediff.embed(paths[30:])
    paths[0].unlink()
    rows = Retoucher(sets, (12, 8)).sequences(values, np.array([-1, 1]), 3)
    frames = np.array(rows, float)
    assert frames.shape == (3, 2, 64, 32, 3)
    np.testing.assert_allclose(frames[:, :, 54:58, 10:22].mean(axis=(2, 3, 4)), [[88, 168]] * 3, atol=10)
    bare = stylediff.embed(np.eye(3))
    assert Retoucher([bare, bare], (8, 8)).sequences(np.arange(6.0), np.array([0, 5]), 3) == ()
