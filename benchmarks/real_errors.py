"""A real classifier's errors: do the slices' stated rates agree with the labels?

A linear probe learns the column `label` from a few images. The search is given its errors, and no labels.
"""

import numpy as np
from common import NAMES, arguments, labels, load, print_row
from sklearn.linear_model import LogisticRegression

import stylediff

if __name__ == "__main__":
    options = arguments(__doc__, train=40, test=2000)
    print_row("Set", "Slice", "Images", "Stated rate", "Recounted", "Class of that name: images", "Its rate")
    for folder in options.folders:
        images = load(folder)
        classes, order = images.columns["label"].cells, np.random.default_rng(0).permutation(len(images))
        train, test = order[: options.train], order[options.train :][: options.test]
        probe = LogisticRegression(C=30).fit(images.vectors[train], classes[train])
        wrong = probe.predict(images.vectors[test]) != classes[test]
        result = stylediff.compare(images.take(test), split_by=wrong, failure="true", columns=False)
        print_row(folder.name, "all", len(test), result.measure.overall, float(wrong.mean()), "", "")
        for finding in result.findings:
            has_it = finding.more_in == "b"
            right, failed = (finding.profile.counts(side) == has_it for side in (finding.profile.a, finding.profile.b))
            recounted = float(failed.sum() / (failed.sum() + right.sum()))
            named = [name for name in labels(images) if finding.name in NAMES.get(name, {}).get("with", ())]
            labelled = np.isin(classes[test], named) == has_it
            truth = (labelled.sum(), float(wrong[labelled].mean())) if set(named) & set(classes) else ("", "")
            part = finding.slice
            print_row(folder.name, f"{finding.name} ({part.rule})", part.images, part.value, recounted, *truth)
