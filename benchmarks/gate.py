"""Does the gate stop a batch of 300 with 10% faulty frames, and pass one with the reference's own few faults?"""

from dataclasses import replace

import numpy as np
from common import arguments, load, print_row, run_all
from PIL import Image

import stylediff
from stylediff.embedding.embedded import Skipped

BATCH, LIMIT, USUAL_FAULTS = 300, 0.5, 0.02


def with_usual_faults(images, rows, rng):
    """Some images are there twice, and some files cannot be read."""
    twice, lost = rng.binomial(len(rows), USUAL_FAULTS, 2)
    taken = images.take(rng.permutation([*rows[twice:], *rows[len(rows) - twice :]]))
    return replace(taken, skipped=(Skipped("bad.jpg", "truncated"),) * lost, not_taken=0)


def run(images, faulty, size, seed):
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(images))
    reference, batch = (with_usual_faults(images, part, rng) for part in np.split(rows[: size + BATCH], [size]))
    if faulty:
        places, vectors, properties = (
            rng.choice(BATCH, len(faulty), False),
            batch.vectors.copy(),
            batch.properties.copy(),
        )
        vectors[places], properties[places] = faulty.vectors, faulty.properties
        batch = replace(batch, vectors=vectors, properties=properties)
    result = stylediff.compare(reference, batch, fail_above=LIMIT)
    return result.gate.status == "failed", any(finding.kind == "health" for finding in result.findings)


def noisy(pixels, deviation):
    rng = np.random.default_rng(0)
    return [(pixels + rng.normal(0, deviation, pixels.shape)).clip(0, 255).astype(np.uint8) for _ in range(BATCH // 10)]


if __name__ == "__main__":
    options = arguments(__doc__, runs=100, sizes=[300, 1500])
    print_row("Set", "Batch", *(f"Against {size:,}: failed, with a health finding" for size in options.sizes))
    for folder in options.folders:
        images = load(folder)
        frame = np.asarray(Image.open(images.paths[0]).convert("RGB"))
        faults = {"like": None, "blank": (0 * frame + 4, 2), "frozen": (frame, 0), "frozen, with noise": (frame, 1.5)}
        for name, fault in faults.items():
            faulty = fault and stylediff.embed(noisy(*fault))
            runs = run_all(
                run, [(images, faulty, size, seed) for size in options.sizes for seed in range(options.runs)]
            )
            counts = np.reshape(runs, (len(options.sizes), -1, 2)).sum(axis=1)
            print_row(folder.name, name, *(f"{failed}, {named} of {options.runs}" for failed, named in counts))
