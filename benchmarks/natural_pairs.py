"""Is every printed finding true? Pairs from different sources, with class mixes both equal and planted.

Each folder is compared with restyled versions of itself. Each --domains value lists folders with the same classes,
separated by commas, which are compared with each other.
"""

from collections import Counter
from itertools import permutations
from pathlib import Path

import numpy as np
from altered import RESTYLES, restyled
from common import NAMES, arguments, labels, load, print_row, run_all

import stylediff

SIZE, FEWEST = 250, 90
# A smaller difference in the labels does not make a finding true.
LEAST_GAP = 0.03


def draw(label, share, size, rng):
    has = round(share * size)
    return rng.permutation([*rng.choice(label.has, has, False), *rng.choice(label.lacks, size - has, False)])


def planted_rows(sides, name, shares, rng):
    pair = [known[name] for _, known in sides]
    room = (min(len(each.has) / share, len(each.lacks) / (1 - share)) for each, share in zip(pair, shares, strict=True))
    size = int(min(SIZE, *room))
    return [draw(each, share, size, rng) for each, share in zip(pair, shares, strict=True)] if size >= FEWEST else None


def equal_rows(sides, rng):
    """Class for class where there are classes, and otherwise at random."""
    classes = [name for name, label in sides[0][1].items() if label.is_class and name in sides[1][1]]
    if not classes:
        return [rng.permutation(len(images))[:SIZE] for images, _ in sides]
    counts = np.array([min(len(known[name].has) for _, known in sides) for name in classes])
    counts = (counts * min(1, SIZE / counts.sum())).astype(int)
    return [
        np.concatenate([rng.choice(known[name].has, count, False) for name, count in zip(classes, counts, strict=True)])
        for _, known in sides
    ]


def judged(finding, sides, rows):
    """The label that it names, whether it is true, and its shares' errors and coverage. None if no label can tell."""
    for name in (name for name in sides[0][1] if name in NAMES and name in sides[1][1]):
        for sense in (sense for sense in NAMES[name] if finding.name in NAMES[name][sense]):
            # From those that surely have it, to all that may.
            pairs = [(known[name].has, known[name].lacks)[:: 1 if sense == "with" else -1] for _, known in sides]
            ranges = [
                (np.isin(row, has).mean(), 1 - np.isin(row, lacks).mean())
                for row, (has, lacks) in zip(rows, pairs, strict=True)
            ]
            exact = finding.name == NAMES[name][sense][0] and (sense == "with" or name == "Male")
            gap = np.subtract(*np.mean(ranges, axis=1)[:: -1 if finding.more_in == "b" else 1])
            stated = (
                list(zip((finding.share_a, finding.share_b), ranges, strict=True)) if exact and finding.share_a else []
            )
            errors = [abs(share.value - np.clip(share.value, *true)) for share, true in stated]
            covered = [share.low <= true[1] and true[0] <= share.high for share, true in stated]
            yield exact, name, gap >= LEAST_GAP and max(errors, default=0) <= 0.1, errors, covered


def run(sides, name, seed):
    rng = np.random.default_rng(seed)
    if name is None:
        rows = equal_rows(sides, rng)
    elif (rows := planted_rows(sides, name, (0.25, 0.75) if "Male" in sides[0][1] else (0.05, 0.3), rng)) is None:
        return None
    findings = stylediff.compare(*(images.take(each) for (images, _), each in zip(sides, rows, strict=True))).findings
    verdicts = [max(judged(finding, sides, rows), key=lambda each: each[:3:2], default=None) for finding in findings]
    wanted = [finding.more_in == "b" and finding.name in NAMES.get(name, {}).get("with", ()) for finding in findings]
    opposite = [
        finding.more_in == "a" and finding.name in NAMES.get(name, {}).get("without", ()) for finding in findings
    ]
    has_class = any(wanted[:3]) or any(opposite[:3])
    has_look = any(finding.look or finding.kind == "file" for finding in findings[:3])
    said = [(finding, verdict) for finding, verdict in zip(findings, verdicts, strict=True) if finding.named]
    wrong = [
        f"{finding.name}: {finding.share_a.value:.2f}, {finding.share_b.value:.2f}"
        for finding, verdict in said
        if verdict and not verdict[2]
    ]
    unjudged = [finding.name for finding, verdict in said if not verdict and finding.kind == "content"]
    return name, has_class, has_look, [verdict[2:] for _, verdict in said if verdict], wrong, unjudged


def print_summary(title, runs):
    planted, equal = ([run for run in runs if (run[0] is None) == kind] for kind in (False, True))
    verdicts = [verdict for run in runs for verdict in run[3]]
    errors, covered = ([each for verdict in verdicts for each in verdict[part]] for part in (1, 2))
    print_row(
        title,
        f"{sum(verdict[0] for verdict in verdicts)} of {len(verdicts)}",
        len(errors) // 2,
        "{:.1f}, {:.1f}".format(*100 * np.quantile(errors or [np.nan], [0.5, 0.9])),
        f"{np.mean(covered or [np.nan]):.0%}",
        f"{sum(run[1] for run in planted)} ({sum(run[1] and run[2] for run in planted)}) of {len(planted)}",
        f"{sum(not run[3] for run in equal)} of {len(equal)}",
    )
    if options.list_wrong:
        print("  wrong:", [f"{each} ({run[0]})" for run in runs for each in run[4]])
        print("  missed:", dict(Counter(run[0] for run in planted if not run[1])))
        print("  not judged:", dict(Counter(each for run in runs for each in run[5])))


def run_pairs(title, pairs):
    cases = []
    for sides in pairs:
        plantable = [name for name in sides[0][1] if name in NAMES and name in sides[1][1]]
        for name in [None] * 3 + plantable:
            cases += [(sides, name, options.first_seed + len(cases) + seed) for seed in range(options.seeds)]
    runs = list(filter(None, run_all(run, cases)))
    print_summary(title, runs)
    return runs


if __name__ == "__main__":
    options = arguments(__doc__, domains=[""], seeds=1, first_seed=1000, list_wrong=0, work=Path("benchmark-data"))
    print_row(
        "Pair",
        "True",
        "With shares",
        "Share error: median, 90%",
        "Covered",
        "Class (and look) in the top three",
        "Equal mixes with no class",
    )
    everything = []
    for folder in options.folders:
        everything += run_pairs(
            f"{folder.name}, restyled", [restyled(folder, style, options.work) for style in RESTYLES]
        )
    for group in filter(None, options.domains):
        domains = [(images, labels(images)) for images in map(load, map(Path, group.split(",")))]
        everything += run_pairs(Path(group.split(",")[0]).parent.name, list(permutations(domains, 2)))
    options.list_wrong = 0
    print_summary("**all**", everything)
