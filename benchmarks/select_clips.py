"""How 40 picks are shared among clips of unequal length. Takes a folder with a folder of frames for each clip."""

import numpy as np
from common import arguments, print_row

import stylediff
from stylediff.embedding.joining import joined

K, LENGTHS = 40, [200, 120, 90, 55]

if __name__ == "__main__":
    options = arguments(__doc__, runs=12)
    clips = {path.name: stylediff.embed(path) for path in sorted(options.folders[0].iterdir()) if path.is_dir()}
    print_row("Every nth frame", "Development", "Picks / fair part", "Lowest ratio", "Near-duplicates")
    for run in range(options.runs):
        names, step = np.random.default_rng(run).permutation(list(clips)), 1 + run % 3
        known, new = names[:2], names[2 : 2 + len(LENGTHS)]
        field = [
            clips[name].take(np.arange(len(clips[name]))[:end:step]) for name, end in zip(new, LENGTHS, strict=True)
        ]
        result = stylediff.select(joined([clips[name] for name in known]), joined(field), K)
        clip = np.repeat(range(len(field)), list(map(len, field)))
        picks, fair = np.bincount(clip[result.indices], minlength=len(field)), K * np.bincount(clip) / len(clip)
        cells = ", ".join(f"{name} {got} / {due:.0f}" for name, got, due in zip(new, picks, fair, strict=True))
        print_row(step, ", ".join(known), cells, min(picks / fair), sum(pick.gap == "none" for pick in result.picks))
