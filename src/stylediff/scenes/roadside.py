"""What stands beside the road: buildings, houses, trees, lamps and fences."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random

from .canvas import FAR_KERB, NEAR_KERB, Canvas, Cutout, Prop
from .light import LAMPLIGHT, SNOW, WHITE, Colour, darken, mix
from .scene import random_stream

_FACADES = (
    (206, 112, 88),
    (234, 204, 160),
    (132, 156, 184),
    (226, 226, 220),
    (164, 92, 84),
    (118, 164, 164),
    (230, 178, 104),
    (104, 116, 146),
    (196, 164, 156),
)
_ROOFS = ((160, 66, 54), (78, 84, 104), (116, 80, 64))
_AWNINGS = ((200, 62, 66), (42, 124, 116), (48, 84, 150), (240, 232, 214))
_GLASS: Colour = (70, 104, 144)
_BLOCK_LENGTH = 10.0

# Painters take a position and random numbers of their own.
_Painter = Callable[[Canvas, float, float, Random], None]


def roadside_props(canvas: Canvas) -> Iterator[Prop]:
    rng = random_stream(canvas.scene, "roadside")

    def row(painter: _Painter, x: float, start: float, gap: float, count: int, scatter: float = 0) -> Iterator[Prop]:
        for index in range(count):
            z = start + gap * index
            # A block's long wall is behind everything on the pavement next to it.
            order = z + 1000 if painter is _paint_block else z
            yield Prop(order, partial(painter, canvas, x + scatter * rng.random(), z, Random(rng.getrandbits(32))))

    for kerb, outward in ((FAR_KERB, -1), (NEAR_KERB, 1)):
        if canvas.scene.setting == "city":
            yield from row(_paint_block, kerb + 3.2 * outward, rng.uniform(3, 8), _BLOCK_LENGTH, 8, 1.5 * outward)
            yield from row(_paint_tree, kerb + 1.6 * outward, rng.uniform(18, 28), 20, rng.randint(0, 2))
        elif canvas.scene.setting == "suburb":
            start = rng.uniform(15, 21)
            yield from row(_paint_house, kerb + 7.5 * outward, start, 14, 6, 1.5 * outward)
            yield from row(_paint_tree, kerb + 3 * outward, start + 10, 14, 6, 3 * outward)
        else:
            yield from row(_paint_tree, kerb + 3 * outward, rng.uniform(12, 24), 7, rng.randint(4, 13), 16 * outward)
            yield from row(_paint_fence, kerb + 1.8 * outward, rng.uniform(4, 6), 3, 16)
        if canvas.scene.setting != "country":
            yield from row(_paint_street_lamp, kerb + 0.6 * outward, rng.uniform(12, 18), 16, 4)


def _paint_block(canvas: Canvas, x: float, near: float, rng: Random) -> None:
    outward, far = (1 if x > 0 else -1), near + _BLOCK_LENGTH
    facade, floors, bays = rng.choice(_FACADES), rng.randint(3, 7), rng.randint(3, 4)
    height = 3 * floors + 1.2
    trim = SNOW if canvas.scene.weather == "snow" else mix(facade, WHITE, 0.4)
    end = Cutout(canvas, x, near)
    end.box(6 * outward, 12, 0, height, darken(facade, 0.25))
    end.box(6 * outward, 12.3, height - 0.5, height, darken(trim, 0.12))
    canvas.wall(x, near, far, 0, height, facade)
    canvas.wall(x, near, far, height - 0.5, height, trim)
    canvas.wall(x, near, far, 0, 3.1, darken(facade, 0.2))
    canvas.wall(x, near + 0.6, far - 0.6, 2.5, 3.2, rng.choice(_AWNINGS))
    light, bay = canvas.light, (_BLOCK_LENGTH - 1) / bays
    unlit, lit = light.reflected(_GLASS, near + 5), light.emitted(LAMPLIGHT, near + 5)
    for column in range(bays):
        left, right = near + 0.5 + bay * (column + 0.2), near + 0.5 + bay * (column + 0.8)
        for floor in range(floors):
            low, high = (3 * floor + 0.9, 3 * floor + 2.6) if floor else (0.4, 2.3)
            corners = [canvas.project(x, y, z) for y, z in ((low, left), (low, right), (high, right), (high, left))]
            canvas.draw.polygon(corners, lit if rng.random() < 0.5 and light.lamps_on else unlit)
    for floor in range(3, floors):
        for offset in (1.8, 4.6):
            _paint_window(canvas, end, offset * outward, 3 * floor + 0.9, rng)


def _paint_window(canvas: Canvas, wall: Cutout, x: float, low: float, rng: Random) -> None:
    lit = rng.random() < 0.65 and canvas.light.lamps_on
    wall.box(x, 1.2, low, low + 1.3, LAMPLIGHT if lit else _GLASS, lit=lit)


def _paint_house(canvas: Canvas, x: float, near: float, rng: Random) -> None:
    inward, far = (-1 if x > 0 else 1), near + 7
    siding, roof, floors = mix(rng.choice(_FACADES), WHITE, 0.35), rng.choice(_ROOFS), rng.randint(1, 2)
    if canvas.scene.weather == "snow":
        roof = SNOW
    eaves = 0.5 + 2.5 * floors
    ridge, overhang = eaves + rng.uniform(1.8, 2.8), x + 3.4 * inward
    canvas.wall(x + 3 * inward, near, far, 0, eaves, darken(siding, 0.22))
    for z in (near + 1, near + 4.4):
        canvas.wall(x + 3 * inward, z, z + 1.5, eaves - 2, eaves - 0.8, _GLASS)
    slope = ((overhang, eaves - 0.2, near), (overhang, eaves - 0.2, far), (x, ridge, far), (x, ridge, near))
    canvas.face(slope, roof, near)
    gable = Cutout(canvas, x, near)
    gable.box(-1.5 * inward, 0.6, eaves, ridge + 0.2, (140, 78, 66))
    gable.shape(((-3, 0), (3, 0), (3, eaves), (0, ridge), (-3, eaves)), siding)
    gable.stroke(((-3.4, eaves - 0.2), (0, ridge), (3.4, eaves - 0.2)), 0.4, roof)
    gable.box(0, 0.9, 0, 2.1, rng.choice(_AWNINGS))
    for floor in range(floors):
        for offset in (-1.75, 1.75):
            gable.box(offset, 1.45, 0.78 + 2.5 * floor, 2.32 + 2.5 * floor, WHITE)
            _paint_window(canvas, gable, offset, 0.9 + 2.5 * floor, rng)
            gable.box(offset, 0.06, 0.9 + 2.5 * floor, 2.2 + 2.5 * floor, WHITE)


def _paint_tree(canvas: Canvas, x: float, z: float, rng: Random) -> None:
    in_city, snowy = canvas.scene.setting == "city", canvas.scene.weather == "snow"
    tree = Cutout(canvas, x, z, rng.uniform(0.9, 1.5) * (0.7 if in_city else 1))
    leaves = mix((40, 116, 76), (112, 164, 62), rng.random())
    tree.oval(0, 0, 1.3, 0.1, (196, 208, 228) if snowy else (84, 92, 100) if in_city else (62, 116, 66))
    tree.box(0, 0.3, 0, 2.6, (98, 70, 54))
    if rng.random() < 0.4 and not in_city:
        for low, half in ((1, 1.6), (2.3, 1.25), (3.5, 0.9)):
            tip = (0, low + 2.3)
            tree.shape(((-half, low), (half, low), tip), darken(leaves, 0.2))
            tree.shape(((0, low), (half, low), tip), darken(leaves, 0.36))
            if snowy:
                tree.shape(((-0.8 * half, low + 0.45), (0, low + 0.7), (0.8 * half, low + 0.45), tip), SNOW)
        return
    for offset, y, radius, shade in ((0.85, 3, 1.1, 0.26), (-0.85, 3.1, 1.15, 0.14), (0, 4.05, 1.3, 0.0)):
        radius *= rng.uniform(0.9, 1.1)
        tree.oval(offset, y, radius, radius, darken(leaves, shade))
        if snowy:
            tree.oval(offset, y + 0.3 * radius, 0.94 * radius, 0.74 * radius, darken(SNOW, shade / 3))
    if not snowy:
        tree.oval(-0.35, 4.4, 0.6, 0.55, mix(leaves, (226, 240, 140), 0.22))


def _paint_street_lamp(canvas: Canvas, x: float, z: float, _: Random) -> None:
    lamp, reach, lit = Cutout(canvas, x, z), (-1.3 if x > 0 else 1.3), canvas.light.lamps_on
    lamp.stroke(((0, 0), (0, 5), (0.3 * reach, 5.4), (reach, 5.5)), 0.11, (58, 64, 80))
    if lit:
        strength = 1.0 if canvas.scene.time == "night" else 0.5
        lamp.glow(reach, 0, 3.2, 0.6, LAMPLIGHT, 0.55 * strength)
        lamp.glow(reach, 5.4, 1.7, 1.7, LAMPLIGHT, 0.9 * strength)
    lamp.oval(reach, 5.42, 0.36, 0.11, (255, 248, 214) if lit else (214, 220, 226), lit=lit)


def _paint_fence(canvas: Canvas, x: float, z: float, _: Random) -> None:
    for low in (0.4, 0.8):
        canvas.wall(x, z, z + 3, low, low + 0.08, (160, 124, 88))
    Cutout(canvas, x, z).box(0, 0.12, 0, 1.05, (124, 92, 66))
