"""How small a traffic cone, in 30% of B's 1280 x 720 frames and none of A's, does each level of detail notice?"""

from dataclasses import replace

import numpy as np
from common import print_row, run_all

import stylediff
from stylediff.scenes import render, sample_scenes

HEIGHTS = [32, 48, 64, 96, 144]
PLAIN, WITH_CONE, SIZE, SEEDS = 600, 120, 300, 20


def frames(scenes):
    return [render(scene, (1280, 720)) for scene in scenes]


def run(images, seed):
    rng = np.random.default_rng(seed)
    plain, cones = rng.permutation(PLAIN), PLAIN + rng.permutation(WITH_CONE)[: SIZE * 3 // 10]
    result = stylediff.compare(images.take(plain[:SIZE]), images.take([*plain[SIZE + len(cones) :], *cones]))
    return result.verdict == "differs", any("cone" in finding.name for finding in result.findings[:3])


if __name__ == "__main__":
    scenes = sample_scenes(PLAIN + WITH_CONE, seed=7)
    plain = frames(scenes[:PLAIN])
    print_row("Cone height", "Fast: noticed", "named", "Full: noticed", "named")
    for height in HEIGHTS:
        pictures = plain + frames(replace(scene, cone=height / 720) for scene in scenes[PLAIN:])
        embedded = [stylediff.embed(pictures, detail=detail) for detail in ("fast", "full")]
        rates = [np.mean(run_all(run, [(images, seed) for seed in range(SEEDS)]), axis=0) for images in embedded]
        print_row(f"{height} px", *np.concatenate(rates))
