"""Everything that never hides anything: sky, skyline, ground and road."""

from math import sin

import numpy as np
from PIL import Image

from .canvas import FAR_KERB, LANE_WIDTH, NEAR_KERB, Canvas
from .light import SNOW, WHITE, Colour, darken, mix
from .scene import random_stream

_ROAD_STEPS = (0.05, 28, 34, 42, 52, 65, 80, 100, 130, 170, 230, 320)
_ROAD_PAINT: Colour = (238, 238, 230)


def paint_backdrop(canvas: Canvas) -> None:
    _paint_sky(canvas)
    if canvas.scene.weather == "clear":
        _paint_sun_or_moon(canvas)
    if canvas.scene.weather != "fog":
        _paint_clouds(canvas)
        if canvas.scene.setting == "city":
            _paint_skyline(canvas)
        else:
            _paint_hills(canvas)
    _paint_ground(canvas)
    _paint_markings(canvas)
    _fade_ground_into_haze(canvas)
    if canvas.scene.time == "night":
        canvas.glow(canvas.project(0, 0, 6.5), 0.55 * canvas.focal, 0.2 * canvas.focal, (255, 240, 200), 0.4)


def _paint_sky(canvas: Canvas) -> None:
    rows = int(canvas.horizon) + 1
    share = np.linspace(0, 1, rows)[:, None, None] ** 1.25
    column = (1 - share) * np.array(canvas.light.zenith) + share * np.array(canvas.light.haze)
    canvas.image.paste(Image.fromarray(column.astype(np.uint8)).resize((canvas.width, rows), Image.Resampling.NEAREST))


def _paint_sun_or_moon(canvas: Canvas) -> None:
    rng, unit = random_stream(canvas.scene, "sun"), canvas.focal
    x, y = canvas.width * rng.uniform(0.38, 0.62), canvas.horizon * rng.uniform(0.14, 0.36)
    if canvas.scene.time == "night":
        for _ in range(70):
            star = (canvas.width * rng.random(), canvas.horizon * rng.uniform(0, 0.8))
            canvas.oval(star, 0.002 * unit, 0.002 * unit, (*WHITE, rng.randint(90, 255)))
        radius, colour = 0.036 * unit, (240, 242, 226)
    elif canvas.scene.time == "dusk":
        y = canvas.horizon - 0.15 * unit
        canvas.glow((x, y), 0.6 * unit, 0.3 * unit, (255, 190, 70), 0.9)
        radius, colour = 0.055 * unit, (255, 232, 150)
    else:
        radius, colour = 0.032 * unit, (255, 252, 224)
    canvas.glow((x, y), 4 * radius, 4 * radius, colour, 0.65)
    canvas.oval((x, y), radius, radius, colour)


def _paint_clouds(canvas: Canvas) -> None:
    scene, light = canvas.scene, canvas.light
    rng = random_stream(scene, "clouds")
    count = rng.randint(1, 5)
    if scene.weather == "clear":
        if scene.time == "night":
            return
        colour, puffiness = ((250, 252, 255), 1.0) if scene.time == "day" else ((250, 142, 122), 0.5)
    else:
        count += 9
        colour, puffiness = darken(light.zenith, 0.22) if scene.weather == "rain" else light.haze, 0.8
    for _ in range(count):
        x, altitude, size = canvas.width * rng.random(), rng.uniform(0.1, 0.55), canvas.focal * rng.uniform(0.03, 0.06)
        y, fill = canvas.horizon * altitude, mix(colour, mix(light.zenith, light.haze, altitude), altitude)
        if scene.weather != "clear":
            size *= 1.8
        canvas.oval((x, y), 2.6 * size, 0.4 * size * puffiness, fill)
        for offset, radius in ((-1.1, 0.7), (0, 1.0), (1.15, 0.6)):
            tall = radius * size * puffiness * rng.uniform(0.7, 0.95)
            canvas.oval((x + offset * size, y - 0.6 * tall), radius * size, tall, fill)


def _paint_skyline(canvas: Canvas) -> None:
    rng = random_stream(canvas.scene, "skyline")
    for distance, tallest in ((400, 0.2), (230, 0.13)):
        colour = canvas.light.reflected((84, 108, 152), distance * 0.8)
        for step in range(-12, 12):
            left = canvas.width / 2 + canvas.focal * (step + rng.random()) * 0.045
            top = canvas.horizon - canvas.focal * tallest * rng.uniform(0.25, 1)
            canvas.draw.rectangle((left, top, left + canvas.focal * rng.uniform(0.025, 0.05), canvas.horizon), colour)


def _paint_hills(canvas: Canvas) -> None:
    scene = canvas.scene
    rng = random_stream(scene, "hills")
    relief = rng.uniform(0.6, 1.3) * (1.0 if scene.setting == "country" else 0.55)
    for distance, tallest, rock in ((300, 0.17, (78, 104, 160)), (150, 0.1, (62, 122, 104)), (70, 0.04, (84, 146, 80))):
        phase, pace = rng.uniform(0, 60), rng.uniform(3, 7)
        ridge = []
        for step in range(49):
            x = canvas.width * step / 48
            angle = phase + pace * (x - canvas.width / 2) / canvas.focal
            rise = 0.6 + 0.28 * sin(angle) + 0.12 * sin(2.7 * angle)
            ridge.append((x, canvas.horizon - canvas.focal * relief * tallest * rise))
        colour = canvas.light.reflected(mix(rock, SNOW, 0.85) if scene.weather == "snow" else rock, distance)
        canvas.draw.polygon([*ridge, (canvas.width, canvas.horizon), (0, canvas.horizon)], colour)


def _ribbon(canvas: Canvas, left: float, right: float, colour: Colour, steps: tuple[float, ...] = _ROAD_STEPS) -> None:
    """A strip of ground that follows the road. Haze is added afterwards, in one smooth pass."""
    canvas.face([(left, 0, z) for z in steps] + [(right, 0, z) for z in reversed(steps)], colour, 0)


def _paint_ground(canvas: Canvas) -> None:
    scene = canvas.scene
    rng = random_stream(scene, "ground")

    def covered(colour: Colour, share: float) -> Colour:
        return mix(colour, SNOW, share) if scene.weather == "snow" else colour

    grass = mix((84, 158, 78), (146, 178, 78), rng.random())
    paving = mix((172, 176, 186), (208, 194, 176), rng.random())
    asphalt = mix((62, 68, 84), (106, 104, 110), rng.random())
    land = covered(darken(paving, 0.15) if scene.setting == "city" else grass, 0.97)
    canvas.draw.rectangle((0, canvas.horizon, canvas.width, canvas.height), canvas.light.reflected(land, 0))
    if scene.setting == "country":
        for near, far in ((14, 22), (22, 38), (38, 90)):
            for edge in (-400, 400):
                crop = rng.choice((grass, (222, 192, 92), (176, 192, 84), (70, 138, 72)))
                _ribbon(canvas, min(edge, 0), max(edge, 0), covered(crop, 0.93), (near, far))
        _ribbon(canvas, FAR_KERB - 3, NEAR_KERB + 3, land)
        _ribbon(canvas, FAR_KERB - 0.6, NEAR_KERB + 0.6, covered((190, 170, 130), 0.9))
    else:
        _ribbon(canvas, FAR_KERB - 2.2, NEAR_KERB + 2.2, covered(paving, 0.95))
        _ribbon(canvas, FAR_KERB - 0.25, NEAR_KERB + 0.25, covered(mix(paving, WHITE, 0.45), 1))
    _ribbon(canvas, FAR_KERB, NEAR_KERB, covered(darken(asphalt, 0.25) if scene.weather == "rain" else asphalt, 0.8))
    if scene.weather == "snow":
        for lane in range(-2, 2):
            for wheel in (lane * LANE_WIDTH - 0.75, lane * LANE_WIDTH + 0.75):
                _ribbon(canvas, wheel - 0.22, wheel + 0.22, covered(asphalt, 0.52))


def _paint_markings(canvas: Canvas) -> None:
    if canvas.scene.weather == "snow":
        return
    rng = random_stream(canvas.scene, "markings")
    centre_paint, first_dash = rng.choice((_ROAD_PAINT, (246, 200, 70))), rng.uniform(1, 6)
    for x, paint in (
        (FAR_KERB + 0.3, _ROAD_PAINT),
        (NEAR_KERB - 0.3, _ROAD_PAINT),
        (-LANE_WIDTH / 2 - 0.11, centre_paint),
        (-LANE_WIDTH / 2 + 0.11, centre_paint),
    ):
        _ribbon(canvas, x - 0.045, x + 0.045, paint, _ROAD_STEPS[:8])
    for x in (-1.5 * LANE_WIDTH, 0.5 * LANE_WIDTH):
        for dash in range(10):
            near = first_dash + 5.5 * dash
            _ribbon(canvas, x - 0.07, x + 0.07, _ROAD_PAINT, (near, near + 2.4))


def _fade_ground_into_haze(canvas: Canvas) -> None:
    top = int(canvas.horizon)
    shares = np.array([canvas.light.haze_share(canvas.ground_distance(row)) for row in range(top, canvas.height)])
    if canvas.scene.weather != "fog":
        # The ground must not be hazier than the hills that stand on it.
        shares = np.minimum(shares, canvas.light.haze_share(80))
    column = Image.fromarray((255 * shares[:, None]).astype(np.uint8))
    canvas.image.paste(
        canvas.light.haze, (0, top), column.resize((canvas.width, len(shares)), Image.Resampling.NEAREST)
    )
