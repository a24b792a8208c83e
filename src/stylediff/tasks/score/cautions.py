"""What a reader must know before quoting the scores."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from stylediff.base.options import option
from stylediff.embedding.embedded import Embedding
from stylediff.tasks.score.results import Scores
from stylediff.tasks.score.statistics import Statistics, resize_in_name

_USUAL_COUNT = 10_000


def cautions(scores: Scores, assumed: Sequence[str], wanted: Collection[str]) -> Iterator[str]:
    features = scores.features
    for name in assumed:
        convention = f"{features.name} features" + (f" with the {features.resize} resize" if features.resize else "")
        yield f"{name} records no sample count or convention. It is assumed to hold {convention}."
        if features.name == "inception" and (resize := resize_in_name(name)) not in {None, features.resize}:
            yield f"Its name suggests the {resize} resize. If so, make the other set with {option('resize')} {resize}."
    if features.name == "inception" and features.distance == "FD":
        yield "These are not the published Inception weights, so the distance is not a FID."
    if (spec := scores.real.encoder) and spec.family == "dinov2" and not spec.position_offset:
        yield (
            "The stored features are from stylediff 0.2.0, whose DINOv2 differed slightly from Meta's. "
            "Make the file again to compare with published figures."
        )
    if scores.frechet_distance is not None:
        yield from _about_sizes(scores)
    if isinstance(scores.real, Statistics) or isinstance(scores.generated, Statistics):
        if {"noise", "kid", "prdc", "copies"} & set(wanted):
            yield "The floor, KID, precision, recall and copies need images or features on both sides, not statistics."
    elif "prdc" in wanted and scores.precision is None:
        yield f"Precision, recall, density and coverage need more than k = {scores.k} images a side."


def _about_sizes(scores: Scores) -> Iterator[str]:
    name, width, noise = scores.features.distance, scores.features.width, scores.noise
    fewest = min(len(side) or np.inf for side in (scores.real, scores.generated))
    if noise and noise.floor <= 0.25 * (scores.frechet_distance or 0):
        return
    if fewest <= width:
        yield (
            f"The sets are too small for a {name} that compares with published ones: {fewest:,} images for {width:,} "
            "features. KID has no such bias."
        )
    elif noise or fewest < _USUAL_COUNT:
        yield f"The {name} falls as sets grow, so it compares only with one from sets of these sizes."


def about_files(real: Embedding, generated: Embedding, advice: str = "") -> Iterator[str]:
    """For scores with no explanation, which would measure these."""
    sides = [side.properties for side in (real, generated) if side.properties is not None]
    if len(sides) < 2:
        return
    effect = f"That can move the scores. {advice}".strip()
    jpeg = [np.mean(side["format"] == b"JPEG") for side in sides]
    quality = [np.median(side["jpeg_quality"]) for side in sides]
    if abs(jpeg[0] - jpeg[1]) > 0.25:
        yield (
            f"The file formats differ: {jpeg[0]:.0%} of the real images are JPEG, and {jpeg[1]:.0%} of the generated. "
            f"{effect}"
        )
    elif abs(quality[0] - quality[1]) > 5:
        yield f"The JPEG quality differs: about {quality[0]:.0f} against {quality[1]:.0f}. {effect}"
    sizes = np.array([[np.median(side[name]) for name in ("width", "height")] for side in sides])
    if np.abs(np.log(sizes[0] / sizes[1])).max() > 0.1:
        first, second = (f"{width:.0f} x {height:.0f} px" for width, height in sizes)
        yield f"The resolutions differ: typically {first} for the real images, and {second} for the generated. {effect}"
