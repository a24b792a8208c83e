"""One source split by a column, errors as slices, and a column held fixed."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import hypergeom

import stylediff
from stylediff import Embedding, StyleDiffError
from stylediff.data.items import Column
from stylediff.features.variables import Variable
from stylediff.search.design import Design
from stylediff.search.patterns import Columns
from stylediff.search.testing import run_test
from stylediff.stats.significance import Relabellings
from stylediff.tasks.split.failures import worse_end

COUNT = 900


def table(vectors, **columns):
    images = Embedding.of_vectors(vectors, "table")
    cells = {name: Column.of(list(map(str, values))) for name, values in columns.items()}
    return replace(images, table=replace(images.table, columns=cells))


def world(seed=0, count=COUNT, dogs=0.3):
    """Axis 0 shows rain, and axis 1 the class."""
    rng = np.random.default_rng(seed)
    rain, dog, vectors = rng.random(count) < 0.15, rng.random(count) < dogs, rng.normal(size=(count, 6))
    vectors[:, :2] += 12 * np.column_stack([rain, dog])
    return rng, vectors, rain, np.where(dog, "dog", "cat")


def errors(seed=0):
    rng, vectors, rain, label = world(seed)
    return vectors, rain, label, rng.random(COUNT) < 0.05 + 0.35 * rain + 0.3 * (label == "dog")


def test_two_values_are_the_two_sets_in_sorted_order():
    _, vectors, rain, _ = world()
    late = rain | (np.arange(COUNT) % 3 == 0)
    split = stylediff.compare(table(vectors, day=np.where(late, 10, 9)), split_by="Day")
    plain = stylediff.compare(vectors[~late], vectors[late])
    assert (split.a.name, split.b.name) == ("table, day = 9", "table, day = 10")
    assert [(each.name, each.share_b, each.p_value) for each in split.findings] == [
        (each.name, each.share_b, each.p_value) for each in plain.findings
    ]


@pytest.mark.parametrize(
    ("column", "spelled", "side"),
    [("error", (0, 1), "b"), ("is_correct", ("TRUE", "False"), "a"), ("result", ("correct", "wrong"), "b")],
)
def test_errors_are_told_as_the_rates_that_the_table_has(column, spelled, side):
    vectors, rain, label, wrong = errors()
    result = stylediff.compare(table(vectors, label=label, **{column: np.take(spelled, wrong)}), split_by=column)
    by_class, by_rain = result.findings
    assert (by_class.name, by_class.kind, by_rain.name, by_rain.more_in) == ("label = dog", "column", "axis 0", side)
    dog = label == "dog"
    assert str(result) == (
        f"Error rate {wrong[dog].mean():.0%} on the {dog.sum()} images with “label = dog”, "
        f"against {wrong[~dog].mean():.0%} elsewhere."
    )
    assert by_class.slice.excess_share == pytest.approx(1 - wrong[~dog].mean() / wrong.mean())
    assert (by_rain.slice.images, by_rain.slice.value) == pytest.approx((rain.sum(), wrong[rain].mean()), rel=0.05)
    assert all(rain[int(each.path)] and wrong[int(each.path)] for each in by_rain.examples.high)


def test_with_the_class_held_fixed_the_cause_leads_and_the_class_comes_last():
    vectors, _, label, wrong = errors()
    result = stylediff.compare(table(vectors, label=label, error=wrong), split_by="error", within="label", top=1)
    cause, mix = result.findings
    assert (cause.name, cause.within, mix.name, mix.mix) == ("axis 0", None, "label = dog", "label")
    inside = vectors[:, 0] > cause.profile.above
    like_for_like = np.mean([wrong[~inside & (label == each)].mean() for each in label[inside]])
    assert cause.slice.expected == pytest.approx(like_for_like)


def test_a_score_fails_at_its_low_end_and_b_is_still_the_high_one():
    rng, vectors, rain, _ = world()
    iou = (0.8 - 0.3 * rain + rng.normal(0, 0.05, COUNT)).round(3)
    result = stylediff.compare(table(vectors, iou=iou), split_by="iou")
    [finding] = result.findings
    assert (finding.name, finding.more_in) == ("axis 0", "a")
    assert finding.slice.value == pytest.approx(iou[rain].mean(), abs=0.01)
    assert iou[result.b.table.positions].min() > iou[result.a.table.positions].max()
    assert stylediff.compare(vectors, split_by=iou, failure="high").findings[0].name == "low axis 0"


def test_one_wild_loss_hides_nothing():
    rng, vectors, rain, _ = world()
    loss = rng.exponential(1 + 2 * rain)
    loss[np.flatnonzero(~rain)[0]] = 400
    assert stylediff.compare(table(vectors, loss=loss), split_by="loss").findings[0].name == "axis 0"


@pytest.mark.parametrize(
    ("name", "cells", "end"),
    [
        ("val_loss", "0 1 2", 1),
        ("iou_loss", "0 1 2", 1),
        ("Confidence", "0,1 0,25 1", -1),
        ("not correct", "no yes", 1),
        ("qc", "fail pass", -1),
        ("altitude", "0 1 2", 0),
        ("bad_weather", "0 1", 0),
        ("split", "test train", 0),
    ],
)
def test_which_end_fails(name, cells, end):
    assert worse_end(Variable.of(name, cells.split()), None) == end


def test_identifiers_and_restatements_are_never_findings():
    vectors, _, label, wrong = errors()
    order = np.argsort(wrong + np.random.default_rng(0).random(COUNT) * 1.5).argsort()
    given = {"serial": order, "patient_id": order // 30, "verdict": np.where(wrong, "x", "y"), "pred": label}
    result = stylediff.compare(table(vectors, error=wrong, cost=wrong + order / 1e4, **given), split_by="error")
    assert {each.kind for each in result.findings} == {"content"}
    assert result.notes == (
        "Columns not searched, because they are identifiers: serial, patient_id.",
        "Columns not searched, because they give error away: cost, verdict, pred.",
    )


def test_rows_without_a_value_are_counted():
    vectors, _, _, wrong = errors()
    result = stylediff.compare(table(vectors, error=["", "NA", *wrong[2:]]), split_by="error")
    assert len(result.a) + len(result.b) == COUNT - 2
    assert "Images left out because their error is empty: 2." in result.to_dict()["notes"]


def two_sets(dogs_in_b, change=lambda vectors, label: None):
    (_, a, _, label_a), (_, b, _, label_b) = world(1, 500), world(2, 500, dogs_in_b)
    change(b, label_b)
    return table(a, label=label_a), table(b, label=label_b)


def test_a_change_of_mix_is_one_finding_and_can_be_ignored():
    a, b = two_sets(0.7)
    assert [each.name for each in stylediff.compare(a, b).findings] == ["axis 1"]
    assert [each.name for each in stylediff.compare(a, b, columns=True).findings] == ["axis 1", "label = dog"]
    [mix] = stylediff.compare(a, b, within="label").findings
    assert (mix.name, mix.kind, mix.share_b.value) == (
        "label = dog",
        "column",
        np.mean(b.columns["label"].cells == "dog"),
    )
    assert stylediff.compare(a, b, within="label", ignore="label", fail_above=0.3).gate.passed


def test_a_finding_says_whether_it_holds_in_one_class():
    def change(vectors, label):
        vectors[label == "cat", 2] += 1.5
        vectors[:, 3] += 1

    result = stylediff.compare(*two_sets(0.7, change), within="label")
    assert {each.name: each.within for each in result.findings} == {
        "axis 2": "cat",
        "axis 3": None,
        "label = dog": None,
    }
    assert "Within “label = cat”: B has more “axis 2”" in result.to_html()


def test_weights_give_both_sides_one_mix():
    rng = np.random.default_rng(0)
    strata = rng.integers(1, 4, 600)
    design = Design(rng.random(600) < strata / 4, np.arange(600), strata)
    low, high = (np.bincount(strata[side], design.weights[side]) for side in (~design.high, design.high))
    assert low / low.sum() == pytest.approx(high / high.sum())


def test_the_stratified_statistic_is_mantel_and_haenszels():
    strata, side = np.repeat([1, 2], 100), np.concatenate([np.arange(100) < 50, np.arange(100) < 20])
    has = np.concatenate([np.repeat([1, 0, 1, 0], [35, 15, 15, 35]), np.repeat([1, 0, 1, 0], [14, 6, 36, 44])])
    design = Design(side, np.arange(200), strata)
    evidence = Relabellings(design.contrast, design.blocks).mean_evidence(design.held(has[:, None].astype(np.float32)))
    tables = [hypergeom(100, 50, count) for count in (50, 20)]
    chi_squared = (has[side].sum() - sum(each.mean() for each in tables)) ** 2 / sum(each.var() for each in tables)
    assert evidence[0, 0] == pytest.approx(chi_squared * 8 / 17 - np.log(17) / 2, rel=1e-4)


@pytest.mark.parametrize("confounder", ["class", "group size"])
def test_false_alarms_keep_their_level(confounder):
    def alarms(seed):
        rng = np.random.default_rng(seed)
        kind, values, target = np.arange(240) >= 60, rng.normal(size=(240, 10)), rng.exponential(size=240)
        if confounder == "class":
            design, values = Design(target * (5 - 4 * kind), np.arange(240), kind + 1), values + kind[:, None]
        else:
            design = Design(target, np.where(kind, 60 + np.arange(240) // 6, np.arange(240)))
        return (run_test([Columns(values, 1)], design).p_values[0] <= 0.04).any()

    assert sum(map(alarms, range(80))) <= 7


def test_each_of_several_values_is_compared_with_the_rest():
    _, vectors, _, _ = world()
    part = np.tile(["train", "val", "test"], COUNT // 3)
    vectors[part == "test", 4] += 1.5
    result = stylediff.compare(table(vectors, part=part, held_out=part != "train"), split_by="part", fail_above=0.5)
    assert list(result.parts) == ["test", "train", "val"]
    assert str(result).startswith("“test” has more “axis 4”")
    assert {each.name for each in result.findings} == {"axis 4"}
    assert result.gate.status == "failed" and result.overlaps == ()


def test_the_command_reports_a_file_that_is_listed_in_two_parts(run, day, tmp_path):
    files = sorted(day.iterdir())[:36]
    rows = [*zip(files, ["train", "train", "val", "<b>test"] * 9, strict=True), (files[0], "val"), (files[0], "train")]
    (tmp_path / "all.csv").write_text("\n".join(["file,split", *(f"{file},{part}" for file, part in rows)]))
    done = run("compare", "all.csv", "--split-by", "split", "--fail-on-overlap")
    assert done.returncode == 1 and "1 of the 10 images of “val” (10%) is also in “train”" in done.stdout
    report = json.loads((tmp_path / "stylediff-report/report.json").read_text())
    assert [(each["a"], each["b"], each["images"]) for each in report["overlaps"]] == [("train", "val", 1)]
    assert len(report["source"]["skipped"]) == 1
    assert "<b>test" not in (tmp_path / "stylediff-report/report.html").read_text()


def test_folders_count_as_columns(day, tmp_path):
    for index, file in enumerate(sorted(day.iterdir())[:40]):
        folder = tmp_path / "data" / ("new", "old")[index % 2] / ("cat", "dog")[index % 4 // 2]
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder)
    result = stylediff.compare(tmp_path / "data", split_by="folder", within="folder")
    assert result.a.name.endswith("folder = new") and (len(result.a), result.held) == (20, "folder")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give a second set"),
        ({"split_by": "nothing"}, "no column 'nothing'. Choose from: side, same"),
        ({"split_by": "same"}, "is 'x' for every image"),
        ({"split_by": "name"}, "has 60 values"),
        ({"split_by": "loss"}, "not all numbers: it has 'inf'"),
        ({"split_by": "side", "within": "name"}, "nothing to compare"),
        ({"split_by": "side", "failure": "c"}, "Choose from: a, b"),
        ({"split_by": [1, 2]}, "each of the 60 images"),
    ],
)
def test_bad_requests_name_their_cause(options, message):
    columns = {
        "side": "ab" * 30,
        "same": "x" * 60,
        "name": [f"n{row}" for row in range(60)],
        "loss": ["inf", *range(59)],
    }
    with pytest.raises(StyleDiffError, match=message):
        stylediff.compare(table(np.eye(60), **columns), **options)
