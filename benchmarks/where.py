"""Does a finding show where it is? Marks are drawn on 40% of B. Changes of the whole frame are controls.

The finding that is judged is the first content finding, and for a mark the first that B has more of.
"""

from pathlib import Path

import numpy as np
from common import arguments, load, print_row
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont
from regions import on_object

import stylediff

SHARE = 0.4


def stain(picture, box):
    mask = Image.new("L", picture.size)
    ImageDraw.Draw(mask).ellipse(box, 230)
    picture.paste("#4a3318", mask=mask.filter(ImageFilter.GaussianBlur(picture.width / 60)))


def watermark(picture, box):
    font = ImageFont.load_default((box[2] - box[0]) / 4)
    ImageDraw.Draw(picture).text(box[:2], "SAMPLE\n(c) 2024", "white", font, stroke_width=1, stroke_fill="black")


def bonnet(picture, box):
    ImageDraw.Draw(picture).ellipse([box[0], box[1], box[2], 2 * box[3] - box[1]], "#182a52")


def anywhere(rng):
    return np.tile(rng.uniform(0, 0.75, 2), 2) + np.array([0, 0, 0.25, 0.25])


# How each is drawn, its box as fractions, and the right place.
CASES = {
    "stain": (stain, lambda _: np.array([0.05, 0.05, 0.3, 0.3]), "top left"),
    "watermark": (watermark, lambda _: np.array([0.65, 0.82, 0.98, 0.97]), "bottom right"),
    "bonnet": (bonnet, lambda _: np.array([0, 0.8, 1, 1]), "bottom"),
    "moving stain": (stain, anywhere, None),
    "dark": (lambda picture, _: picture.paste(ImageEnhance.Brightness(picture).enhance(0.25)), None, None),
    "blur": (
        lambda picture, _: picture.paste(picture.filter(ImageFilter.GaussianBlur(picture.width / 80))),
        None,
        None,
    ),
}

if __name__ == "__main__":
    options = arguments(__doc__, images=100, out=Path("benchmark-data/where"))
    options.out.mkdir(parents=True, exist_ok=True)
    print_row("Set", "Change", "Finding", "Place", "Right", "Outlined examples", "On the mark")
    for folder in options.folders:
        paths = np.random.default_rng(0).permutation(load(folder, sample=2 * options.images).paths).tolist()
        for name, (draw, box_of, place) in CASES.items():
            rng, a, b, boxes = np.random.default_rng(0), paths[: options.images], paths[options.images :], {}
            for row in range(round(SHARE * len(b))):
                stored = Image.open(b[row])
                picture, b[row] = (
                    stored.convert("RGB"),
                    options.out / f"{folder.name}-{name}-{row}{Path(b[row]).suffix}",
                )
                boxes[row] = (box_of(rng) if box_of else np.zeros(4)) * (picture.size * 2)
                draw(picture, boxes[row].tolist())
                picture.save(b[row], qtables=getattr(stored, "quantization", None))
            findings = stylediff.compare(a, b, detail="fast", group_by="none").findings
            of_mark = (each for each in findings if each.kind == "content" and (each.more_in == "b" or not box_of))
            if (finding := next(of_mark, None)) is None:
                print_row(folder.name, name, "none", "", "", "", "")
                continue
            shown = {
                each.row: np.cumsum(np.reshape(each.box, (2, 2)), 0).ravel()
                for each in finding.examples.high
                if each.box
            }
            hits = sum(row in boxes and on_object(box, [boxes[row]]) for row, box in shown.items())
            print_row(folder.name, name, finding.name, finding.place, finding.place == place, len(shown), hits)
