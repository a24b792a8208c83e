"""The table of images gives exactly the shares that a report shows, and a saved result draws the same page."""

import csv
import io
import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from PIL import Image

import stylediff
from stylediff import StyleDiffError
from stylediff.data.items import Column
from stylediff.embedding import sample
from stylediff.report import saving, stored
from stylediff.report.checking import stratified_sample
from stylediff.stats.layout import neighbour_layout
from stylediff.stats.neighbours import nearest


def vectors(count, seed, **columns):
    images = stylediff.Embedding.of_vectors(np.random.default_rng(seed).normal(size=(count, 6)), f"set {seed}")
    cells = {name: Column.of(list(map(str, values))) for name, values in columns.items()}
    return replace(images, table=replace(images.table, columns=cells))


def saved_table(result, folder):
    result.save(folder)
    table = pd.read_csv(folder / "images.csv", dtype={"file": str})
    pd.testing.assert_frame_equal(table, pd.DataFrame(result.to_table()), check_dtype=False)
    return table


def shares(finding):
    return pytest.approx([finding.share_a.value, finding.share_b.value], abs=1e-8)


def test_counts_are_the_shares_for_shifts_and_spreads_of_sets_beyond_the_search(tmp_path, monkeypatch):
    monkeypatch.setattr(sample, "SEARCH_LIMIT", 300)
    a, b = vectors(700, 0), vectors(500, 1)
    b.vectors[:, 1] *= 3
    b.vectors[:200, 4] += 4
    result = stylediff.compare(a, b)
    table = saved_table(result, tmp_path)
    assert {"shift", "spread"} <= {finding.shape for finding in result.findings}
    assert table["group"].notna().sum() == 600
    for finding in result.findings:
        assert table.groupby("set")[finding.name].mean().tolist() == shares(finding)
        assert (finding.profile.counts(table[f"{finding.name} score"]) == table[finding.name]).all()
        in_b = result.images_of(finding, "b")
        assert sorted(in_b) == sorted(table["file"][(table["set"] == "b") & (table[finding.name] == 1)])
    assert result.images_of("axis 4")[0] == str(b.vectors[:, 4].argmax())
    with pytest.raises(StyleDiffError, match=r"No finding is named 'rain'.*“axis 4”"):
        result.images_of("rain")


def test_a_stratum_has_empty_cells_elsewhere_and_a_held_mix_has_weights(tmp_path):
    labels = [np.where(np.arange(400) < cats, "cat", "dog") for cats in (280, 120)]
    a, b = (vectors(400, seed, label=own) for seed, own in enumerate(labels))
    b.vectors[labels[1] == "cat", 2] += 2.5
    b.vectors[:, 3] += 1.5
    result = stylediff.compare(a, b, within="label")
    table, found = saved_table(result, tmp_path), {finding.name: finding for finding in result.findings}
    within = table["axis 2 within label = cat"]
    assert (within.notna() == (np.concatenate(labels) == "cat")).all()
    assert within.groupby(table["set"]).mean().tolist() == shares(found["axis 2"])
    weighted = [np.average(own["axis 3"], weights=own["axis 3 weight"]) for _, own in table.groupby("set")]
    assert weighted == shares(found["axis 3"])
    means = pl.DataFrame(result.to_table()).drop("file").group_by("set").mean().sort("set")
    assert means["axis 2 within label = cat"].to_list() == shares(found["axis 2"])
    assert means["label = dog"].to_list() == shares(found["label = dog"])


def test_a_slice_and_a_part_list_their_own_images(tmp_path):
    rng = np.random.default_rng(2)
    indoor, split = rng.random(600) < 0.8, rng.choice(["test", "train", "val"], 600)
    failed = rng.random(600) < np.where(indoor, 0.05, 0.7)
    images = vectors(600, 3, error=failed.astype(int), indoor=indoor.astype(int), split=split)
    images.vectors[split == "val", 0] += 3
    result = stylediff.compare(images, split_by="error")
    members = saved_table(result, tmp_path).iloc[:, 3]
    assert members.sum() == result.findings[0].slice.images == (~indoor).sum()

    result = stylediff.compare(images, split_by="split")
    table = saved_table(result, tmp_path)
    assert (table["set"] == split[table["file"].astype(int)]).all()
    in_val = table["axis 0 (val)"].groupby(table["set"] == "val").mean()
    assert in_val.tolist() == shares(result.parts["val"].findings[0])


def test_an_image_with_several_boxes_counts_once_and_its_boxes_are_counted_too():
    a, b = vectors(60, 0), vectors(60, 1)
    b.vectors[:, 0] += 4
    result = stylediff.compare(a, b)
    rows = np.array([0, 0, 2]), np.array([1, 1, 1])
    profile = replace(result.findings[0].profile, a=np.array([5.0, 0, 0]), b=np.array([3.0, 9, 0]), above=1, rows=rows)
    table = replace(result, findings=(replace(result.findings[0], profile=profile, of_boxes=True),)).to_table()
    cells = np.array(list(table.values())[3:]).T[[0, 1, 2, 61]].tolist()
    assert cells == [[1, 5, 2, 1], [None] * 4, [0, 0, 1, 0], [1, 9, 3, 2]]


def test_unreadable_files_have_rows_if_they_are_a_finding_and_names_stay_text(day, more_day, tmp_path):
    broken = shutil.copytree(more_day, tmp_path / 'b, "new"')
    for number in range(30):
        (broken / f"={number}.jpg").touch()
    result = stylediff.compare(day, broken, ask=["=1+1", "group"])
    heading, *rows = csv.reader(io.StringIO(result.to_csv()))
    assert {"'=1+1", "'=1+1 score", "group (2)"} < set(heading)
    lost = [row[1] for row in rows if row[heading.index("unreadable images")] == "1"]
    assert sorted(lost) == sorted(map(str, broken.glob("=*"))) == sorted(result.images_of("unreadable images"))
    assert len(lost) / sum(row[0] == "b" for row in rows) == result.findings[0].share_b.value


def test_every_page_is_drawn_again_without_its_images(day, night, run, tmp_path):
    field, out = shutil.copytree(night, tmp_path / "field"), tmp_path / "out"
    shutil.copy(next(day.iterdir()), field / "copy.png")
    stylediff.compare(day, field, out=out)
    stylediff.select(day, field, 9, out=out)
    stylediff.metrics(field, day, features="siglip", explain=True, out=out)
    stylediff.monitor(day, field, out=out)
    pages = {page: page.read_text() for page in out.glob("*.html")}
    shutil.rmtree(field)
    field.mkdir()
    for page in pages:
        page.unlink()
    assert sorted(stylediff.report(out)) == sorted(pages) and len(pages) == 4
    for page, text in pages.items():
        assert page.read_text().partition("<footer")[0] == text.partition("<footer")[0]
    done = run("report", out)
    assert done.returncode == 0 and done.stderr.count("Report: ") == 4


def test_a_folder_that_cannot_be_drawn_again_says_why(tmp_path, monkeypatch):
    with pytest.raises(StyleDiffError, match="holds no saved result"):
        stylediff.report(tmp_path)
    (tmp_path / "report.json").write_text(json.dumps({"generator": "stylediff", "schema": 1}, indent=2))
    with pytest.raises(StyleDiffError, match=r"earlier versions did not write.*run the command that wrote it again"):
        stylediff.report(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(stored, "VERSION", 2)
        stylediff.compare(vectors(30, 0), vectors(30, 1), out=tmp_path)
    with pytest.raises(StyleDiffError, match="from a newer stylediff"):
        stylediff.report(tmp_path)
    (tmp_path / "report.result.npz").write_bytes((tmp_path / "report.result.npz").read_bytes()[:500])
    with pytest.raises(StyleDiffError, match="is damaged"):
        stylediff.report(tmp_path)
    (tmp_path / "images.csv").write_text("set,file,group,label\n")
    with pytest.raises(StyleDiffError, match=r"images\.csv exists and is not from stylediff"):
        stylediff.compare(vectors(30, 0), vectors(30, 1), out=tmp_path)


@pytest.mark.parametrize(
    ("members", "size", "inside"), [(0, 500, 0), (1, 500, 1), (100, 500, 13), (499, 500, 39), (9, 30, 9)]
)
def test_the_sample_to_mark_has_both_strata(members, size, inside):
    rows = stratified_sample(np.arange(size) < members, np.ones(size, bool))
    assert (len(set(rows)), (rows < members).sum()) == (min(size, 40), inside)


def test_the_layout_keeps_clusters_apart_that_two_components_would_merge():
    cluster = np.arange(300) % 10
    places = neighbour_layout(8 * np.eye(40)[cluster] + np.random.default_rng(0).normal(size=(300, 40)))
    assert (cluster[nearest(places, places, 5)[0]] == cluster[:, None]).mean() > 0.95
    assert np.isfinite(neighbour_layout(np.ones((30, 4)))).all()


def test_the_demo_takes_back_only_a_folder_of_its_own_images(tmp_path):
    Image.new("RGB", (8, 8)).save(saving.claim_folder(tmp_path) / "000.jpg", comment="stylediff demo")
    assert [path.name for path in saving.claim_folder(tmp_path).iterdir()] == ["000.jpg"]
    Image.new("RGB", (8, 8)).save(tmp_path / "001.jpg")
    with pytest.raises(StyleDiffError, match="not the demo's"):
        saving.claim_folder(tmp_path)
