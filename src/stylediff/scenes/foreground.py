"""What stands on the road ahead of the traffic: pedestrians and the cone."""

from collections.abc import Iterator
from functools import partial
from random import Random

from .canvas import Canvas, Cutout, Prop
from .light import BLACK, Colour, darken, mix
from .scene import random_stream

_CROSSING_SPOTS = (-3.1, -2.2, -1.3, 1.1, 2.0, 2.9)
_SKINS = ((246, 206, 174), (222, 168, 124), (168, 114, 78), (112, 74, 54))
_HAIR = ((40, 32, 34), (104, 66, 42), (214, 176, 100), (176, 176, 180))
_COATS = ((222, 62, 76), (56, 132, 220), (246, 206, 76), (62, 172, 124), (240, 238, 232), (158, 98, 196))
_TROUSERS = ((34, 42, 72), (70, 110, 168), (200, 182, 148), (32, 32, 40))
_CONE_ORANGE: Colour = (255, 104, 16)


def pedestrian_props(canvas: Canvas) -> Iterator[Prop]:
    rng = random_stream(canvas.scene, "pedestrians")
    spots = rng.sample(_CROSSING_SPOTS, len(_CROSSING_SPOTS))
    for index in range(canvas.scene.pedestrians):
        x, z = spots[index % len(spots)] + rng.uniform(-0.25, 0.25), rng.uniform(6.9, 7.9)
        yield Prop(z, partial(_paint_pedestrian, canvas, x, z, Random(rng.getrandbits(32))))


def _paint_pedestrian(canvas: Canvas, x: float, z: float, rng: Random) -> None:
    skin, hair, coat, trousers = (rng.choice(options) for options in (_SKINS, _HAIR, _COATS, _TROUSERS))
    facing, stride = rng.choice((-1, 1)), rng.uniform(0.18, 0.32)
    canvas.oval(canvas.project(x, 0, z), 0.45 * canvas.focal / z, 0.05 * canvas.focal / z, (*BLACK, 60))
    body = Cutout(canvas, x, z, rng.uniform(0.95, 1.1), in_headlights=True)
    for swing, shade in ((-stride, 0.25), (stride, 0.0)):
        body.stroke(((0, 0.92), (0.55 * swing + 0.05 * facing, 0.5), (swing, 0.05)), 0.15, darken(trousers, shade))
        body.oval(swing + 0.04 * facing, 0.04, 0.12, 0.045, (30, 30, 36))
        body.oval(-swing, 0.87, 0.045, 0.055, skin)
        body.stroke(((0, 1.38), (-0.7 * swing, 1.12), (-swing, 0.92)), 0.1, darken(coat, shade + 0.12))
    body.box(0, 0.08, 1.4, 1.55, skin)
    body.box(0, 0.33, 0.84, 1.46, coat, corner=0.1)
    body.oval(-0.015 * facing, 1.64, 0.125, 0.125, hair)
    if rng.random() < 0.4:
        body.oval(-0.09 * facing, 1.52, 0.075, 0.16, hair)
    body.oval(0.025 * facing, 1.595, 0.095, 0.105, skin)


def paint_cone(canvas: Canvas) -> None:
    """Sized in frame heights rather than metres, because it measures how small an object can be and still count."""
    if not canvas.scene.cone:
        return
    rng = random_stream(canvas.scene, "cone")
    height = canvas.scene.cone * canvas.height
    centre = canvas.width / 2 + canvas.focal * rng.uniform(-0.28, 0.28)
    foot = max(canvas.height * rng.uniform(0.94, 0.98), height)

    def band(low: float, high: float, half_low: float, half_high: float, colour: Colour) -> None:
        # Our headlights keep it orange at night.
        colour = mix(colour, canvas.light.reflected(colour, 0), 0.2)
        for left, fill in ((-1.0, colour), (0.4, darken(colour, 0.12))):
            corners = ((left * half_low, low), (half_low, low), (half_high, high), (left * half_high, high))
            canvas.draw.polygon([(centre + x * height, foot - y * height) for x, y in corners], fill)

    def half_width(level: float) -> float:
        return 0.27 - 0.225 * level

    for low, high, colour in ((0.07, 1.0, _CONE_ORANGE), (0.3, 0.44, (250, 250, 246)), (0.6, 0.73, (250, 250, 246))):
        band(low, high, half_width(low), half_width(high), colour)
    band(0, 0.08, 0.37, 0.35, darken(_CONE_ORANGE, 0.12))
