"""What must not get past the gate, and what must."""

import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.stats import fisher_exact

import stylediff
from stylediff import StyleDiffError
from stylediff.embedding.embedded import Skipped
from stylediff.stats.proportions import excess_p_value


def with_files(source, folder, contents):
    shutil.copytree(source, folder)
    for number, content in enumerate(contents):
        (folder / f"z{number:03}.png").write_bytes(content)
    return folder


@pytest.mark.parametrize(
    ("name", "count", "faulty"),
    [("blank images", 30, 30), ("repeated images", 30, 29), ("unreadable images", 180, 180)],
)
def test_faulty_files_fail_the_gate_with_their_share(run, day, more_day, few, tmp_path, name, count, faulty):
    Image.new("RGB", (128, 72)).save(tmp_path / "black.png")
    picture = min(few.iterdir()).read_bytes()
    content = {"blank": (tmp_path / "black.png").read_bytes(), "repeated": picture, "unreadable": picture[:900]}
    batch = with_files(more_day, tmp_path / "batch", [content[name.split()[0]]] * count)
    [finding] = stylediff.compare(day, batch).findings
    assert (finding.name, finding.kind, finding.more_in) == (name, "health", "b")
    assert (finding.share_a.value, finding.share_b.value) == (0, faulty / (120 + count))
    done = run("compare", day, batch, "--fail-above", 0.8)
    assert done.returncode == 1
    assert f"B has more {name}" in done.stdout
    assert name in (tmp_path / "stylediff-report/report.html").read_text()
    assert stylediff.compare(day, batch, fail_above=0.8, ignore=name.title()).gate.passed


def test_a_batch_with_the_references_own_few_faults_passes(day, more_day, tmp_path):
    sides = [
        with_files(source, tmp_path / name, [b"", b"", *(path.read_bytes() for path in sorted(source.iterdir())[:3])])
        for name, source in {"a": day, "b": more_day}.items()
    ]
    assert stylediff.compare(*sides, fail_above=0.8).gate.passed


def test_a_larger_set_is_not_blamed_for_repeating_itself_by_chance():
    rng = np.random.default_rng(0)
    pictures = rng.normal(size=(8000, 20))
    assert (
        stylediff.compare(pictures[rng.integers(8000, size=4000)], pictures[rng.integers(8000, size=200)]).verdict
        == "same"
    )


def test_a_sample_keeps_the_share_of_unreadable_files():
    a, b = (stylediff.embed(side) for side in np.random.default_rng(0).normal(size=(2, 3000, 5)))
    a = replace(a, skipped=(Skipped("cut.jpg", "truncated"),) * 30)
    result = stylediff.compare(a, replace(b.take(range(100)), not_taken=0), sample=100)
    assert result.verdict == "same"
    assert (result.to_dict()["a"]["sampled_from"], result.to_dict()["b"]["sampled_from"]) == (3000, None)
    assert any("100 of the 3,000" in note for note in result.to_dict()["notes"])


@pytest.mark.parametrize("counts", [(30, 300, 4, 500), (0, 10, 3, 10), (5, 5, 0, 7), (2, 300, 0, 5000)])
def test_the_test_of_counts_is_fishers(counts):
    count, total, other, other_total = counts
    expected = fisher_exact([[count, total - count], [other, other_total - other]], alternative="greater").pvalue
    assert excess_p_value(*counts) == pytest.approx(expected)


@pytest.mark.parametrize("top", [1, 8, 30])
def test_a_rare_mode_behind_many_small_shifts_fails_at_any_top(top):
    a, b = np.random.default_rng(0).normal(size=(2, 2000, 60))
    b[:, :20] += 0.45
    b[:40, 30] += 14
    result = stylediff.compare(a, b, top=top, fail_above=0.5)
    assert (result.gate.status, len(result.findings) <= top) == ("failed", True)
    assert "axis 30" in result.gate.reason


def test_a_merged_test_still_reaches_the_gate():
    a, b = np.random.default_rng(0).normal(size=(2, 2000, 10))
    b[:, 0] += 0.6
    for side in a, b:
        side[:, 1] = np.exp(2.5 * side[:, 0])
    result = stylediff.compare(a, b, normalize=False, fail_above=100)
    assert [finding.name for finding in result.findings] == ["axis 0"]
    assert (result.gate.status, "goes with 'axis 0'" in result.gate.reason) == ("failed", True)


def test_an_ignored_difference_takes_its_echoes_and_nothing_else():
    a, b = np.random.default_rng(0).normal(size=(2, 400, 20))
    b[:, 0] += 1.5
    for side in a, b:
        side[:, 1:5] = 0.4 * side[:, 1:5] + side[:, :1]
    result = stylediff.compare(a, b, fail_above=0.3, ignore="axis 2")
    assert (result.gate.passed, result.findings, result.ignored) == (True, (), ("axis 2",))
    assert str(result) == "No other difference found."
    b[:, 9] += 1
    result = stylediff.compare(a, b, fail_above=0.3, ignore=["axis 2"])
    assert (result.gate.status, [finding.name for finding in result.findings]) == ("failed", ["axis 9"])
    with pytest.raises(StyleDiffError, match="No finding can be named 'axsi 2'"):
        stylediff.compare(a, b, ignore="axsi 2")


@pytest.mark.real_model
def test_ignoring_night_leaves_out_its_darkness_too(run, day, night):
    assert [
        run("compare", day, night, "--fail-above", 0.5, *more).returncode for more in ([], ["--ignore", "night"])
    ] == [1, 0]


def test_files_against_the_same_pixels_as_arrays(day, more_day):
    arrays = [np.asarray(Image.open(path)) for path in more_day.iterdir()]
    result = stylediff.compare(day, arrays, fail_above=0.8)
    assert (result.verdict, result.gate.passed) == ("same", True)


def test_overlap_leads_and_can_gate(run, day, more_day, tmp_path):
    leaked = with_files(more_day, tmp_path / "b", (path.read_bytes() for path in sorted(day.iterdir())[:20]))
    assert str(stylediff.compare(day, leaked)).startswith("The sets overlap. 20 of B's 140 images (14%)")
    assert [run("compare", day, other, "--fail-on-overlap").returncode for other in (more_day, leaked)] == [0, 1]
    assert run("compare", day, leaked).returncode == 0


def test_every_images_score_gives_the_shares(day, night):
    for finding in stylediff.compare(day, night).findings:
        counted = [finding.profile.counts(scores).mean() for scores in (finding.profile.a, finding.profile.b)]
        assert not finding.share_a or counted == [finding.share_a.value, finding.share_b.value]


def test_a_result_can_be_stored_whole(day, night):
    for result in stylediff.compare(day, night), stylediff.select(day, night, 5):
        assert pickle.loads(pickle.dumps(result)).to_html() == result.to_html()
