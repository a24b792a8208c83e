"""Cars and the bus."""

from collections.abc import Iterator
from functools import partial
from math import cos, sin, tau
from random import Random

from .canvas import LANE_WIDTH, Canvas, Cutout, Prop
from .light import BLACK, LAMPLIGHT, SNOW, WHITE, Colour, darken, mix
from .scene import random_stream

# (lane, nearest, furthest): chosen so that all five cars and the bus can be seen at once.
_CAR_SLOTS = ((0, 10.5, 15), (-1, 8.5, 10.5), (-2, 10.5, 12.5), (-1, 17, 20), (1, 27, 31))
_CAR_PAINTS = (
    (214, 48, 52),
    (44, 104, 196),
    (238, 240, 242),
    (52, 58, 72),
    (168, 178, 190),
    (40, 146, 134),
    (238, 202, 78),
    (126, 44, 70),
    (120, 176, 222),
)
_BUS_PAINTS = ((250, 196, 28), (216, 40, 44), (250, 196, 28), (34, 120, 208))
_GLASS: Colour = (44, 66, 94)
_RUBBER: Colour = (26, 28, 36)


def vehicle_props(canvas: Canvas) -> Iterator[Prop]:
    scene = canvas.scene
    rng = random_stream(scene, "cars")
    # The large, near slots fill first, so that even one car is easy to see.
    slots = [*rng.sample(_CAR_SLOTS[:2], 2), *rng.sample(_CAR_SLOTS[2:4], 2), _CAR_SLOTS[4]]
    for lane, nearest, furthest in slots[: scene.cars]:
        x, z = lane * LANE_WIDTH + rng.uniform(-0.2, 0.2), rng.uniform(nearest, furthest)
        yield Prop(z, partial(_paint_car, canvas, x, z, Random(rng.getrandbits(32))))
    if scene.bus:
        rng = random_stream(scene, "bus")
        z = rng.uniform(8.6, 10)
        yield Prop(z, partial(_paint_bus, canvas, LANE_WIDTH + 0.45, z, rng.choice(_BUS_PAINTS)))


def _paint_shadow(canvas: Canvas, x: float, half: float, near: float, far: float) -> None:
    corners = ((x - half, near - 0.35), (x + half, near - 0.35), (x + half, far), (x - half, far))
    opacity = int(110 * (1 - canvas.light.haze_share(near)))
    canvas.draw.polygon([canvas.project(across, 0, z) for across, z in corners], (*BLACK, opacity))


def _paint_side_wheel(canvas: Canvas, x: float, z: float, radius: float) -> None:
    for share, colour in ((1.0, _RUBBER), (0.5, (176, 182, 192))):
        angles = (tau * step / 12 for step in range(12))
        rim = [(x, radius * (1 + share * sin(angle)), z + radius * share * cos(angle)) for angle in angles]
        canvas.face(rim, colour, z)


def _paint_lamps(canvas: Canvas, end: Cutout, spread: float, y: float, oncoming: bool) -> None:
    lit = canvas.light.lamps_on or canvas.scene.weather in ("rain", "fog")
    colour = (255, 248, 216) if oncoming else (255, 52, 44) if lit else (176, 22, 32)
    for x in (-spread, spread):
        if lit:
            halo = 0.8 if canvas.scene.time == "night" else 0.45
            end.glow(x, y, halo, halo, colour, 0.8)
        if canvas.scene.weather == "rain":
            end.glow(x, -0.55, 0.3, 0.8, colour, 0.75)
        elif oncoming and canvas.scene.time == "night":
            end.glow(x, -0.3, 1.1, 0.4, colour, 0.45)
        end.box(x, 0.36, y - 0.08, y + 0.08, colour, corner=0.06, lit=lit)


def _paint_car(canvas: Canvas, x: float, z: float, rng: Random) -> None:
    paint, roof = rng.choice(_CAR_PAINTS), rng.uniform(1.38, 1.68)
    oncoming, waist = x < -LANE_WIDTH / 2, 0.62 * roof
    cabin_near, cabin_far = z + (0.9 if oncoming else 0.4), z + 3.2
    top = SNOW if canvas.scene.weather == "snow" else mix(paint, WHITE, 0.2)
    _paint_shadow(canvas, x, 1.0, z, z + 4)
    deck = ((x - 0.84, waist, z), (x + 0.84, waist, z), (x + 0.84, waist, z + 3.9), (x - 0.84, waist, z + 3.9))
    canvas.face(deck, top, z)
    if abs(x) > LANE_WIDTH / 2:
        inward = -1 if x > 0 else 1
        flank, roof_edge = x + 0.88 * inward, x + 0.64 * inward
        canvas.wall(flank, z + 0.05, z + 4, 0.25, waist, darken(paint, 0.2))
        for inset, colour in ((0.0, darken(paint, 0.12)), (0.08, _GLASS)):
            sill = [(flank, waist, cabin_far - inset), (flank, waist, cabin_near + 3 * inset)]
            rail = [(roof_edge, roof - inset, cabin_near + 3 * inset), (roof_edge, roof - inset, cabin_far - 0.6)]
            canvas.face(sill + rail, colour, z)
        for axle in (0.75, 3.2):
            _paint_side_wheel(canvas, flank, z + axle, 0.33)
    cabin = Cutout(canvas, x, cabin_near)
    cabin.shape(((-0.84, waist), (-0.66, roof - 0.05), (0.66, roof - 0.05), (0.84, waist)), paint)
    cabin.box(0, 1.28, roof - 0.07, roof + 0.02, top, corner=0.04)
    sill_y, rail_y = waist + 0.05, roof - 0.11
    cabin.shape(((-0.73, sill_y), (-0.58, rail_y), (0.58, rail_y), (0.73, sill_y)), _GLASS)
    cabin.shape(((-0.4, sill_y), (-0.1, rail_y), (0.2, rail_y), (-0.1, sill_y)), mix(_GLASS, WHITE, 0.14))
    end = Cutout(canvas, x, z)
    for side in (-1, 1):
        cabin.oval(0.95 * side, waist + 0.1, 0.1, 0.06, darken(paint, 0.2))
        end.box(0.69 * side, 0.3, 0, 0.4, _RUBBER, corner=0.06)
    end.box(0, 1.8, 0.24, waist, paint, corner=0.15)
    end.box(0, 1.76, 0.22, 0.42, darken(paint, 0.5), corner=0.07)
    if oncoming:
        end.box(0, 0.7, waist - 0.32, waist - 0.14, _RUBBER)
    end.box(0, 0.42, 0.38, 0.5, (240, 238, 224))
    _paint_lamps(canvas, end, 0.63, waist - 0.2, oncoming)


def _paint_bus(canvas: Canvas, x: float, z: float, paint: Colour) -> None:
    flank, far, lit = x - 1.25, z + 11, canvas.light.lamps_on
    glass = mix(LAMPLIGHT, _GLASS, 0.2) if lit else _GLASS
    _paint_shadow(canvas, x, 1.4, z, far)
    canvas.wall(flank, z, far, 0.35, 3.05, darken(paint, 0.14))
    canvas.wall(flank, z, far, 1.15, 1.35, WHITE)
    for window in range(6):
        near = z + 0.35 + 1.75 * window
        corners = ((1.6, near), (1.6, near + 1.4), (2.7, near + 1.4), (2.7, near))
        fill = canvas.light.emitted(glass, near) if lit else canvas.light.reflected(glass, near)
        canvas.draw.polygon([canvas.project(flank, y, along) for y, along in corners], fill)
    for axle in (2.0, 8.6):
        _paint_side_wheel(canvas, flank, z + axle, 0.52)
    end = Cutout(canvas, x, z, in_headlights=True)
    for side in (-1, 1):
        end.box(0.9 * side, 0.55, 0, 0.6, _RUBBER, corner=0.1)
    end.box(0, 2.54, 0.35, 3.15, paint, corner=0.22)
    end.box(0, 2.2, 3.08, 3.22, SNOW if canvas.scene.weather == "snow" else darken(paint, 0.1), corner=0.07)
    end.box(0, 2.16, 1.6, 2.6, glass, corner=0.1, lit=lit)
    end.box(0, 0.06, 1.6, 2.6, _RUBBER)
    end.box(0, 2.52, 1.15, 1.35, WHITE)
    end.box(0, 2.58, 0.3, 0.55, _RUBBER, corner=0.07)
    end.box(0, 1.5, 2.7, 3.0, _RUBBER)
    for offset, width in ((-0.5, 0.22), (0.17, 0.86)):
        end.box(offset, width, 2.8, 2.9, (255, 214, 110), lit=True)
    for slat in (0.7, 0.84, 0.98):
        end.box(0, 1.0, slat, slat + 0.05, darken(paint, 0.5))
    _paint_lamps(canvas, end, 0.96, 0.85, oncoming=False)
