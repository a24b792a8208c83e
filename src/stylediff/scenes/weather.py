"""Rain, fog and snow between the camera and the street. Their effect on colours is in `light`."""

from random import Random

from .canvas import Canvas
from .light import SNOW, WHITE, darken, mix
from .scene import random_stream


def paint_puddles(canvas: Canvas) -> None:
    if canvas.scene.weather != "rain":
        return
    rng = random_stream(canvas.scene, "puddles")
    for _ in range(14):
        z = rng.uniform(4.5, 16)
        radius = canvas.focal * rng.uniform(0.4, 1.1) / z
        canvas.oval(canvas.project(rng.uniform(-7, 3.8), 0, z), radius, 0.8 * radius / z, (*canvas.light.haze, 80))


def paint_weather(canvas: Canvas) -> None:
    painter = {"rain": _paint_rain, "fog": _paint_fog_banks, "snow": _paint_snowflakes}.get(canvas.scene.weather)
    if painter:
        painter(canvas, random_stream(canvas.scene, "weather"))


def _particle_count(canvas: Canvas, density: int) -> int:
    """Particles are sized by the focal length, so their number follows the area measured in it."""
    return round(density * canvas.width * canvas.height / canvas.focal**2)


def _paint_rain(canvas: Canvas, rng: Random) -> None:
    water, slant = mix(canvas.light.haze, (226, 238, 255), 0.75), rng.choice((-1, 1)) * rng.uniform(0.15, 0.35)
    thickness = max(1, round(0.004 * canvas.focal))
    for _ in range(_particle_count(canvas, 230)):
        x, y = canvas.width * rng.random(), canvas.height * rng.uniform(-0.05, 1)
        length = canvas.focal * rng.uniform(0.035, 0.085)
        canvas.draw.line((x, y, x + slant * length, y + length), (*water, rng.randint(70, 170)), thickness)
    for _ in range(_particle_count(canvas, 16)):
        x, y = canvas.width * rng.random(), canvas.height * rng.random()
        radius = canvas.focal * rng.uniform(0.007, 0.014)
        canvas.oval((x, y), radius, 1.3 * radius, (*darken(water, 0.65), 110))
        canvas.oval((x, y + 0.3 * radius), 0.8 * radius, 0.9 * radius, (*water, 120))
        canvas.oval((x - 0.3 * radius, y - 0.5 * radius), 0.2 * radius, 0.2 * radius, (*WHITE, 200))


def _paint_fog_banks(canvas: Canvas, rng: Random) -> None:
    for _ in range(4):
        centre = (canvas.width * rng.random(), canvas.horizon + canvas.focal * rng.uniform(-0.15, 0.2))
        canvas.glow(centre, 0.6 * canvas.focal, 0.12 * canvas.focal, canvas.light.haze, 0.6)


def _paint_snowflakes(canvas: Canvas, rng: Random) -> None:
    for _ in range(_particle_count(canvas, 260)):
        radius = canvas.focal * (0.0025 + 0.007 * rng.random() ** 3)
        centre = (canvas.width * rng.random(), canvas.height * rng.random())
        canvas.oval(centre, radius, radius, (*SNOW, rng.randint(170, 255)))
