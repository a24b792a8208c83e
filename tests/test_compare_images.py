"""compare from pictures to findings. Tests of names need the published model."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from conftest import write_scenes
from PIL import Image, ImageEnhance

import stylediff
from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.siglip import SiglipTextEncoder
from stylediff.features.space import Space
from stylediff.features.vocabulary import load_vocabulary
from stylediff.scenes import render, sample_scenes
from stylediff.tasks.compare.compare import CompareOptions, compare_sets


def altered(source, folder, alter=lambda image: image, suffix=".png", **options):
    folder.mkdir()
    for path in source.iterdir():
        alter(Image.open(path)).save(folder / (path.stem + suffix), **options)
    return folder


def test_like_sets_are_the_same(day, more_day):
    result = stylediff.compare(day, more_day)
    assert (result.verdict, result.findings) == ("same", ())
    assert "could go unnoticed" in result.to_html()


@pytest.mark.parametrize(
    ("name", "more_in", "change"),
    [
        ("JPEG compression", "b", {"suffix": ".jpg", "quality": 30}),
        ("frame size", "a", {"alter": lambda image: image.resize((96, 54))}),
        ("greyscale", "b", {"alter": lambda image: image.convert("L")}),
        ("BMP format", "b", {"suffix": ".bmp"}),
    ],
)
def test_a_change_of_file_leads(day, more_day, tmp_path, name, more_in, change):
    first = stylediff.compare(day, altered(more_day, tmp_path / "b", **change)).findings[0]
    assert first.kind == "file"
    assert (first.name, first.more_in) in {(name, more_in), ("PNG format", "a") if name == "BMP format" else None}


def test_file_findings_do_not_hide_content(day, night, tmp_path):
    small = altered(night, tmp_path / "b", lambda image: image.resize((90, 72)), ".jpg")
    assert [finding.kind for finding in stylediff.compare(day, small, top=2).findings] == ["file", "content"]


def test_group_by_folder_and_column(tmp_path):
    for side in "ab":
        for clip in range(3):
            write_scenes(tmp_path / side / str(clip), 4, ord(side) * 10 + clip)
        rows = [f"{path},{index % 2}" for index, path in enumerate((tmp_path / side).rglob("*.png"))]
        (tmp_path / f"{side}.csv").write_text("\n".join(["file,Camera", *rows]))
    assert max(stylediff.compare(tmp_path / "a", tmp_path / "b", group_by="folder").independent) <= 3
    assert max(stylediff.compare(tmp_path / "a.csv", tmp_path / "b.csv", group_by="Camera").independent) <= 2
    with pytest.raises(stylediff.StyleDiffError, match="camera, folder, none"):
        stylediff.compare(tmp_path / "a.csv", tmp_path / "b.csv", group_by="lens")


def test_a_file_in_both_sets_is_reported(day, more_day, tmp_path):
    leaked = next(day.iterdir())
    shutil.copy(leaked, shutil.copytree(more_day, tmp_path / "b") / "leak.png")
    assert (str(leaked), str(tmp_path / "b/leak.png")) in stylediff.compare(day, tmp_path / "b").in_both


@pytest.mark.real_model
def test_asked_phrases_are_always_reported_and_can_gate_alone(day, night):
    result = stylediff.compare(day, night, ask=["At Nighttime", "snow"])
    assert [(finding.name, finding.significant) for finding in result.asked] == [
        ("At Nighttime", True),
        ("snow", False),
    ]
    assert result.findings[0].name == "night"
    [absent] = stylediff.compare(day, night, ask="black dress").asked
    assert (absent.significant, absent.share_a.value, absent.share_b.value) == (False, 0, 0)
    gates = [stylediff.compare(day, night, ask=ask, only_asked=True, fail_above=0.3).gate for ask in ("night", "snow")]
    assert [gate.passed for gate in gates] == [False, True]


@pytest.mark.real_model
def test_with_no_phrase_for_it_a_difference_is_unnamed_and_shown(day, night):
    a, b, everything = stylediff.embed(day), stylediff.embed(night), load_vocabulary(SiglipTextEncoder(Checkpoint()))
    vocabulary = everything.take(np.flatnonzero(np.isin(everything.topics, ["food", "animals", "driving"])))
    first = next(
        finding
        for finding in compare_sets(a, b, Space(vocabulary.axes, vocabulary), CompareOptions()).findings
        if finding.kind == "content"
    )
    assert not first.named
    assert all(
        "night" in example.path for example in (first.examples.high if first.more_in == "b" else first.examples.low)
    )


@pytest.mark.real_model
def test_sets_that_do_not_overlap_still_show_a_second_difference(plain_days):
    b = [render(replace(scene, time="night")) for scene in sample_scenes(60, 2, bus=0.5)]
    content = [finding.name for finding in stylediff.compare(plain_days, b).findings if finding.kind == "content"]
    assert content[:2] == ["night", "bus"]


@pytest.mark.real_model
def test_shifted_re_exposed_copies_count_once():
    rng = np.random.default_rng(0)

    def copies(seed):
        for image in map(render, sample_scenes(12, seed)):
            for left, top in rng.integers(0, 7, (6, 2)).tolist():
                yield ImageEnhance.Brightness(image.crop((left, top, left + 312, top + 172))).enhance(
                    rng.uniform(0.9, 1.1)
                )

    result = stylediff.compare(list(copies(1)), list(copies(2)))
    assert not result.findings
    assert all(9 <= count <= 14 for count in result.independent)


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("name", "alter"),
    [
        ("brightness", lambda image: ImageEnhance.Brightness(image).enhance(0.4)),
        ("greyscale", lambda image: image.convert("L")),
    ],
)
def test_a_pixel_property_is_not_passed_off_as_content(day, more_day, tmp_path, name, alter):
    found = stylediff.compare(day, altered(more_day, tmp_path / "b", alter), sample=60).findings
    assert (found[0].name, found[0].kind) == (name, "file")
    assert all(finding.goes_with for finding in found if finding.kind == "content")
