from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise, product

import numpy as np
import pytest

from stylediff.scenes import Scene, render, sample_scenes

SETTINGS = ("city", "suburb", "country")


def pixels(scene, size=(320, 180)):
    return np.asarray(render(scene, size), dtype=np.int16)


def changed(before, after):
    return (pixels(before) != pixels(after)).any(axis=2)


@pytest.mark.parametrize("size", [(32, 32), (161, 97), (32, 720), (1280, 32), (1280, 720)])
def test_renders_the_same_rgb_pixels_at_any_size(size):
    scene = Scene(1, "night", "rain", cars=5, bus=True, pedestrians=8, cone=0.2)
    image = render(scene, size)
    assert (image.mode, image.size) == ("RGB", size)
    assert image.tobytes() == render(scene, size).tobytes()


def test_every_combination_of_time_weather_and_setting_looks_different():
    factors = product(("day", "dusk", "night"), ("clear", "rain", "fog", "snow"), SETTINGS)
    images = [pixels(Scene(2, *combination), (64, 36)) for combination in factors]
    assert min(np.abs(one - other).mean() for one, other in combinations(images, 2)) > 1


@pytest.mark.parametrize("setting", SETTINGS)
def test_seeds_do_not_give_near_duplicates(setting):
    images = [pixels(Scene(seed, setting=setting), (64, 36)) for seed in range(10)]
    assert min(np.abs(one - other).mean() for one, other in combinations(images, 2)) > 8


@pytest.mark.parametrize("setting", SETTINGS)
def test_time_and_weather_have_their_expected_look(setting):
    scene = Scene(3, setting=setting)
    day = pixels(scene)
    dusk, night = (pixels(replace(scene, time=time)) for time in ("dusk", "night"))
    rain, fog, snow = (pixels(replace(scene, weather=weather)) for weather in ("rain", "fog", "snow"))
    assert night.mean() < dusk.mean() < day.mean()
    assert dusk[..., 0].mean() > dusk[..., 2].mean() + 15
    assert rain.mean() < day.mean()
    assert fog.std() < 0.7 * day.std()
    assert snow[-40:].mean() > day[-40:].mean() + 50


@pytest.mark.parametrize("change", [{"bus": True}, {"cars": 3}, {"pedestrians": 2}, {"cone": 0.2}])
def test_adding_an_object_leaves_the_rest_in_place(change):
    for scene in sample_scenes(5, 4, rain=0.3, snow=0.3, bus=0, pedestrians=0):
        scene = replace(scene, cars=2)
        assert 0 < changed(scene, replace(scene, **change)).mean() < 0.2


def test_every_car_is_visible_beside_the_bus():
    for seed in range(6):
        images = [pixels(Scene(seed, cars=cars, bus=True)) for cars in range(6)]
        assert all((fewer != more).any(axis=2).sum() > 20 for fewer, more in pairwise(images))


@pytest.mark.parametrize("cone", [0.03, 0.1, 0.4, 1.0])
def test_cone_has_the_requested_height(cone):
    rows = changed(Scene(5), Scene(5, cone=cone)).any(axis=1).sum()
    assert rows == pytest.approx(cone * 180, abs=2)


def test_nothing_hides_the_cone():
    empty = Scene(6, weather="snow", cars=0, cone=0.5)
    with_cone = pixels(empty)
    orange = changed(empty, replace(empty, cone=0)) & (with_cone[..., 0] > 210) & (with_cone[..., 2] < 25)
    crowded = pixels(replace(empty, cars=5, bus=True, pedestrians=6))
    assert orange.sum() > 500
    assert np.abs(crowded - with_cone)[orange].max() < 10


def test_sampling_is_repeatable_and_seeds_are_disjoint():
    assert sample_scenes(50, 1) == sample_scenes(50, 1)
    assert len({scene.seed for seed in (-1, 0, 1) for scene in sample_scenes(300, seed)}) == 900


def test_sampling_follows_the_probabilities_independently():
    scenes = sample_scenes(5000, 7, night=0.4, dusk=0.2, rain=0.3, fog=0.1, snow=0.2, bus=0.5, pedestrians=0.25)

    def shares(value_of):
        counts = Counter(map(value_of, scenes))
        return pytest.approx({value: count / len(scenes) for value, count in counts.items()}, abs=0.03)

    assert shares(lambda scene: scene.time) == {"night": 0.4, "dusk": 0.2, "day": 0.4}
    assert shares(lambda scene: scene.weather) == {"rain": 0.3, "fog": 0.1, "snow": 0.2, "clear": 0.4}
    assert shares(lambda scene: scene.setting) == dict.fromkeys(SETTINGS, 1 / 3)
    assert shares(lambda scene: scene.cars) == dict.fromkeys(range(6), 1 / 6)
    assert shares(lambda scene: scene.pedestrians > 0) == {True: 0.25, False: 0.75}
    assert shares(lambda scene: scene.bus and scene.time == "night") == {True: 0.2, False: 0.8}


@pytest.mark.parametrize("factor", [{"time": "noon"}, {"cars": 6}, {"pedestrians": -1}, {"cone": 1.5}])
def test_impossible_scenes_are_rejected(factor):
    with pytest.raises(ValueError, match=next(iter(factor))):
        Scene(0, **factor)


@pytest.mark.parametrize("probabilities", [{"bus": 1.2}, {"rain": -0.1}, {"night": 0.7, "dusk": 0.7}])
def test_impossible_probabilities_are_rejected(probabilities):
    with pytest.raises(ValueError, match=next(iter(probabilities))):
        sample_scenes(1, 0, **probabilities)
