"""Small things are found window by window, and findings say where they are."""

import shutil
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import write_scenes
from PIL import ImageDraw

import stylediff
from stylediff.base.arrays import unit_rows
from stylediff.data.items import Item, Table
from stylediff.data.properties import PROPERTIES
from stylediff.embedding.embedded import Embedding
from stylediff.encoders.siglip import CALIBRATION
from stylediff.encoders.siglip_windows import SiglipWindowEncoder
from stylediff.encoders.spec import EncoderSpec
from stylediff.encoders.windows import pack_windows, sliding_windows
from stylediff.features.space import Space
from stylediff.features.vocabulary import _shipped_vocabulary
from stylediff.report import sentences
from stylediff.report.data import finding_data
from stylediff.scenes import render, sample_scenes
from stylediff.tasks.compare import viewer
from stylediff.tasks.compare.compare import CompareOptions, compare_sets
from stylediff.tasks.compare.places import place_of

SIZE, FRAME = 100, (1000, 500)
BOXES = sliding_windows(9, 3, 3)[1]
EVERY = _shipped_vocabulary(CALIBRATION)
WORDS = EVERY.take(np.union1d(np.arange(0, 2782, 20), [EVERY.axes.names.index(name) for name in ("cat", "bus")]))


def meaning(phrase):
    return WORDS.meanings[WORDS.axes.names.index(phrase)]


@dataclass(frozen=True)
class PlantedViewer(viewer.Viewer):
    records: np.ndarray = None

    def examine(self, sample):
        return np.arange(len(sample)), self.records


def compared(*planted, seed=0, ask=(), **options):
    """Noise, with (phrase, images, windows) planted. Images from SIZE on are B's."""
    rng = np.random.default_rng(seed)
    windows = unit_rows(rng.normal(size=(2 * SIZE * len(BOXES), 768))).reshape(2 * SIZE, len(BOXES), -1)
    for phrase, images, places in planted:
        windows[images, places] += 0.35 * meaning(phrase)
    properties = np.zeros(SIZE, PROPERTIES)
    properties["width"], properties["height"], properties["contrast"] = *FRAME, 0.2
    sets = []
    for name in "ab":
        properties["sketch"], properties["sketch_side"] = rng.integers(256, size=(SIZE, 32, 32)), 32
        table = Table.of(name, [Item(f"{name}{row}.png") for row in range(SIZE)])
        vectors = unit_rows(rng.normal(size=(SIZE, 768))).astype(np.float32)
        sets.append(Embedding(table, vectors, properties.copy(), encoder=EncoderSpec("siglip", pixels=160)))
    encoder = SimpleNamespace(spec=EncoderSpec(pixels=10**6))
    records = np.stack([pack_windows(each, BOXES) for each in windows])
    asked = WORDS.take(np.array([WORDS.axes.names.index(phrase) for phrase in ask])) if ask else None
    seeing = PlantedViewer(encoder, encoder, records=records)
    return compare_sets(*sets, Space(WORDS.axes, WORDS, asked), CompareOptions(**options), viewer=seeing)


CATS = "cat", np.arange(SIZE, SIZE + 30), np.arange(30) % len(BOXES)


def test_a_thing_in_one_window_is_named_counted_and_outlined():
    [finding] = compared(CATS).findings
    assert sentences.claim(finding) == "B has more “cat”: it is seen in 30% of its images, against 0% in A."
    assert np.flatnonzero(finding.profile.counts(finding.profile.b)).tolist() == list(range(30))
    assert finding.place is None and finding.examined == (SIZE, SIZE)
    for example in finding.examples.high:
        left, top, right, bottom = BOXES[example.row % len(BOXES)] * (FRAME * 2)
        assert example.outlined and example.box == pytest.approx((left, top, right - left, bottom - top), abs=1.5)
    assert not any(example.box for example in finding.examples.low)
    boxes = finding_data(finding)["boxes"]
    assert boxes["high"] == [list(example.box) for example in finding.examples.high] and set(boxes["low"]) == {None}


def test_a_thing_that_keeps_to_a_corner_is_said_to():
    [finding] = compared(("cat", np.arange(30), 2)).findings
    assert (finding.more_in, finding.place) == ("a", "top right")
    assert "top right of the frame" in " ".join(sentences.remarks(finding))


def test_a_thing_that_both_sets_have_is_no_finding():
    assert compared(("cat", np.arange(0, 2 * SIZE, 3), 4)).verdict == "same"


def test_a_companion_is_folded_in_and_goes_with_what_is_ignored():
    buses = "bus", CATS[1][:27], (CATS[2][:27] + 1) % len(BOXES)
    assert len(compared(CATS, buses).findings) == 1
    diff = compared(CATS, buses, ignore=["cat"], fail_above=1.0)
    assert (diff.findings, diff.ignored, diff.gate.status) == ((), ("cat",), "passed")


def test_two_things_in_different_images_are_two_findings_and_fail_the_gate():
    diff = compared(CATS, ("bus", np.arange(SIZE + 50, SIZE + 80), 0), fail_above=0.3)
    assert {finding.name for finding in diff.findings} == {"cat", "bus"} and diff.gate.status == "failed"


def test_asked_phrases_are_looked_for_in_windows():
    cat, bus = compared(CATS, ask=["cat", "bus"], only_asked=True).asked
    assert cat.significant and cat.asked and cat.share_b.value == 0.3
    assert bus.poor_match and not bus.significant and bus.share_b.value == 0


@pytest.mark.parametrize(
    ("x", "y", "place"),
    [(0.1, 0.9, "bottom left"), (0.5, 0.5, "centre"), (0.5, 0.1, "top"), (None, 0.9, "bottom"), (None, 0.5, None)],
)
def test_places_have_plain_names(x, y, place):
    centres = np.column_stack([np.linspace(0.1, 0.9, 12) if x is None else np.full(12, x), np.full(12, y)])
    assert place_of(np.hstack([centres - 0.05, centres + 0.05])) == place


@pytest.fixture
def large(tmp_path, monkeypatch):
    monkeypatch.setattr(viewer, "LARGE_FRAME", 128)
    return [write_scenes(tmp_path / name, count, count) for name, count in (("a", 30), ("b", 60))]


@pytest.fixture
def looked_at(monkeypatch, encoded):
    sides, run = [], SiglipWindowEncoder.run
    monkeypatch.setattr(SiglipWindowEncoder, "run", lambda self, batch: sides.append(len(batch[0])) or run(self, batch))
    return sides


def test_large_frames_are_examined_once_after_a_provisional_report(large, looked_at, capsys):
    assert stylediff.compare(*large, detail="fast").evidence.examined is None and 112 not in looked_at
    first = stylediff.compare(*large)
    assert "Small things were looked for in 30 images of A and 60 of B." in first.to_dict()["notes"]
    assert "Provisional, from 90 of 90" in capsys.readouterr().err
    assert stylediff.compare(*map(stylediff.embed, large)).to_dict() == first.to_dict()
    assert looked_at.count(112) == 90 and "Provisional" not in capsys.readouterr().err


def test_a_small_side_leaves_its_part_of_the_sample_to_the_other(large, monkeypatch):
    monkeypatch.setattr(viewer, "MOST_EXAMINED", 80)
    monkeypatch.setattr(viewer, "SAMPLE_EXAMINED", 70)
    assert stylediff.compare(*large).evidence.examined == (30, 40)


def test_vectors_whose_images_are_gone_are_still_compared(large):
    a, b = map(stylediff.embed, large)
    shutil.rmtree(large[1])
    assert stylediff.compare(a, b).notes[0].startswith("Small things were not looked for. No image in")
    earlier = [replace(each, encoder=replace(each.encoder, precision="int8")) for each in (a, b)]
    result = stylediff.compare(*earlier)
    assert (result.notes, result.evidence.examined) == ((), None)


@pytest.mark.real_model
def test_a_stain_on_the_lens_is_outlined_and_placed():
    pictures = [render(scene, (256, 144)) for scene in sample_scenes(80, 21, night=0, dusk=0)]
    for picture in pictures[56:]:
        ImageDraw.Draw(picture).ellipse((14, 8, 62, 46), "#b0126e")
    finding = next(each for each in stylediff.compare(pictures[:40], pictures[40:]).findings if each.kind == "content")
    assert finding.place == "top left"
    for x, y, width, height in (example.box for example in finding.examples.high):
        assert x < 62 and y < 46 and x + width > 14 and y + height > 8
