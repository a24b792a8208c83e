"""What a reader must know before quoting the scores."""

from collections.abc import Collection, Iterator

import numpy as np

from stylediff.data.properties import Properties
from stylediff.embedding.embedded import Embedding
from stylediff.tasks.score.inputs import ScoreInputs
from stylediff.tasks.score.results import Scores

_USUAL_COUNT = 10_000


def cautions(scores: Scores, inputs: ScoreInputs, wanted: Collection[str]) -> Iterator[str]:
    (real, generated), features = inputs.sets, scores.features
    for name in inputs.assumed:
        convention = f"{features.name} features" + (f" with the {features.resize} resize" if features.resize else "")
        yield f"{name} records no sample count or convention. It is assumed to hold {convention}."
    if features.name == "inception" and features.distance == "FD":
        yield "These are not the published Inception weights, so the distance is not a FID."
    if scores.frechet_distance is not None:
        yield from _about_sizes(scores)
    if not isinstance(real, Embedding) or not isinstance(generated, Embedding):
        if {"noise", "kid", "prdc"} & set(wanted):
            yield "Statistics give the Fréchet distance alone. The other scores need images or features on both sides."
        return
    if "prdc" in wanted and scores.precision is None:
        yield f"Precision, recall, density and coverage need more than k = {scores.k} images a side."
    if real.properties is not None and generated.properties is not None:
        yield from _about_files(real.properties, generated.properties)


def _about_sizes(scores: Scores) -> Iterator[str]:
    name, width, noise = scores.features.distance, scores.features.width, scores.noise
    fewest = min(len(side) or np.inf for side in (scores.real, scores.generated))
    if fewest <= width:
        yield (
            f"The sets are too small for a reliable {name}: {fewest:,} images for {width:,} features. "
            "Compare it only at equal sizes, or go by KID, which has no bias."
        )
    elif fewest < _USUAL_COUNT and not noise:
        yield f"{name} is biased upward at {fewest:,} images. Compare it only at equal sizes."
    elif noise and noise.floor > 0.25 * (scores.frechet_distance or 0):
        yield f"At these sizes, sampling alone accounts for much of the {name}. Compare it only at equal sizes."


def _about_files(real: Properties, generated: Properties) -> Iterator[str]:
    jpeg = [np.mean(side["format"] == b"JPEG") for side in (real, generated)]
    quality = [np.median(side["jpeg_quality"]) for side in (real, generated)]
    if abs(jpeg[0] - jpeg[1]) > 0.25:
        yield (
            f"The file formats differ: {jpeg[0]:.0%} of the real images are JPEG, and {jpeg[1]:.0%} of the generated. "
            "Compression alone moves the scores."
        )
    elif abs(quality[0] - quality[1]) > 5:
        yield "The JPEG quality differs: about {:.0f} against {:.0f}. That alone moves the scores.".format(*quality)
    sizes = np.array([[np.median(side[name]) for name in ("width", "height")] for side in (real, generated)])
    if np.abs(np.log(sizes[0] / sizes[1])).max() > 0.1:
        yield (
            "The resolutions differ: typically {:.0f} x {:.0f} px for the real images, and {:.0f} x {:.0f} px for the "
            "generated. Resizing alone moves the scores."
        ).format(*sizes.ravel())
