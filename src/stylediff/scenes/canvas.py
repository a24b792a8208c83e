"""A pinhole camera and flat shapes to paint through it.

World coordinates are metres: x across the road (0 is the middle of our lane), y up, z ahead.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from .light import Colour, light_for
from .scene import Scene, random_stream

Point = tuple[float, float]

LANE_WIDTH = 3.3
FAR_KERB = -2.5 * LANE_WIDTH
NEAR_KERB = 1.5 * LANE_WIDTH
# The road bends only beyond the traffic, so a bend cannot push one vehicle behind another.
_BEND_START = 28.0


class Prop(NamedTuple):
    """Something standing in the scene, to be painted after everything further away."""

    distance: float
    paint: Callable[[], None]


@cache
def _glow_mask() -> Image.Image:
    axis = np.linspace(-1, 1, 256)
    falloff = np.clip(1 - np.hypot(axis[:, None], axis), 0, 1) ** 2
    return Image.fromarray((255 * falloff).astype(np.uint8))


@cache
def _dimmed_glow_mask(percent: int) -> Image.Image:
    return _glow_mask().point(lambda level: level * percent // 100)


class Canvas:
    def __init__(self, scene: Scene, width: int, height: int) -> None:
        self.scene = scene
        self.light = light_for(scene)
        self.width, self.height = width, height
        self.image = Image.new("RGB", (width, height), self.light.haze)
        self.draw = ImageDraw.Draw(self.image, "RGBA")
        rng = random_stream(scene, "camera")
        # Limited by both sides, so that the traffic stays in view at any aspect.
        self.focal = min(0.72 * width, 1.2 * height)
        self.horizon = height * rng.uniform(0.48, 0.6)
        self._centre = width * rng.uniform(0.46, 0.54)
        self._eye_x = rng.uniform(-0.4, 0.4)
        self._eye_y = rng.uniform(1.65, 1.95)
        self._bend = rng.uniform(-0.0022, 0.0022)
        self._traffic_side = rng.choice((1, 1, -1))

    def project(self, x: float, y: float, z: float) -> Point:
        if z > _BEND_START:
            x += self._bend * (z - _BEND_START) ** 2
        scale = self.focal / z
        return (
            self._centre + self._traffic_side * (x - self._eye_x) * scale,
            self.horizon + (self._eye_y - y) * scale,
        )

    def ground_distance(self, row: float) -> float:
        return self.focal * self._eye_y / max(row - self.horizon, 1e-3)

    def face(self, corners: Iterable[tuple[float, float, float]], colour: Colour, distance: float) -> None:
        self.draw.polygon([self.project(*corner) for corner in corners], self.light.reflected(colour, distance))

    def wall(self, x: float, near: float, far: float, low: float, high: float, colour: Colour) -> None:
        """An upright rectangle along the road."""
        self.face(((x, low, near), (x, low, far), (x, high, far), (x, high, near)), colour, (near + far) / 2)

    def oval(self, centre: Point, radius_x: float, radius_y: float, fill: tuple[int, ...]) -> None:
        x, y = centre
        self.draw.ellipse((x - radius_x, y - radius_y, x + radius_x, y + radius_y), fill)

    def glow(self, centre: Point, radius_x: float, radius_y: float, colour: Colour, strength: float) -> None:
        size = (max(1, round(2 * radius_x)), max(1, round(2 * radius_y)))
        mask = _dimmed_glow_mask(round(100 * strength)).resize(size, Image.Resampling.NEAREST)
        self.image.paste(colour, (round(centre[0] - radius_x), round(centre[1] - radius_y)), mask)


class Cutout:
    """An upright plane facing the camera, drawn on in metres from its foot."""

    def __init__(self, canvas: Canvas, x: float, z: float, size: float = 1.0, *, in_headlights: bool = False) -> None:
        self._canvas, self._distance = canvas, z
        self._light = canvas.light.in_headlights() if in_headlights else canvas.light
        self._foot = canvas.project(x, 0, z)
        self._scale = size * canvas.focal / z
        self._across = canvas.project(x + size, 0, z)[0] - self._foot[0]

    def _at(self, x: float, y: float) -> Point:
        return (self._foot[0] + x * self._across, self._foot[1] - y * self._scale)

    def _fill(self, colour: Colour, lit: bool = False) -> Colour:
        return (self._light.emitted if lit else self._light.reflected)(colour, self._distance)

    def box(
        self, x: float, width: float, low: float, high: float, colour: Colour, *, corner: float = 0, lit: bool = False
    ) -> None:
        """A rectangle centred on `x`."""
        middle, top = self._at(x, high)
        half = width * self._scale / 2
        bounds = (int(middle - half), int(top), int(middle + half), int(top + (high - low) * self._scale))
        if corner * self._scale > 1.5:
            self._canvas.draw.rounded_rectangle(bounds, int(corner * self._scale), self._fill(colour, lit))
        else:
            self._canvas.draw.rectangle(bounds, self._fill(colour, lit))

    def shape(self, corners: Iterable[Point], colour: Colour) -> None:
        self._canvas.draw.polygon([self._at(*corner) for corner in corners], self._fill(colour))

    def oval(self, x: float, y: float, radius_x: float, radius_y: float, colour: Colour, *, lit: bool = False) -> None:
        self._canvas.oval(self._at(x, y), radius_x * self._scale, radius_y * self._scale, self._fill(colour, lit))

    def stroke(self, points: Iterable[Point], width: float, colour: Colour) -> None:
        pixels = max(1, round(width * self._scale))
        self._canvas.draw.line([self._at(*point) for point in points], self._fill(colour), pixels)

    def glow(self, x: float, y: float, radius_x: float, radius_y: float, colour: Colour, strength: float) -> None:
        self._canvas.glow(self._at(x, y), radius_x * self._scale, radius_y * self._scale, colour, strength)
