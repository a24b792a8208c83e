"""Each format and layout gives the same boxes, and what cannot be used is counted."""

import json
import shutil
from collections import Counter

import fsspec
import numpy as np
import pytest
from PIL import Image

from stylediff import StyleDiffError
from stylediff.data.annotations.boxes import read_boxes
from stylediff.data.annotations.index import find_labels
from stylediff.data.readers import read_table

SIZE = 200, 100
NAMES = ["car", "traffic light"]
TRUTH = {"one": [(0, 10, 20, 60, 50), (1, 100, 0, 200, 100)], "two": [(1, 40, 40, 50, 60)], "none": []}
EXPECTED = sorted((name, NAMES[box[0]], *box[1:]) for name, boxes in TRUTH.items() for box in boxes)


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def images(folder, names=TRUTH):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        Image.new("RGB", SIZE).save(folder / f"{name}.jpg")
    return folder


def yolo_box(code, left, top, right, bottom):
    return f"{code} {(left + right) / 400} {(top + bottom) / 200} {(right - left) / 200} {(bottom - top) / 100}"


def yolo_outline(code, left, top, right, bottom):
    return f"{code} {left / 200} {top / 100} {right / 200} {top / 100} {(left + right) / 400} {bottom / 100}"


def kitti_box(code, *corners):
    return f"{NAMES[code]} 0.00 0 -1.57 {' '.join(map(str, corners))} 1.6 1.6 3.2 -2.7 1.7 3.7 -1.3"


def lines(folder, line=yolo_box, encoding="utf-8"):
    for name, boxes in TRUTH.items():
        write(folder / f"{name}.txt", "".join(f"{line(*box)}\r\n" for box in boxes), encoding)


def voc(folder, scale=1.0, size=None):
    width, height = size or (side * scale for side in SIZE)
    for name, boxes in TRUTH.items():
        objects = ""
        for code, *corners in boxes:
            tags = zip(("xmin", "ymin", "xmax", "ymax"), corners, strict=True)
            box = "".join(f"<{tag}>{value * scale}</{tag}>" for tag, value in tags)
            objects += f"<object><name>{NAMES[code]}</name><bndbox>{box}</bndbox></object>"
        stated = f"<size><width>{width}</width><height>{height}</height></size>"
        write(folder / f"{name}.xml", f"<annotation><filename>old.png</filename>{stated}{objects}</annotation>")


def coco(path, prefix="", file_key="file_name", boxes_key="annotations", truth=TRUTH, extra=()):
    boxes = [
        {"image_id": name, "category_id": code + 7, "bbox": [left, top, right - left, bottom - top]}
        for name, own in truth.items()
        for code, left, top, right, bottom in own
    ]
    content = {
        "images": [{"id": name, file_key: f"{prefix}{name}.jpg", "width": 200, "height": 100} for name in truth],
        "categories": [{"id": code + 7, "name": name} for code, name in enumerate(NAMES)],
        boxes_key: [*boxes, *extra],
    }
    return write(path, json.dumps(content), "utf-8-sig")


def boxes_of(*sources):
    """Of the last source."""
    tables = list(map(read_table, sources))
    return read_boxes(find_labels(tables)[-1], tables[-1], np.tile(SIZE, (len(tables[-1]), 1)))


def listed(boxes):
    names = (boxes.table.name_of(row).rpartition("/")[2].removesuffix(".jpg") for row in boxes.rows)
    return sorted(zip(names, boxes.classes.tolist(), *boxes.corners.round().T.tolist(), strict=True))


def ultralytics(root):
    lines(root / "labels/val")
    write(root / "data.yaml", "path: /content/drive/set\nval: images/val\ntest:\nnames:\n  0: car\n  1: traffic light")
    return images(root / "images/val"), root, root / "data.yaml"


def roboflow(root):
    lines(root / "train/labels", yolo_outline, "utf-16")
    write(root / "data.yaml", "train: ../train/images\nnc: 2\nnames: ['car', 'traffic light']")
    return images(root / "train/images"), root / "data.yaml"


def darknet(root):
    lines(images(root / "obj"), lambda *box: yolo_box(*box) + " 0.93")
    write(root / "obj.names", "car\ntraffic light\n\n")
    write(root / "train.txt", "\n".join(f"C:\\darknet\\obj\\{name}.jpg" for name in TRUTH))
    return root / "obj", write(root / "set.yml", "train: train.txt\nnames: [car, traffic light]")


def pose(root):
    lines(root / "labels", lambda *box: yolo_box(*box) + " 0.1 0.1 0.9 0.9")
    write(root / "data.yaml", "kpt_shape: [2, 2]\nnames: [car, traffic light]")
    return (images(root / "images"),)


def kitti(root):
    lines(root / "training/label_2", kitti_box)
    lines(root / "training/calib", lambda *box: "P0: 1 2 3")
    return images(root / "training/image_2"), root


def pascal(root):
    voc(root / "Annotations")
    return images(root / "JPEGImages"), root


def resized_since(root):
    voc(root / "ANNOTATIONS", scale=0.5)
    lines(root / "labels")
    return (images(root / "IMAGES"),)


def wrong_size(root):
    voc(images(root / "zero"), size=(0, 0))
    voc(images(root / "small"), size=(40, 30))
    return root / "zero", root / "small"


def published_coco(root):
    # The other split has files of the same names.
    coco(root / "annotations/instances_train.json", truth={name: [(0, 1, 1, 9, 9)] for name in TRUTH})
    coco(root / "annotations/captions_val.json", truth=dict.fromkeys(TRUTH, ()))
    images(root / "train")
    return images(root / "val"), coco(root / "annotations/instances_val.json")


def nearly_coco(root):
    return images(root / "images"), coco(root / "result.json", "D:\\photos\\", "filename", "annotation")


@pytest.mark.parametrize(
    "layout",
    [ultralytics, roboflow, darknet, pose, kitti, pascal, resized_since, wrong_size, published_coco, nearly_coco],
)
def test_every_layout_gives_the_same_boxes(layout, tmp_path):
    for source in layout(tmp_path / "set"):
        boxes = boxes_of(source)
        assert listed(boxes) == EXPECTED
        assert boxes.labelled.all() and len(boxes.table) == 3
        assert not boxes.account.bad_boxes and not boxes.account.unmatched


@pytest.mark.parametrize("layout", [ultralytics, published_coco])
def test_labels_are_found_in_archives_at_urls_and_through_links(layout, tmp_path, monkeypatch):
    folder = layout(tmp_path / "set")[0]
    (tmp_path / "far/links").mkdir(parents=True)
    for file in folder.iterdir():
        (tmp_path / "far/links" / file.name).symlink_to(file)
    archive, inner = (
        shutil.make_archive(tmp_path / "all", "zip", tmp_path / "set"),
        folder.relative_to(tmp_path / "set"),
    )
    fsspec.filesystem("memory").put(str(tmp_path / "set"), f"/{tmp_path.name}", recursive=True)
    monkeypatch.chdir(folder)
    members = [f"{archive}/{inner}/{name}.jpg" for name in TRUTH]
    for source in tmp_path / "far/links", members, f"memory://{tmp_path.name}/{inner}", ".":
        assert listed(boxes_of(source)) == EXPECTED


def test_bad_boxes_and_unmatched_files_are_counted(tmp_path):
    bad = [
        "0 0.5 0.5 0 0.1",
        "0 0.5 nan 0.1 0.1",
        "0 120 40 30 30",
        "0 1.4 0.5 0.1 0.1",
        "0 0.5",
        "car",
        "-1 .5 .5 .1 .1",
    ]
    write(tmp_path / "labels/one.txt", "\n".join([*["3 0.0 0.5 0.2 0.2"] * 2, *bad]))
    write(tmp_path / "labels/gone.txt", "0 0.5 0.5 0.1 0.1")
    boxes = boxes_of(images(tmp_path / "images"))
    assert listed(boxes) == [("one", "class 3", 0, 40, 20, 60)]
    assert boxes.crop(0).name.endswith("one.jpg#xywh=0,40,20,20") and boxes.crop(0).parent.endswith("one.jpg")
    reasons = Counter(fault.reason for fault in boxes.account.bad_boxes)
    assert reasons == {"repeated": 1, "no area": 2, "outside the image": 2, "not a class and a box": 3}
    assert boxes.account.unmatched == (str(tmp_path / "labels/gone"),)
    assert boxes.account.backgrounds == 2 and boxes.labelled.all()


def test_an_image_whose_labels_cannot_be_used_is_not_taken_for_an_empty_one(tmp_path):
    voc(tmp_path / "Annotations")
    write(tmp_path / "Annotations/two.xml", "<annotation><object>")
    write(
        tmp_path / "Annotations/none.xml",
        "<annotation><size><width>100</width><height>200</height></size></annotation>",
    )
    boxes = boxes_of(images(tmp_path / "JPEGImages", [*TRUTH, "new"]))
    reasons = [fault.reason.partition(":")[0] for fault in boxes.account.without_labels]
    assert reasons == ["no labels", "its labels are for the image turned on its side", "not valid XML"]
    assert boxes.labelled.tolist() == [False, False, True, False]


def test_a_turned_box_in_a_file_of_another_encoding(tmp_path):
    box = "<robndbox><cx>100</cx><cy>50</cy><w>60</w><h>20</h><angle>1.5708</angle></robndbox>"
    text = f'<?xml version="1.0" encoding="GB2312"?><annotation><object><name>汽车</name>{box}</object></annotation>'
    write(images(tmp_path, ["one"]) / "one.xml", text, "gb2312")
    assert listed(boxes_of(tmp_path)) == [("one", "汽车", 90, 20, 110, 80)]


def test_coco_counts_crowds_and_orphans_and_lists_missing_images(tmp_path):
    box = {"category_id": 7, "bbox": [0, 0, 9, 9]}
    extra = [{**box, "image_id": "one", "iscrowd": 1}, {**box, "image_id": 99}, {"image_id": "one", "bbox": None}]
    source = coco(images(tmp_path, ["one", "two"]) / "_annotations.coco.json", extra=extra)
    account = boxes_of(tmp_path).account
    assert (account.boxes, account.crowds, len(account.bad_boxes)) == (3, 1, 2)
    assert account.unmatched == (str(tmp_path / "none.jpg"),)
    assert read_table(source).name_of(2) == str(tmp_path / "none.jpg")


def test_class_numbers_take_the_other_sets_names_or_are_refused(tmp_path):
    lines(numbered := images(tmp_path / "new/batch"))
    assert listed(boxes_of(ultralytics(tmp_path / "old")[0], numbered)) == EXPECTED
    with pytest.raises(StyleDiffError, match=r"are numbers.*classes\.txt"):
        boxes_of(pascal(tmp_path / "voc")[0], numbered)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{"images": [{', "cannot be read as COCO JSON"),
        ("a.json", '{"images": [{"path": "one.jpg"}]}', "not COCO's"),
        ("a.json", '{"images": [{"id": 1, "file_name": "lost.jpg"}]}', "None of the images"),
        ("a.json", '{"images": [{"id": 1, "file_name": "one.jpg"}]}', "has no boxes"),
        ("a.json", '{"images": [{"id": 1, "file_name": "one.jpg"}, {"id": 1, "file_name": "two.jpg"}]}', "the id 1"),
        ("data.yaml", "train: [", "not valid YAML"),
        ("data.yaml", "train: lost", "gives lost for 'train'"),
        ("data.yaml", "epochs: 3", "not a YOLO data file"),
    ],
)
def test_a_source_that_cannot_be_used_says_why(name, text, message, tmp_path):
    with pytest.raises(StyleDiffError, match=message):
        boxes_of(write(images(tmp_path) / name, text))


def test_captions_are_not_labels(tmp_path):
    lines(images(tmp_path / "a/b/c/photos"), lambda *box: "a photo of 2 cars")
    with pytest.raises(StyleDiffError, match="Found no labels"):
        boxes_of(tmp_path / "a/b/c/photos")
