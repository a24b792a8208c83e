import json

import imagecodecs
import numpy as np
import pydicom
import pytest
from conftest import likeness
from pydicom import encaps, uid

import stylediff
from stylediff.data.decode import decode_item
from stylediff.data.readers import read_table
from stylediff.scenes import Scene, render

GREY = np.asarray(render(Scene(1), (96, 64)).convert("L"), np.uint16)


def write_scan(path, values, photometric="MONOCHROME2", change=lambda scan: None, **tags):
    scan = pydicom.Dataset()
    scan.SOPClassUID = uid.SecondaryCaptureImageStorage
    scan.set_pixel_data(values, photometric, 12)
    scan.update(tags)
    change(scan)
    path.parent.mkdir(exist_ok=True)
    scan.save_as(path, enforce_file_format=True)
    return path


def pictures(source):
    return [decode_item(item) for item in read_table(source).items]


def test_rescale_and_window(tmp_path):
    window = {"RescaleSlope": 2, "RescaleIntercept": -1000, "WindowCenter": [-750, 0], "WindowWidth": [200, 50]}
    [image] = pictures(write_scan(tmp_path / "a.dcm", GREY, **window))
    expected = np.clip((2.0 * GREY - 1000 + 850) / 200, 0, 1) * 255
    assert np.abs(np.asarray(image.pixels)[..., 0] - expected).max() <= 0.51
    assert image.levels.mean == pytest.approx(2 * GREY.mean() - 1000, abs=1)


def lossless_jpeg(scan):
    scan.PixelData = encaps.encapsulate([imagecodecs.jpeg8_encode(GREY * 16, lossless=True, bitspersample=12)])
    scan.file_meta.TransferSyntaxUID = uid.JPEGLosslessSV1


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (4095 - GREY * 16, {"photometric": "MONOCHROME1"}),
        (GREY * 16, {"WindowCenter": -5000, "WindowWidth": 10}),
        (GREY * 16, {"change": lossless_jpeg}),
    ],
)
def test_it_looks_like_its_picture(tmp_path, values, options):
    [image] = pictures(write_scan(tmp_path / "a.dcm", values, **options))
    assert likeness(np.asarray(image.pixels)[..., 0], GREY) > 0.995
    assert image.levels.mean == pytest.approx(16 * GREY.mean(), rel=0.01)


def test_frames_and_files_without_a_suffix(tmp_path):
    path = write_scan(tmp_path / "scans/1.2.840.5", np.stack([GREY, GREY[::-1]]))
    assert [item.name for item in read_table(path.parent).items] == [f"{path}#frame=1", f"{path}#frame=2"]
    assert likeness(np.asarray(pictures(path.parent)[1].pixels)[..., 0], GREY[::-1]) > 0.995


def test_patients_are_groups_and_stay_unnamed(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(24):
        tags = {"PatientID": f"SECRET{number // 3}", "PatientName": "SECRET^Name"}
        values = np.kron(rng.integers(0, 4096, (4, 4)), np.ones((8, 8))).astype("u2")
        write_scan(tmp_path / "ab"[number // 12] / f"{number}.dcm", values, **tags)
    stylediff.embed(tmp_path / "a", out=tmp_path / "a.npz")
    result = stylediff.compare(tmp_path / "a.npz", tmp_path / "b", out=tmp_path / "out")
    assert tuple(result.independent) == (4, 4)
    assert not any(b"SECRET" in path.read_bytes() for path in [tmp_path / "a.npz", *(tmp_path / "out").iterdir()])
    assert len(set(json.loads(np.load(tmp_path / "a.npz")["stylediff"].item())["columns"]["patient"]["cells"])) == 4
