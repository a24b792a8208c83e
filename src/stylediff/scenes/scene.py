"""The factors of a scene, and how to sample them."""

from dataclasses import dataclass
from random import Random
from typing import Literal, get_args

Time = Literal["day", "dusk", "night"]
Weather = Literal["clear", "rain", "fog", "snow"]
Setting = Literal["city", "suburb", "country"]

MAX_CARS = 5


@dataclass(frozen=True)
class Scene:
    """One street scene. Changing a factor while keeping `seed` leaves the rest of the picture in place.

    `seed` holds all nuisance variation (layout, colours, horizon, road curve, positions). `cone` is the height of
    one orange traffic cone as a share of the frame height, 0 for none; nothing ever covers it.
    """

    seed: int
    time: Time = "day"
    weather: Weather = "clear"
    setting: Setting = "city"
    cars: int = 2
    bus: bool = False
    pedestrians: int = 0
    cone: float = 0.0

    def __post_init__(self) -> None:
        for name, allowed in (("time", Time), ("weather", Weather), ("setting", Setting)):
            if getattr(self, name) not in get_args(allowed):
                raise ValueError(f"{name} must be one of {get_args(allowed)}, got {getattr(self, name)!r}")
        if not 0 <= self.cars <= MAX_CARS:
            raise ValueError(f"cars must be between 0 and {MAX_CARS}, got {self.cars}")
        if self.pedestrians < 0:
            raise ValueError(f"pedestrians must not be negative, got {self.pedestrians}")
        if not 0 <= self.cone <= 1:
            raise ValueError(f"cone must be between 0 and 1, got {self.cone}")


def random_stream(scene: Scene, part: str) -> Random:
    """Give each part of the picture its own random numbers, so that changing one part never moves another."""
    return Random(f"{scene.seed}/{part}")


def sample_scenes(
    count: int,
    seed: int,
    *,
    night: float = 0.1,
    dusk: float = 0.1,
    rain: float = 0.1,
    fog: float = 0.05,
    snow: float = 0.05,
    bus: float = 0.15,
    pedestrians: float = 0.3,
) -> list[Scene]:
    """Draw `count` scenes with independent factors; the keywords are probabilities.

    A scene with pedestrians has two to four. Use different seeds for sets that must not share any layout.
    """
    if count < 0:
        raise ValueError(f"count must not be negative, got {count}")
    _check_exclusive(night=night, dusk=dusk)
    _check_exclusive(rain=rain, fog=fog, snow=snow)
    _check_exclusive(bus=bus)
    _check_exclusive(pedestrians=pedestrians)
    time_weights = (night, dusk, max(0, 1 - night - dusk))
    weather_weights = (rain, fog, snow, max(0, 1 - rain - fog - snow))
    times: tuple[Time, ...] = ("night", "dusk", "day")
    weathers: tuple[Weather, ...] = ("rain", "fog", "snow", "clear")
    rng = Random(f"{seed}/sample")
    return [
        Scene(
            seed=rng.getrandbits(63),
            time=rng.choices(times, time_weights)[0],
            weather=rng.choices(weathers, weather_weights)[0],
            setting=rng.choice(get_args(Setting)),
            cars=rng.randint(0, MAX_CARS),
            bus=rng.random() < bus,
            pedestrians=rng.randint(2, 4) * (rng.random() < pedestrians),
        )
        for _ in range(count)
    ]


def _check_exclusive(**probabilities: float) -> None:
    """Reject probabilities that cannot belong to mutually exclusive outcomes."""
    for name, probability in probabilities.items():
        if not 0 <= probability <= 1:
            raise ValueError(f"{name} must be a probability between 0 and 1, got {probability}")
    if sum(probabilities.values()) > 1 + 1e-9:
        raise ValueError(f"{' + '.join(probabilities)} must not exceed 1")
