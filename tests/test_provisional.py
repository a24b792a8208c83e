"""Reports of the sample so far."""

import json

import numpy as np
import pytest
from PIL import Image

import stylediff
from stylediff.api import provisional
from stylediff.api.provisional import Provisional
from stylediff.data.readers import read_table
from stylediff.embedding import looks
from stylediff.embedding import run as running
from stylediff.embedding.load import embed_opened
from stylediff.embedding.looks import Looks, due_looks
from stylediff.encoders.spec import EncoderSpec
from stylediff.tasks.compare.provisional import LAST_LOOK_SHARE, LOOK_SHARES


@pytest.fixture(autouse=True)
def small_scale(monkeypatch):
    """So that sets of 120 count as large."""
    monkeypatch.setattr(looks, "LEAST_TO_END", 20)
    monkeypatch.setattr(looks, "_LEAST_TO_NEXT", 5)
    monkeypatch.setattr(provisional, "LOOK_SHARES", {5: 0.15, 60: 0.15})


def looked(sources, sizes, watch=lambda sets: sets, **options):
    seen = {}
    opened = [each if isinstance(each, stylediff.Embedding) else read_table(each) for each in sources]
    taking = Looks(sizes, lambda sets, size: seen.update({size: watch(sets)}))
    return seen, embed_opened(opened, EncoderSpec(), running.EmbedOptions(**options), taking)


def test_all_looks_together_add_three_points_to_the_false_alarms():
    assert 0.05 * (sum(LOOK_SHARES.values()) + LAST_LOOK_SHARE) == pytest.approx(0.03)


def test_a_look_must_bridge_a_wait():
    cold = np.repeat(np.arange(100), 2)
    assert due_looks([10, 20, 40, 80], cold) == {20: 10, 40: 20, 80: 40}
    assert due_looks([10, 20, 40, 80], cold[cold >= 21]) == {0: 20, 38: 40}
    assert due_looks([10, 20], cold[:0]) == due_looks([10, 20], cold[-19:]) == {}


def test_each_look_is_the_random_sample_of_its_size(day, night, encoded):
    seen, final = looked([day, night], [10, 20, 40, 115])
    assert list(seen) == [10, 20, 40]
    assert len(encoded) == 240
    for size, sets in seen.items():
        for source, so_far in zip((day, night), sets, strict=True):
            expected = stylediff.embed(source, sample=size)
            assert (so_far.paths, so_far.sampled_from) == (expected.paths, 120)
            assert np.array_equal(so_far.vectors, expected.vectors)
            assert np.array_equal(so_far.properties, expected.properties)
    assert np.array_equal(final[1].vectors, stylediff.embed(night).vectors)
    assert looked([day, night], [10, 20, 40])[0] == {}


def test_what_the_cache_or_a_file_holds_does_not_bias_a_look(day, night, encoded):
    stylediff.embed(sorted(night.glob("*night.png"))[:30])
    [(reference, so_far)] = looked([stylediff.embed(day), night], [10])[0].values()
    assert reference.paths == stylediff.embed(day, sample=40).paths
    assert 10 <= len(so_far) < 16
    assert so_far.paths == stylediff.embed(night, sample=len(so_far)).paths


def test_the_first_looks_do_not_wait_for_the_whole_cache(day, night, encoded, monkeypatch):
    asked, cached_entry = [], running.cached_entry
    monkeypatch.setattr(running, "cached_entry", lambda *given: asked.append(given) or cached_entry(*given))
    monkeypatch.setattr(running, "_RECALLED_AT_ONCE", 40)
    monkeypatch.setattr(running, "_LONG_QUEUE", 50)
    seen, final = looked([day, night], [10, 20, 50], lambda _: len(asked))
    assert seen == {10: 80, 20: 80, 50: 240}
    assert (list(map(len, final)), len(encoded)) == ([120, 120], 240)


def test_a_file_of_many_images_is_looked_at_only_while_passes_are_cheap(day, tmp_path, encoded):
    np.save(tmp_path / "stack.npy", np.stack([Image.open(path) for path in sorted(day.iterdir())]))
    seen, _ = looked([tmp_path / "stack.npy"], [7, 30])
    assert list(seen) == [7]
    assert seen[7][0].paths == stylediff.embed(tmp_path / "stack.npy", sample=7).paths


def test_an_interrupt_leaves_the_latest_report_and_only_the_final_one_has_a_gate(
    day, night, tmp_path, encoded, monkeypatch, capsys
):
    reports, report = [], Provisional.report

    def report_and_stop(*given):
        report(*given)
        reports.append(json.loads((tmp_path / "out/report.json").read_text()))
        if len(reports) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(Provisional, "report", report_and_stop)
    with pytest.raises(KeyboardInterrupt):
        stylediff.compare(day, night, fail_above=0.1, fail_on_overlap=True, out=tmp_path / "out")
    told = [(each["provisional"], each["verdict"], each["gate"], each["b"]["images"]) for each in reports]
    assert told == [(True, "inconclusive", None, 5), (True, "differs", None, 60)]
    assert "This report is provisional" in (tmp_path / "out/report.html").read_text()
    said = capsys.readouterr()
    assert f"Provisional, from 120 of 240 images:\n  {reports[1]['findings'][0]['sentence']}" in said.err
    assert not said.out

    final = stylediff.compare(day, night, fail_above=0.1, out=tmp_path / "out")
    assert (final.provisional, final.gate.status) == (False, "failed")
    assert "This report is provisional" not in (tmp_path / "out/report.html").read_text()
    assert final.to_dict() == stylediff.compare(day, night, fail_above=0.1).to_dict()

    alone = stylediff.compare(day, night, sample=60).findings[0]
    assert reports[1]["findings"][0]["p_value"] == pytest.approx(alone.p_value / 0.15, abs=0)


def test_a_split_is_looked_at_once_its_sample_has_two_values(day, night, encoded, capsys):
    paths = [*sorted(day.iterdir()), *sorted(night.iterdir())]
    first = set(np.random.default_rng(0).permutation(240)[:10])
    sites = ["new" if row >= 120 and row not in first else "old" for row in range(240)]
    assert stylediff.compare(paths, split_by=sites).findings
    assert [line for line in capsys.readouterr().err.splitlines() if line.startswith("Provisional")] == [
        "Provisional, from 120 of 240 images:"
    ]
