"""One use of each library that the core depends on."""

import base64

import pytest
from conftest import encoded_as
from PIL import Image
from typer.testing import CliRunner

import stylediff
from stylediff.cli.app import app
from stylediff.data.decode import decode
from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.siglip import SiglipTextEncoder

pytestmark = pytest.mark.lowest

# 64 x 64 px of red, which the core can read but not write.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAVZtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAACJpbG9jAAAA"
    "AERAAAEAAQAAAAABegABAAAAAAAAAB0AAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABodmMxAAAAAA5waXRtAAAAAAABAAAA1mlwcnAAAAC3"
    "aXBjbwAAAHhodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQGEAAQArQgEBA3AAAAMAkAAAAwAA"
    "AwAeoCCBBZbqSSmubgIaDAgAAAMAyAAAAwAIQGIAAQAHRAHBcrAiQAAAABNjb2xybmNseAABAA0ABoAAAAAUaXNwZQAAAAAAAABAAAAAQAAAABBw"
    "aXhpAAAAAAMICAgAAAAXaXBtYQAAAAAAAAABAAEEgQIDBAAAACVtZGF0AAAAGSgBrxOA5qhw0//+JpR//Trnh+nl0tJ5v3w="
)


@pytest.mark.parametrize("command", [[], ["compare"], ["select"], ["metrics"], ["cache"]])
def test_help(command):
    done = CliRunner().invoke(app, [*command, "--help"])
    assert done.exit_code == 0 and "Usage" in done.output


def test_a_comparison_with_its_gate_and_report(run, tmp_path):
    for name, colour in ("a", "navy"), ("b", "orange"):
        (tmp_path / name).mkdir()
        for number in range(20):
            noise = Image.effect_noise((8, 8), 90).convert("RGB").resize((64, 64))
            Image.blend(Image.new("RGB", (64, 64), colour), noise, 0.5).save(tmp_path / name / f"{number}.jpg")
    assert run("embed", "a", "-o", "a.npz").returncode == 0
    done = run("compare", "a.npz", "b", "--fail-above", "0.5", "--pca")
    assert done.returncode == 1 and "Gate failed" in done.stderr
    assert "data:image/jpeg" in (tmp_path / "stylediff-report/report.html").read_text()
    assert stylediff.metrics(tmp_path / "a.npz", tmp_path / "b").frechet_distance > 0


def test_phrases(tiny_model):
    first, second = SiglipTextEncoder(Checkpoint(tiny_model)).encode(["night", "day"])
    assert first @ first == pytest.approx(1) and first @ second < 0.999


def test_phone_formats():
    for content in HEIC, encoded_as(Image.new("RGB", (64, 64), "red"), "AVIF"):
        assert decode(content).pixels.getpixel((9, 9)) == pytest.approx((255, 0, 0), abs=4)
