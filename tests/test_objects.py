"""Planted differences in labels and in crops are found and told truly; like sets give none."""

import json
from functools import partial

import numpy as np
import pytest
from PIL import Image

import stylediff
from stylediff.api.objects import embedder_like
from stylediff.data.annotations.boxes import Boxes
from stylediff.data.annotations.index import find_labels
from stylediff.data.items import Item, Table
from stylediff.embedding.run import EmbedOptions
from stylediff.encoders.spec import EncoderSpec
from stylediff.report.sentences import claim
from stylediff.tasks.objects import crops
from stylediff.tasks.objects.counts import count_findings
from stylediff.tasks.objects.geometry import geometry_findings
from stylediff.tasks.objects.objects import Grouped

CLASSES = ["car", "person", "bus"]


def drawn(seed, images=150, rates=(2, 2, 0), sizes=(40, 20, 80), scale=1, low=0.5, width=1, spread=0.2, burst=1):
    """Labels without pictures. The boxes of an image share a size, and the images of a burst are one."""
    rng, scenes = np.random.default_rng(seed), images // burst
    counts = rng.poisson(rates, (scenes, len(rates))).repeat(burst, axis=0)
    rows, codes = (index.ravel().repeat(counts.ravel()) for index in np.indices(counts.shape))
    sides = np.array(sizes)[codes] * rng.lognormal(0, spread, scenes).repeat(burst)[rows]
    halves = np.column_stack([sides * width, sides / width]) * rng.lognormal(0, 0.05, (len(rows), 2)) / 2
    centres = rng.normal([0.5, low], 0.05, (len(rows), 2)) * 1000
    corners, frames = scale * np.hstack([centres - halves, centres + halves]), np.full((len(rows), 2), 1000.0 * scale)
    table = Table.of("set", [Item(f"{row}.jpg") for row in range(images)])
    boxes = Boxes(table, np.ones(images, bool), rows, None, corners, frames, None)
    names = [*CLASSES, *(f"class {code}" for code in range(3, len(rates)))]
    return Grouped(boxes, names, codes, np.arange(images) // burst)


def label_findings(*sides):
    return [*count_findings(sides, 0.5, True), *geometry_findings(sides, 0.5, True)]


@pytest.mark.parametrize(
    ("change", "sentences"),
    [
        ({"sizes": (20, 20, 80)}, ["In B, “car” boxes are smaller: typically 0.039% of the frame, against 0.16% in A"]),
        ({"low": 0.6}, ["In B, “car” boxes lie lower in the frame", "In B, “person” boxes lie lower in the frame"]),
        ({"width": 0.8}, ["In B, “car” boxes are narrower", "In B, “person” boxes are narrower"]),
        ({"spread": 0.5}, ["In B, “car” boxes vary more in size", "In B, “person” boxes vary more in size"]),
        ({"rates": (4, 4, 0)}, ["B has more boxes: "]),
        ({"rates": (2, 0.4, 0)}, ["B has fewer boxes", "In B, “car” boxes are a larger share", "B has fewer “person”"]),
        ({"rates": (2, 2, 0.2)}, ["There are no “bus” boxes in A; B has 0.17 an image"]),
        ({"scale": 3}, []),
    ],
)
def test_a_change_in_the_labels_is_told_and_nothing_else(change, sentences):
    told = list(map(claim, label_findings(drawn(1), drawn(2, **change))))
    assert len(told) == len(sentences) and all(map(str.startswith, told, sentences)), told


def test_classes_too_rare_to_show_a_change_alone_show_it_together():
    rare = partial(drawn, rates=[0.03] * 30)
    [finding] = label_findings(rare(1, sizes=np.arange(20, 80, 2)), rare(2, sizes=np.arange(20, 80, 2) * 0.7))
    assert claim(finding).startswith("In B, boxes are smaller, allowing for their classes")


def test_another_mix_of_classes_is_no_change_of_size():
    names = {finding.name for finding in label_findings(drawn(1, rates=(3, 1, 0)), drawn(2, rates=(1, 3, 0)))}
    assert names == {"objects per image"}


def test_like_sets_of_dependent_boxes_seldom_differ():
    like = partial(drawn, images=90, rates=(6, 3, 0.3), burst=3)
    assert sum(bool(label_findings(like(seed), like(seed + 1000))) for seed in range(60)) <= 5


def write_set(folder, seed, green=False, side=16):
    """Two textured squares on a smooth ground, the first of them a car."""
    rng = np.random.default_rng(seed)
    folder.mkdir(parents=True)
    (folder / "classes.txt").write_text("car\nperson")
    for index in range(40):
        image = Image.fromarray(rng.integers(0, 256, (6, 6, 3), np.uint8)).resize((96, 96), Image.Resampling.BICUBIC)
        lines = []
        for code, size in enumerate((side, 16)):
            texture = rng.integers(0, 256, (8, 8, 3)) * ([0.3, 1, 0.3] if green and code == 0 else 1)
            x, y = 48 * code + rng.integers(20), rng.integers(60)
            image.paste(Image.fromarray(texture.astype(np.uint8)).resize((size, size)), (x, y))
            lines.append(f"{code} {(x + size / 2) / 96} {(y + size / 2) / 96} {size / 96} {size / 96}")
        image.save(folder / f"{index}.png")
        (folder / f"{index}.txt").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return write_set(tmp_path_factory.mktemp("objects") / "plain", 1)


def test_one_recoloured_class_is_found_within_it_from_a_bounded_sample(plain, tmp_path, monkeypatch):
    monkeypatch.setattr(crops, "CROPS_PER_CLASS", 30)
    result = stylediff.compare(plain, write_set(tmp_path / "b", 2, green=True), objects=True)
    assert {finding.within for finding in result.findings if finding.of_boxes} == {"car"}
    example = next(finding for finding in result.findings if finding.within).examples.high[0]
    assert example.path == getattr(result, example.side).paths[example.row] + example.box.fragment
    assert example.box.x < 20 and example.box.width == 16
    assert "Compared as crops: a random 120 of the 160 boxes of “car”, “person”." in result.to_dict()["notes"]


def test_the_command_leads_with_smaller_objects_and_gates_them(plain, tmp_path, run):
    small = write_set(tmp_path / "b", 2, side=10)
    (small / "0.txt").write_text("0 0.5 0.5 0 0")
    done = run("compare", plain, small, "--objects", "--json", "--out", "report", "--fail-above", 3)
    data = json.loads(done.stdout)
    assert data["summary"] == (
        "In B, “car” boxes are smaller: typically 1.1% of the frame, against 2.8% in A (10 px against 16)."
    )
    assert (data["findings"][0]["kind"], data["findings"][0]["within"]) == ("label", "car")
    assert data["objects"]["b"]["bad_boxes"] == [{"image": str(small / "0.png"), "reason": "no area"}]
    assert done.returncode == 1 and "within car" in data["gate"]["reason"]
    page = (tmp_path / "report/report.html").read_text()
    assert "1 bad box (no area)" in page and 'class="no-image"' not in page

    ignoring = stylediff.compare(plain, small, objects=True, ignore="Box size")
    assert ignoring.ignored == ("box size",) and all(finding.kind != "label" for finding in ignoring.findings)


def test_sampled_crops_stand_for_all_the_boxes(plain, monkeypatch):
    monkeypatch.setattr(crops, "CROPS_PER_CLASS", 1)
    images = stylediff.embed(plain).take(np.arange(5, 35))
    embed = embedder_like(images, EncoderSpec(), EmbedOptions())
    [found] = crops.embed_crops([images], find_labels([images.table]), embed)
    assert len(found.embedding) == 20 and found.weights[found.classes == "car"].sum() == 30
    assert [item.parent for item in found.embedding.table.items] == [images.path(row) for row in found.rows]
    assert [item.region.x < 48 for item in found.embedding.table.items] == (found.classes == "car").tolist()


def test_select_picks_the_images_with_a_class_that_the_development_set_lacks(plain, tmp_path):
    field = write_set(tmp_path / "field", 2)
    for number in range(6):
        with (field / f"{number}.txt").open("a") as labels:
            labels.write("\n2 0.5 0.2 0.2 0.2\n")
    result = stylediff.select(plain, field, 2, objects=True)
    assert set(result.paths) <= {str(field / f"{number}.png") for number in range(6)}
    assert len({pick.gap for pick in result.picks}) == 1 and result.picks[0].gap.startswith("objects: ")
