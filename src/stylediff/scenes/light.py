"""How time and weather colour the sky and every surface."""

from dataclasses import dataclass, replace
from math import exp

from .scene import Scene, random_stream

Colour = tuple[int, int, int]

WHITE: Colour = (255, 255, 255)
BLACK: Colour = (0, 0, 0)
SNOW: Colour = (244, 248, 255)
LAMPLIGHT: Colour = (255, 222, 140)

# Two (zenith, horizon) skies per time; the seed picks a blend of them.
_CLEAR_SKIES = {
    "day": (((48, 128, 226), (188, 226, 250)), ((84, 178, 232), (228, 242, 240))),
    "dusk": (((62, 50, 128), (255, 148, 72)), ((140, 66, 126), (255, 184, 84))),
    "night": (((4, 6, 24), (24, 34, 78)), ((8, 8, 30), (38, 34, 76))),
}
_OVERCAST_SKIES = {
    "rain": ((70, 82, 102), (148, 162, 178)),
    "fog": ((196, 202, 208), (216, 220, 223)),
    "snow": ((132, 152, 184), (208, 219, 234)),
}
_AMBIENT = {"day": WHITE, "dusk": (206, 156, 156), "night": (74, 82, 120)}
_VISIBILITY_METRES = {"clear": 330, "rain": 130, "fog": 21, "snow": 130}


def mix(start: Colour, end: Colour, share: float) -> Colour:
    return (
        int(start[0] + (end[0] - start[0]) * share),
        int(start[1] + (end[1] - start[1]) * share),
        int(start[2] + (end[2] - start[2]) * share),
    )


def darken(colour: Colour, share: float) -> Colour:
    """Shade towards blue, as skylit shadows do; plain black looks muddy."""
    return mix(colour, (16, 20, 44), share)


def _tint(colour: Colour, light: Colour) -> Colour:
    return (colour[0] * light[0] // 255, colour[1] * light[1] // 255, colour[2] * light[2] // 255)


@dataclass(frozen=True)
class Light:
    zenith: Colour
    haze: Colour
    ambient: Colour
    visibility: float
    lamps_on: bool

    def in_headlights(self) -> "Light":
        """Brighter light for what is right ahead, which would otherwise vanish at night."""
        return replace(self, ambient=mix(self.ambient, WHITE, 0.45))

    def haze_share(self, distance: float) -> float:
        return 1 - exp(-distance / self.visibility)

    def reflected(self, colour: Colour, distance: float) -> Colour:
        """The colour of a painted surface, seen from `distance` metres."""
        return mix(_tint(colour, self.ambient), self.haze, self.haze_share(distance))

    def emitted(self, colour: Colour, distance: float) -> Colour:
        """The colour of a lamp, which ignores darkness and carries further through haze."""
        return mix(colour, self.haze, self.haze_share(distance / 2))


def light_for(scene: Scene) -> Light:
    blend = random_stream(scene, "light").random()
    zenith, haze = (mix(one, other, blend) for one, other in zip(*_CLEAR_SKIES[scene.time], strict=True))
    ambient = _AMBIENT[scene.time]
    if scene.weather != "clear":
        grey_zenith, grey_haze = (_tint(grey, ambient) for grey in _OVERCAST_SKIES[scene.weather])
        cover = 1.0 if scene.time == "day" else 0.8 if scene.weather == "fog" else 0.55
        zenith, haze = mix(zenith, grey_zenith, cover), mix(haze, grey_haze, cover)
    if scene.weather == "snow":
        # Snow throws light back, which also keeps it from looking like sand at dusk.
        ambient = mix(ambient, SNOW, 0.15 if scene.time == "night" else 0.45)
    elif scene.weather == "fog" and scene.time == "night":
        # Lamps light the fog up; without this it would pass for plain darkness.
        haze = mix(haze, (150, 156, 166), 0.3)
    elif scene.weather == "rain":
        ambient = _tint(ambient, (182, 192, 210))
    return Light(zenith, haze, ambient, _VISIBILITY_METRES[scene.weather], lamps_on=scene.time != "day")
