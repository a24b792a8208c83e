import json
import shutil

import numpy as np
import pytest


def test_compare_prints_a_table_and_writes_the_report(run, day, night, tmp_path):
    done = run("compare", day, night)
    first = json.loads((tmp_path / "stylediff-report/report.json").read_text())["findings"][0]
    assert done.returncode == 0
    assert first["name"] in done.stdout
    assert "report.html" in done.stderr


def test_json_follows_the_schema_and_lists_skipped_files(run, day, night, tmp_path):
    damaged = shutil.copytree(night, tmp_path / "b") / "cut.png"
    damaged.write_bytes(next(day.iterdir()).read_bytes()[:900])
    done = run("compare", day, "b", "--json", "--ask", "a [bold]zebra")
    result = json.loads(done.stdout)
    assert (result["schema"], result["verdict"], result["a"]["images"], result["b"]["images"]) == (
        2,
        "differs",
        120,
        120,
    )
    assert result["b"]["skipped"] == [{"path": "b/cut.png", "reason": "truncated"}]
    assert {"name", "kind", "more_in", "distance", "p_value"} <= result["findings"][0].keys()
    assert result["asked"][0]["name"] == "a [bold]zebra"
    assert "b/cut.png: truncated" in done.stderr
    assert not (tmp_path / "stylediff-report").exists()


def test_the_gate_sets_the_exit_status(run, day, more_day, night, few):
    assert [run("compare", day, other, "--fail-above", 0.8).returncode for other in (more_day, night, few)] == [0, 1, 3]


def test_select_prints_one_path_a_line(run, day, night, tmp_path):
    done = run("select", day, night, "-k", 5, "--out", "out")
    picks = json.loads((tmp_path / "out/selection.json").read_text())["picks"]
    assert done.stdout.splitlines() == [pick["path"] for pick in picks]
    assert len(picks) == 5
    assert run("select", day, night, "-k", 5, "--csv").stdout.splitlines()[1].startswith(picks[0]["path"])


def test_embed_and_cache(run, few, empty_cache, tmp_path):
    assert run("embed", few, "-o", "few.npz").returncode == 0
    assert np.load(tmp_path / "few.npz")["vectors"].shape == (4, 32)
    assert "4 vectors" in run("cache", "info").stdout
    run("cache", "clear")
    assert "vectors" not in run("cache", "info").stdout


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("compare missing few", "does not exist"),
        ("compare few empty", "has no images"),
        ("compare few broken", "No image in broken can be read"),
        ("compare nan.npy narrow.npy", "NaN"),
        ("compare wide.npy narrow.npy", "3 against 2"),
        ("compare few few --space pixels", "Unknown space"),
        ("compare few few --space hf:any --ask night", "words space"),
        ("compare few few --top 0", "--top"),
        ("compare few few --model empty", "has no model.safetensors"),
        ("compare few few --out mine", "is not from stylediff"),
        ("select few few -k 9", "between 1 and"),
        ("select few few -k 1 --method best", "Unknown method"),
        ("embed few -o mine/report.html", ".npz"),
        ("demo --out mine", "not the demo's"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(run, few, tmp_path, arguments, advice):
    (tmp_path / "empty").mkdir()
    for name in "broken/a.jpg", "mine/report.html", "mine/development/000.jpg":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    for name, values in {"nan": [[np.nan, 1]], "narrow": [[1, 2]], "wide": [[1, 2, 3]]}.items():
        np.save(tmp_path / name, values)
    done = run(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert advice in done.stderr.splitlines()[-1]
    assert len(done.stderr.splitlines()) <= 2
    assert (tmp_path / "mine/report.html").read_text() == "mine"


def test_no_model_and_no_network(run, few, tmp_path, empty_cache, closed_port):
    hub = f"http://127.0.0.1:{closed_port}"
    done = run("compare", few, few, STYLEDIFF_MODEL="", HF_HUB_CACHE=str(tmp_path / "hub"), HF_ENDPOINT=hub)
    assert done.returncode == 2
    [line] = done.stderr.splitlines()
    assert "--model" in line
