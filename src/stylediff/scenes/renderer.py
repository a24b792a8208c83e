"""Paint a scene from back to front."""

from math import ceil

from PIL import Image

from .backdrop import paint_backdrop
from .canvas import Canvas
from .foreground import paint_cone, pedestrian_props
from .roadside import roadside_props
from .scene import Scene
from .vehicles import vehicle_props
from .weather import paint_puddles, paint_weather

# Pillow does not antialias and rounds shapes outwards, so small frames are painted at least this tall and shrunk.
_MIN_PAINTED_SIDE = 360


def render(scene: Scene, size: tuple[int, int] = (320, 180)) -> Image.Image:
    """Draw `scene` as an RGB image of `size` (width, height). The same arguments give the same pixels."""
    width, height = size
    if width < 1 or height < 1:
        raise ValueError(f"size must be positive, got {size}")
    oversampling = max(2, ceil(_MIN_PAINTED_SIDE / max(min(size), max(size) / 2)))
    canvas = Canvas(scene, width * oversampling, height * oversampling)
    paint_backdrop(canvas)
    paint_puddles(canvas)
    # Nothing beside the road can stand in front of something on it, so the layers need no common order.
    for layer in (roadside_props(canvas), vehicle_props(canvas), pedestrian_props(canvas)):
        for prop in sorted(layer, key=lambda prop: prop.distance, reverse=True):
            prop.paint()
    paint_weather(canvas)
    paint_cone(canvas)
    return canvas.image.reduce(oversampling)
