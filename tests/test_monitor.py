"""monitor: the sequential test, times, and the history."""

import json
import shutil
from datetime import UTC, datetime

import numpy as np
import pandas
import pytest
from conftest import write_scenes
from filelock import FileLock
from PIL import Image
from scipy.stats import chi2_contingency

import stylediff
from stylediff import StyleDiffError
from stylediff.data.items import Column, Item, Table
from stylediff.stats.overdispersion import Dispersion, Tally, change_evidence, dispersion_of
from stylediff.stats.sequential import LIMIT, ChangeDetector, cusum, likeliest_onset
from stylediff.tasks.monitor.columns import Columns
from stylediff.tasks.monitor.history import History
from stylediff.tasks.monitor.times import cut_by_time, times_of


def tally(hits, trials=100):
    return sum((Tally.of(each, trials) for each in hits), Tally())


def batch(rng, mode=0, axis=0, size=100):
    vectors = rng.normal(size=(size, 12))
    vectors[:mode, axis] += 9
    return vectors


def alarms(result):
    return [each.alarm for each in result.batches]


def test_evidence_is_half_the_g_statistic():
    known = Dispersion(np.zeros(1), np.full(1, 1e9))
    evidence = change_evidence(Tally.of([[30]], 1000), Tally.of([[12]], 100), known)
    oracle = chi2_contingency([[30, 970], [12, 88]], correction=False, lambda_="log-likelihood").statistic
    assert evidence.item() == pytest.approx(oracle / 2, rel=1e-3)


@pytest.mark.parametrize("correlation", [0.001, 0.05])
def test_dispersion_recovers_a_beta_binomials_correlation(correlation):
    rng, total = np.random.default_rng(0), 1 / correlation - 1
    hits = rng.binomial(100, rng.beta(0.3 * total, 0.7 * total, (1000, 1, 1)))
    assert dispersion_of(tally(hits)).correlation.item() == pytest.approx(correlation, rel=0.1, abs=0.001)


def test_onset_and_cusum():
    hits, trials = np.array([1, 0, 2, 9, 8, 11]), np.full(6, 100)
    assert likeliest_onset(hits, trials, 0.01, rising=True) == 3
    assert likeliest_onset(hits[::-1], trials, 0.1, rising=False) == 3
    assert (cusum(np.array([5, -9, 2, -1, 3])), cusum(np.array([1, -2]))) == (4, 0)


def test_varying_batches_seldom_alarm_unless_the_baseline_hides_their_variation():
    def ever_alarms(seed, pooled):
        rng = np.random.default_rng(seed)
        hits = rng.binomial(100, rng.beta(6, 14, (25, 1, 50)))
        baseline = Tally.of(hits[:5].sum(axis=0), 500) if pooled else tally(hits[:5])
        detector = ChangeDetector(baseline, np.full((1, 50), 1 / 50), rising_only=False)
        return any(detector.add(Tally.of(each, 100)) or detector.evidence().total > LIMIT for each in hits[5:])

    assert sum(ever_alarms(seed, pooled=False) for seed in range(30)) <= 3
    assert sum(ever_alarms(seed, pooled=True) for seed in range(10)) >= 8


def test_a_finding_comes_goes_and_keeps_its_identity():
    rng = np.random.default_rng(0)
    result = stylediff.monitor(batch(rng, size=800), *(batch(rng, mode) for mode in (0, 20, 0, 0, 20, 20)))
    assert alarms(result) == [False, True, False, False, True, True] and result.alarm
    [finding] = result.to_dict()["findings"]
    assert (finding["name"], finding["shares"]) == ("axis 0", [0, 0.2, 0, 0, 0.2, 0.2])
    assert [each["began"] for each in finding["episodes"]] == ["batch 2", "batch 5"]


def test_a_small_change_adds_up_and_is_dated():
    rng = np.random.default_rng(1)
    result = stylediff.monitor(batch(rng, size=800), *(batch(rng, mode) for mode in [0] * 3 + [2] * 10))
    assert not any(alarms(result)[:4]) and result.alarm
    assert result.batches[-1].findings[0].since == "batch 4"


def test_a_second_change_alarms_beside_an_ignored_one():
    rng = np.random.default_rng(2)
    reference, batches = batch(rng, size=800), [batch(rng, 30) for _ in range(4)]
    batches[-1][-25:, 5] += 9
    result = stylediff.monitor(reference, *batches, ignore=["Axis 0", "axsi 1"])
    assert [[each.name for each in one.findings] for one in result.batches] == [[], [], [], ["axis 5"]]
    assert result.ignored == ("axis 0",) and "axsi 1" in result.to_dict()["notes"][-1]


def test_a_new_change_leads_one_that_goes_on():
    rng = np.random.default_rng(2)
    reference, batches = batch(rng, size=800), [batch(rng, 30) for _ in range(4)]
    batches[-1][-25:, 5] += 9
    result = stylediff.monitor(reference, *batches)
    assert [each.name for each in result.findings] == ["axis 5", "axis 0"] and "axis 5" in str(result)


@pytest.mark.parametrize(("changed", "given", "expected"), [(9, None, 4), (2, None, 1), (9, 1, 1)])
def test_the_default_baseline_grows_until_an_alarm(changed, given, expected, tmp_path):
    rng = np.random.default_rng(6)
    vectors = np.vstack([batch(rng, 50 * (date >= changed)) for date in range(8)])
    dates = [f"2024-05-{1 + row // 100:02}" for row in range(800)]
    for count in 100, 300, 800:
        stream = pandas.DataFrame({"vector": list(vectors[:count]), "taken": dates[:count]})
        result = stylediff.monitor(stream, every="day", baseline=given if count == 100 else None, out=tmp_path)
    assert sum(each.baseline for each in result.batches) == expected and result.alarm == (changed < 8)


def test_batch_by_batch_equals_all_at_once(tmp_path, monkeypatch):
    rng = np.random.default_rng(3)
    reference, batches = batch(rng, size=600), [batch(rng, mode) for mode in (0, 25, 25, 0, 4, 4, 4, 4)]
    counted, hits = [], Columns.hits
    monkeypatch.setattr(Columns, "hits", lambda self, images: counted.append(images) or hits(self, images))
    for each in batches:
        stepwise = stylediff.monitor(reference, each, out=tmp_path).to_dict()
    assert len(counted) == len(batches)
    assert stepwise == stylediff.monitor(reference, *batches).to_dict() and stepwise["alarm"]
    assert stepwise == stylediff.monitor(reference, *batches, out=tmp_path).to_dict()
    assert stepwise == stylediff.Monitoring.stored_in(tmp_path).to_dict()


def test_a_killed_run_leaves_the_history_whole(tmp_path, monkeypatch):
    rng = np.random.default_rng(4)
    reference, first, lost, last = (batch(rng) for _ in range(4))
    before = stylediff.monitor(reference, first, out=tmp_path).to_dict()
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(History, "commit", lambda self: exit())
        stylediff.monitor(reference, lost, out=tmp_path)
    assert stylediff.Monitoring.stored_in(tmp_path).to_dict() == before
    assert len(stylediff.monitor(reference, last, out=tmp_path).batches) == 2
    assert len(list(tmp_path.glob("monitor-history/*.seen.npz"))) == 3


def test_refusals(tmp_path):
    rng = np.random.default_rng(5)
    reference, new, index = batch(rng), batch(rng), tmp_path / "monitor-history/index.json"

    def refused(message, *sources, **options):
        with pytest.raises(StyleDiffError, match=message):
            stylediff.monitor(*sources, **options)

    stylediff.monitor(reference, new, out=tmp_path)
    refused("at least one batch", reference)
    refused("needs hour, day", reference, every="fortnight")
    refused("has a date", reference, every="day")
    refused("more batches than the 1", reference, new, baseline=2)
    refused("has 5 distinct images", reference[:5], new)
    refused("another reference", new, new, out=tmp_path)
    refused("differ in width", reference, new[:, :3], out=tmp_path)
    refused("a reference and batches", reference, every="day", out=tmp_path)
    with FileLock(index.with_name("lock")):
        refused("Another run", reference, new, out=tmp_path)
    index.write_text(index.read_text().replace('"version": 1', '"version": 2'))
    refused("newer stylediff", reference, new, out=tmp_path)
    index.write_text("{")
    refused("damaged", reference, new, out=tmp_path)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cam/2023-06-14T03_13_08.jpg", "2023-06-14 03:13:08"),
        ("PXL_20230614_031308123.jpg", "2023-06-14 03:13:08"),
        ("Screenshot 2023-06-14 at 03.13.08.png", "2023-06-14 03:13:08"),
        ("export-2024-01-01/2023/06/14/7.jpg", "2023-06-14 00:00:00"),
        ("2023-06-14_0300.mp4#t=788", "2023-06-14 03:13:08"),
        ("000020230614.jpg", None),
        ("2023-02-30.jpg", None),
    ],
)
def test_times_in_names(name, expected):
    [time] = times_of(Table.of("", [Item(name)]))
    assert (None if np.isnan(time) else f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M:%S}") == expected


def test_a_column_goes_before_exif_and_exif_before_the_name(tmp_path):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0x9003] = "2021:03:07 23:59:00"
    Image.new("RGB", (8, 8)).save(file := str(tmp_path / "2024-01-01.jpg"), exif=exif)
    table = Table.of("", [Item(file)] * 2, {"taken": Column.of(["2020-12-31T10:00", ""])})
    names = {every: [period.name for period in cut_by_time(table, every)[0]] for every in ("day", "week", "month")}
    assert names == {
        "day": ["2020-12-31", "2021-03-07"],
        "week": ["2020-W53", "2021-W09"],
        "month": ["2020-12", "2021-03"],
    }


def test_undated_clips_are_cut_by_their_own_time():
    table = Table.of("", [Item(f"{clip}.mp4#t={at}") for clip in "ab" for at in (0, 29.5, 30)] + [Item("c.jpg")])
    cuts, undated = cut_by_time(table, "30s")
    rows = {period.name: cut.rows.tolist() for period, cut in cuts.items()}
    assert rows == {"a.mp4#t=0,30": [0, 1], "a.mp4#t=30,60": [2], "b.mp4#t=0,30": [3, 4], "b.mp4#t=30,60": [5]}
    assert undated.tolist() == [6]


def add_day(folder, date, files, hours=24):
    folder.mkdir(exist_ok=True)
    for index, file in enumerate(files):
        minutes = index * hours * 60 // len(files)
        shutil.copy(file, folder / f"2024-05-{date:02}T{minutes // 60:02}{minutes % 60:02}.png")


def test_a_camera_folder_that_grows_and_is_pruned(day, more_day, tmp_path, encoded, empty_cache):
    camera, options = tmp_path / "camera", {"every": "day", "baseline": 3, "out": tmp_path / "out"}
    files = [*sorted(day.iterdir()), *sorted(more_day.iterdir())]
    for date in range(3):
        add_day(camera, 1 + date, files[30 * date :][:30])
    add_day(camera, 4, files[90:100], hours=6)
    shutil.copy(files[100], camera / "latest.png")
    result = stylediff.monitor(camera, **options)
    assert result.batches[-1].unfinished and result.undated == (str(camera / "latest.png"),)

    # The history needs neither the old files nor the cache.
    for path in [*camera.glob("*05-01T*"), *camera.glob("*05-04T*")]:
        path.unlink()
    for index, file in enumerate(files[100:120]):
        shutil.copy(file, camera / f"2024-05-04T23{index:02}.png")
    for hour in range(24):
        Image.new("RGB", (64, 36)).save(camera / f"2024-05-05T{hour:02}00.png")
    for path in empty_cache.glob("*/vectors.sqlite*"):
        path.unlink()
    encoded.clear()
    result = stylediff.monitor(camera, **options)
    assert 21 <= len(encoded) <= 44 + 3
    assert [(each.images, each.unfinished) for each in result.batches] == [(30, False)] * 4 + [(24, False)]
    assert [[change.name for change in each.findings] for each in result.batches[3:]] == [[], ["blank images"]]

    moved = camera.rename(tmp_path / "moved")
    assert stylediff.monitor(moved, **options).to_dict()["batches"] == result.to_dict()["batches"]


def test_a_folder_that_grows_is_one_batch_and_one_that_is_refilled_is_two(day, more_day, tmp_path):
    incoming, files, sizes = tmp_path / "incoming", sorted(more_day.iterdir()), []
    for chosen in files[:20], files[:30], files[30:55]:
        shutil.rmtree(incoming, ignore_errors=True)
        add_day(incoming, 1, chosen)
        sizes.append([each.images for each in stylediff.monitor(day, incoming, out=tmp_path / "out").batches])
    assert sizes == [[20], [30], [30, 25]]


def test_a_history_goes_on_with_its_own_encoder(day, few, tmp_path):
    made = stylediff.monitor(day, few, detail="full", out=tmp_path / "out")
    later = stylediff.monitor(day, write_scenes(tmp_path / "later", 4, 9), out=tmp_path / "out")
    assert later.encoder == made.encoder != stylediff.embed(few).encoder.key and len(later.batches) == 2
    with pytest.raises(StyleDiffError, match="was made by the encoder"):
        stylediff.monitor(day, few, detail="fast", out=tmp_path / "out")


def test_the_command(day, more_day, night, run, tmp_path):
    (broken := tmp_path / "<b>broken").mkdir()
    for index in range(10):
        (broken / f"{index}.jpg").write_bytes(b"lost")
    done = run("monitor", day, night, broken, "--out", "out", "--json")
    batches = json.loads(done.stdout)["batches"]
    assert done.returncode == 1 and [each["source"] for each in batches] == [str(night), str(broken)]
    assert batches[0]["alarm"] and batches[1]["findings"][0]["name"] == "unreadable images"
    page = (tmp_path / "out/monitor.html").read_text()
    assert "data:image/jpeg" in page and "<b>broken" not in page

    done = run("monitor", day, more_day, "--out", "out")
    assert done.returncode == 0 and "The last batch is quiet. Of the 2 before it, 2 alarmed." in done.stdout
