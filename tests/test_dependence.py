"""Images that depend on each other count once, with no option; copies are told from look-alikes."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageOps

import stylediff
from stylediff.data.items import Column, Item, Table
from stylediff.embedding import sample
from stylediff.scenes import Scene, render
from stylediff.stats import neighbours
from stylediff.stats.alignment import Sketches
from stylediff.stats.serial import dependence_range


def named(vectors, names, **columns):
    table = Table.of("set", list(map(Item, names)), {name: Column.of(cells) for name, cells in columns.items()})
    return replace(stylediff.embed(vectors), table=table)


def people(rng, count=40, each=5):
    """Vectors, and each one's person, in random order."""
    who = rng.permutation(np.repeat(np.arange(count), each))
    return rng.normal(size=(count, 30))[who] + rng.normal(size=(len(who), 30)), who.tolist()


def in_folders(rng, path="{}/{}.jpg"):
    vectors, who = people(rng)
    return named(vectors, [path.format(person, row) for row, person in enumerate(who)])


def clip(rng, count=300):
    """A random walk that slowly forgets, with noise on each frame."""
    frames = np.zeros((count, 30))
    for index in range(1, count):
        frames[index] = 0.98 * frames[index - 1] + rng.normal(0, 0.2, 30)
    return frames + rng.normal(0, 0.1, frames.shape)


def texture(seed, size=(96, 96)):
    """A picture that is like no other."""
    pixels = np.random.default_rng(seed).integers(40, 200, (7, 7, 3), np.uint8)
    return Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC)


def augmented(image, rng):
    image = ImageOps.mirror(image) if rng.random() < 0.5 else image
    turned = image.rotate(rng.uniform(-15, 15), Image.Resampling.BILINEAR)
    return ImageEnhance.Brightness(turned).enhance(rng.uniform(0.75, 1.25))


def test_a_folder_for_each_person_rarely_alarms():
    results = [stylediff.compare(*map(in_folders, np.random.default_rng(seed).spawn(2))) for seed in range(200)]
    assert sum(result.verdict == "differs" for result in results) <= 14
    assert (results[0].independent, results[0].evidence.grouped_by[0]) == ((40, 40), "folders")
    assert "each sub-folder, because its images are alike" in results[0].to_html()


@pytest.mark.parametrize("path", ["sick/{}/{}.jpg", "{}/visit {}/1.jpg"])
def test_people_are_found_at_any_depth(path):
    assert stylediff.compare(*(in_folders(rng, path) for rng in np.random.default_rng(0).spawn(2))).independent == (
        40,
        40,
    )


def test_class_folders_are_not_groups_and_a_missing_one_is_found():
    rng = np.random.default_rng(0)
    classes = np.repeat(np.arange(21), 20)
    a, b = (7 * np.eye(30)[classes] + rng.normal(size=(len(classes), 30)) for _ in "ab")
    names = [f"{label}/{row}.jpg" for row, label in enumerate(classes)]
    result = stylediff.compare(named(a[:400], names[:400]), named(b, names))
    assert (result.independent, result.findings[0].name) == ((400, 420), "axis 20")


def with_patients(prefixes):
    sides = []
    for prefix, rng in zip(prefixes, np.random.default_rng(0).spawn(2), strict=True):
        vectors, who = people(rng, each=12)
        columns = {
            "patient": [f"{prefix}{person}" for person in who],
            "shard": list(map(str, rng.integers(20, size=len(who)))),
        }
        sides.append(named(vectors, [f"{row}.jpg" for row in range(len(who))], **columns))
    return sides


def test_a_column_in_which_each_set_has_its_own_people_groups_them():
    result = stylediff.compare(*with_patients("ab"))
    assert (result.verdict, result.independent, result.evidence.suspects) == ("same", (40, 40), ())
    assert "one value of “patient”" in " ".join(result.to_dict()["notes"])
    assert stylediff.compare(*with_patients("ab"), group_by="none").verdict == "differs"


def test_a_column_of_people_whom_both_sets_number_alike_is_pointed_out():
    sides = with_patients("pp")
    result = stylediff.compare(*sides)
    assert result.evidence.suspects == ("patient",)
    assert "group_by='patient'" in result.to_dict()["notes"][0]
    assert stylediff.compare(*sides, group_by="patient").verdict == "same"


def test_augmented_copies_rarely_alarm():
    rng = np.random.default_rng(0)
    images = stylediff.embed([augmented(texture(seed), rng) for seed in range(60) for _ in range(3)])
    results = []
    for _ in range(40):
        halves = rng.permutation(np.arange(180).reshape(-1, 3)).reshape(2, -1)
        results.append(stylediff.compare(*(images.take(rng.permutation(half)) for half in halves)))
    assert sum(result.verdict == "differs" for result in results) <= 4
    assert max(results[0].independent) <= 33


def test_a_clip_against_five_of_its_frames():
    for seed in range(40):
        frames = clip(rng := np.random.default_rng(seed))
        start = rng.integers(295)
        assert stylediff.compare(frames, frames[start : start + 5]).verdict == "inconclusive"


def test_many_short_clips_rarely_alarm():
    def shots(rng):
        return np.vstack([rng.normal(size=30) + clip(rng, 12) for _ in range(40)])

    verdicts = [stylediff.compare(*map(shots, np.random.default_rng(seed).spawn(2))).verdict for seed in range(200)]
    assert verdicts.count("differs") <= 14
    assert verdicts.count("same") >= 150


def test_a_clear_change_within_one_clip_is_found():
    a, b = np.split(clip(np.random.default_rng(0), 400), 2)
    assert stylediff.compare(a, b).verdict == "inconclusive"
    b[100:, 7] += 15
    result = stylediff.compare(a, b)
    assert "axis 7" in [finding.name for finding in result.findings]
    assert "hold for these recordings" in result.to_html()


def test_a_set_that_is_sorted_by_class_is_not_a_sequence():
    rng, series = np.random.default_rng(0), np.zeros(600, int)
    assert dependence_range(np.repeat(rng.normal(size=(10, 30)), 60, 0) + rng.normal(size=(600, 30)), series) == 1
    assert dependence_range(clip(rng, 600), series) >= 16


@pytest.mark.real_model
def test_a_fixed_camera_keeps_its_power():
    rng, scene = np.random.default_rng(0), np.asarray(render(Scene(1), (160, 90)), np.float32)

    def frames():
        noisy = (scene * rng.uniform(0.9, 1.1) + rng.normal(0, 3, scene.shape) for _ in range(50))
        return [Image.fromarray(frame.clip(0, 255).astype(np.uint8)) for frame in noisy]

    a, b = frames(), frames()
    quiet = stylediff.compare(a, b)
    assert (quiet.verdict, quiet.in_both) == ("same", ())
    for frame in b[::2]:
        frame.paste(texture(0, (50, 50)), (50, 30))
    result = stylediff.compare(a, b)
    assert (result.verdict, result.in_both) == ("differs", ())
    assert abs(result.findings[0].share_b.value - result.findings[0].share_a.value) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("size", [(96, 96), (120, 90)])
@pytest.mark.parametrize(
    "alter",
    [
        lambda image: image.rotate(10, Image.Resampling.BILINEAR),
        lambda image: image.rotate(90),
        lambda image: image.rotate(270, expand=True),
        ImageOps.mirror,
    ],
    ids=["turned", "quarter turn", "quarter turn, whole", "mirrored"],
)
def test_turned_copies_are_in_both_sets(alter, size):
    pictures = [texture(seed, size) for seed in range(110)]
    result = stylediff.compare(pictures[:60], [*map(alter, pictures[:10]), *pictures[60:]])
    assert result.in_both == tuple((str(row), str(row)) for row in range(10))


def test_look_alikes_are_not_in_both_sets():
    """Cells with the same bars, and faint grains of their own."""
    bars = np.where(np.arange(96) % 32 < 4, 60.0, 170.0)[:, None, None]
    cells = [(bars + (np.asarray(texture(seed)) - 120.0) / 8).astype(np.uint8) for seed in range(200)]
    assert stylediff.compare(cells[:100], [*cells[100:], cells[3]]).in_both == (("3", "100"),)


def test_alignment_recovers_a_turn():
    picture = texture(0).convert("L")
    pictures = picture, picture.rotate(12, Image.Resampling.BICUBIC), texture(1).convert("L")
    sketches = Sketches(np.stack([each.reduce(3) for each in pictures]), np.ones(3))
    (turned, other), (move, _) = sketches.align(np.array([[0, 0], [1, 2]]))
    assert turned < 0.02 < 0.3 < other
    assert move == pytest.approx(2 * np.sin(np.radians(6)) * 32 / 3, rel=0.1)


@pytest.mark.parametrize("most_pairs", [neighbours.MOST_PAIRS, 10**7], ids=["all pairs", "inverted file"])
def test_near_copies_are_counted_in_full_past_the_search_limit(monkeypatch, most_pairs):
    monkeypatch.setattr(neighbours, "MOST_PAIRS", most_pairs)
    monkeypatch.setattr(sample, "SEARCH_LIMIT", 1000)
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 40_000, 64)).astype(np.float32)
    b[::100] = a[:400] + rng.normal(0, 0.1, (400, 64))
    assert stylediff.compare(a, b).in_both == tuple((str(row), str(100 * row)) for row in range(400))
