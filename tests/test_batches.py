"""Batches, records and streams in Python."""

import weakref
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from conftest import encoded_as, likeness
from PIL import Image, ImageFile

import stylediff
from stylediff import StyleDiffError
from stylediff.data.decode import decode_item
from stylediff.data.readers import read_table

PIXELS = np.random.default_rng(0).integers(0, 256, (7, 16, 20, 3), np.uint8)
IMAGES = list(map(Image.fromarray, PIXELS))
MASK, BOXES = Image.new("L", (20, 16)), {"boxes": np.ones((9, 4))}


def pixels_of(source):
    return np.stack([decode_item(item).pixels for item in read_table(source).items])


@pytest.mark.parametrize("size", [1, 2, 4])
@pytest.mark.parametrize(
    "collate",
    [
        list,
        tuple,
        np.stack,
        lambda images: [np.stack(images).transpose(0, 3, 1, 2), np.zeros(len(images))],
        lambda images: [(image, 1) for image in images],
        lambda images: [(image, MASK) for image in images],
        lambda images: (tuple(images), (BOXES,) * len(images)),
        lambda images: (tuple(images), (MASK,) * len(images)),
        lambda images: {"label": [1] * len(images), "image": images},
        lambda images: [{"mask": MASK, "photo": image} for image in images],
    ],
)
def test_every_image_of_every_batch(collate, size):
    batches = [collate(IMAGES[start : start + size]) for start in range(0, 7, size)]
    assert np.array_equal(pixels_of(batches), PIXELS) and np.array_equal(pixels_of(iter(batches)), PIXELS)


@pytest.mark.skipif(not find_spec("torch"), reason="needs the torch extra")
@pytest.mark.parametrize("collate", [None, list, lambda batch: tuple(zip(*batch, strict=True))])
def test_a_data_loader(collate):
    from torch.utils.data import DataLoader

    colour, grey = ([(image, 1) for image in stack] for stack in (PIXELS.transpose(0, 3, 1, 2) / 255, PIXELS[..., 0]))
    assert np.array_equal(pixels_of(DataLoader(colour, 4, collate_fn=collate)), PIXELS)
    assert np.array_equal(pixels_of(DataLoader(grey, 4, collate_fn=collate))[..., 0], PIXELS[..., 0])


@pytest.mark.parametrize(
    "sample",
    [
        lambda image: (image, MASK),
        lambda image: (np.asarray(image), np.asarray(MASK)),
        lambda image: {"mask": MASK, "photo": image},
        lambda image: {
            "__key__": "1",
            "mask.png": encoded_as(MASK, "PNG"),
            "png": encoded_as(image, "PNG"),
            "cls": b"1",
        },
    ],
)
def test_the_photo_and_not_its_mask(sample):
    assert np.array_equal(pixels_of(map(sample, IMAGES)), PIXELS)


def test_two_pictures_in_a_record_raise_a_question():
    with pytest.raises(StyleDiffError, match=r"which of the fields \['left', 'right'\]"):
        stylediff.embed([{"left": IMAGES[0], "right": IMAGES[1]}])


def test_a_stream_is_not_held():
    alive, most = weakref.WeakValueDictionary(), []

    def stream():
        for number in range(400):
            alive[number] = image = IMAGES[number % 7].copy()
            most.append(len(alive))
            yield image

    result = stylediff.embed(stream(), sample=4)
    assert (len(result), result.sampled_from) == (4, 400) and max(most) < 4
    assert np.array_equal(result.vectors, stylediff.embed([IMAGES[index % 7] for index in result.indices]).vectors)


def test_an_endless_stream_is_refused(monkeypatch):
    monkeypatch.setattr("stylediff.data.stream._MOST_BYTES", 10_000)
    with pytest.raises(StyleDiffError, match="islice"):
        read_table(iter(lambda: IMAGES[0], None))


def test_pixels_in_any_range():
    assert np.array_equal(pixels_of(PIXELS.astype("f4")), PIXELS)
    assert np.abs(pixels_of(PIXELS / 255 * 1.04 - 0.02) - PIXELS.astype(int)).max() <= 6
    assert likeness(pixels_of(PIXELS.astype("u2") * 200), PIXELS) > 0.99


def test_paths_that_numpy_chose(few):
    chosen = np.random.default_rng(0).choice(sorted(map(str, few.iterdir())), 3)
    assert stylediff.embed(list(chosen)).paths == stylediff.embed(chosen).paths == chosen.tolist()


def test_the_cache_is_asked_before_a_datasets_item_is_decoded(few, encoded, monkeypatch):
    expected = stylediff.embed(few).vectors
    monkeypatch.setattr(ImageFile.ImageFile, "load", None)
    assert np.array_equal(stylediff.embed([(Image.open(path), 1) for path in sorted(few.iterdir())]).vectors, expected)


@pytest.mark.parametrize("image", [PIXELS[0], PIXELS[0].transpose(2, 0, 1), IMAGES[0]])
def test_an_accumulator_takes_one_image(image):
    assert len(stylediff.Accumulator("siglip").update(image)) == 1


def test_an_accumulator_takes_pooled_features():
    features = np.random.default_rng(0).normal(size=(5, 3, 1, 1))
    assert stylediff.Accumulator().update(features).statistics().mean == pytest.approx(features.mean(axis=0).ravel())


def test_the_docs_say_that_arrays_are_rgb():
    assert "Arrays are RGB" in (Path(__file__).parents[1] / "docs/sources.md").read_text()
