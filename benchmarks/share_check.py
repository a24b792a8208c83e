"""How often the page's check of a share covers the true share, and how wide it is beside as many random labels.

The marks come from the labels. The sample is the report's own, and a browser runs the page's own formula.
Give folders with a labels.csv, or vector files of those.
"""

import shutil
from importlib.resources import files

import numpy as np
from common import NAMES, arguments, labels, load, plant, print_row
from playwright.sync_api import sync_playwright

import stylediff
from stylediff.report.checking import MARKS, stratified_sample

PLANTED = (0.05, 0.3), (0.15, 0.5)
FORMULA = (files("stylediff.report") / "scripts/interval.js").read_text().replace("export ", "")


def sets_to_check(images, size, rng):
    """For each planted set: whether its finding has a share, which images it counts, and which have the label."""
    for name, label in labels(images).items():
        if "with" not in NAMES.get(name, ()) or len(label.has) < 100:
            continue
        for shares in PLANTED:
            sides = plant(label, *shares, size, rng)
            asked = {"ask": NAMES[name]["with"][0], "only_asked": True, "group_by": "none"}
            [finding] = stylediff.compare(*map(images.take, sides), **asked).asked
            for share, rows, scores in zip(shares, sides, (finding.profile.a, finding.profile.b), strict=True):
                yield share, bool(finding.share_a), finding.profile.counts(scores), np.isin(rows, label.has)


def strata(rows, counted, true):
    return [
        {"size": int(own.sum()), "marked": int(own[rows].sum()), "hits": int((own & true)[rows].sum())}
        for own in (counted, ~counted)
    ]


def simulate(page, counted, true, draws, rng):
    """Coverage and mean width of the check, and the same of random labels under the same formula."""
    samples, everything = [], np.ones(len(true), bool)
    for order in (rng.permutation(len(true)) for _ in range(draws)):
        marked = order[stratified_sample(counted[order], everything)]
        samples += strata(marked, counted, true), strata(order[:MARKS], everything, true)
    code = f"samples => {{ {FORMULA}; return samples.map(stratifiedShare).map(({{low, high}}) => [low, high]); }}"
    low, high = np.reshape(page.evaluate(code, samples), (draws, 2, 2)).T
    covered = (low <= true.mean() + 1e-9) & (true.mean() - 1e-9 <= high)
    return np.column_stack([covered.mean(axis=1), (high - low).mean(axis=1)]).ravel()


if __name__ == "__main__":
    options, rng, results = arguments(__doc__, size=1000, draws=100), np.random.default_rng(0), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for source in options.folders:
            images = stylediff.embed(source) if source.is_file() else load(source)
            for share, has_share, counted, true in sets_to_check(images, options.size, rng):
                groups = {"all", source.stem, f"planted {share:.0%}", "with a share" if has_share else "with no share"}
                results.append((groups, simulate(page, counted, true, options.draws, rng)))
    print_row(
        "Sets", "Count", "Coverage", "Width", "Random: coverage", "Random: width", "Narrower in", "Least coverage"
    )
    for group in sorted(set().union(*(groups for groups, _ in results))):
        own = np.array([figures for groups, figures in results if group in groups])
        print_row(group, len(own), *own.mean(axis=0), np.mean(own[:, 1] < own[:, 3]), own[:, 0].min())
