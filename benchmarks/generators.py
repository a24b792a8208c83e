"""Whether `metrics` sizes causes, reports copies and ranks sets rightly. Parts of a real set play generators."""

from pathlib import Path

import numpy as np
from altered import near_copy, write_versions
from common import arguments, labels, load, print_row, run_all
from PIL import ImageFilter, ImageOps

import stylediff

FEATURES = "dinov2:small"


def blur(image, rng):
    return image.filter(ImageFilter.GaussianBlur(2))


def mirrored_and_soft(image, rng):
    return ImageOps.mirror(image).filter(ImageFilter.GaussianBlur(1))


def altered(images, name, alter, **saving):
    folder = options.work / f"{Path(images.name).parent.name}-{name}-{len(images)}"
    return stylediff.embed(write_versions(images.paths, folder, alter, **saving), space=FEATURES)


def with_dropped(label, count, share, size, rng):
    """Rows of a real set, of a like one, and of one without the class."""
    has, lacks = rng.permutation(label.has), rng.permutation(np.setdiff1d(np.arange(count), label.has))
    rest = size - (held := round(share * size))
    real, like = (np.r_[has[i * held : (i + 1) * held], lacks[i * rest : (i + 1) * rest]] for i in (0, 1))
    return real, like, lacks[2 * rest : 2 * rest + size]


def droppable(images):
    """The classes that leave enough images for three separate sets."""
    most = len(images) - 2.8 * options.size
    return [each for each in labels(images).values() if each.is_class and 0.2 * options.size <= len(each.has) <= most]


def print_part(name, real, faulty, mended):
    result = stylediff.metrics(real, faulty, only="noise", explain=True)
    removed = 1 - stylediff.frechet_distance(real.vectors, mended.vectors) / result.frechet_distance
    causes = ", ".join(f"{cause.finding.name} {cause.share and round(cause.share, 2)}" for cause in result.causes)
    print_row(name, len(real), removed, max((cause.share or 0.0 for cause in result.causes), default=0.0), causes)


def class_parts(images):
    print_row("Dropped", "Images", "Undoing it removes", "Largest part", "All parts")
    for label in droppable(images):
        real, like, dropped = with_dropped(label, len(images), 0.1, options.size, np.random.default_rng(0))
        mended = np.r_[like[np.isin(like, label.has)], dropped][: options.size]
        print_part(label.name, *map(images.take, (real, dropped, mended)))


def file_parts(images):
    print_row("Fault", "Images", "Undoing it removes", "Largest part", "All parts")
    rows = np.random.default_rng(0).permutation(len(images))
    real, made = images.take(rows[: options.altered]), images.take(rows[options.altered : 2 * options.altered])
    print_part("blur of 2 px", real, altered(made, "blur", blur, quality=70), made)
    print_part("JPEG quality 15", real, altered(made, "jpeg", lambda image, _: image, quality=15), made)
    print_part(
        "a quarter of the size", real, altered(made, "small", lambda image, _: image.reduce(4), quality=70), made
    )


def copies(images):
    print_row("Copied", "Images", "Reported", "Copies listed", "Listed pairs that are planted")
    vectors, originals = images.vectors, images.take(range(60))
    kinds = {"nothing": vectors[:0], "5%, as they are": originals.vectors}
    kinds["5%, cropped and re-exposed"] = altered(originals, "near", near_copy).vectors
    kinds["5%, mirrored and blurred"] = altered(originals, "mirrored", mirrored_and_soft).vectors

    def run(kind, size, seed):
        rng = np.random.default_rng(seed)
        copied = rng.permutation(len(kinds[kind]))[: size // 20]
        others = rng.permutation(np.setdiff1d(np.arange(len(vectors)), copied))
        real, made = np.r_[copied, others[: size - len(copied)]], others[size : 2 * size - len(copied)]
        found = stylediff.metrics(vectors[real], np.vstack([kinds[kind][copied], vectors[made]]), only="copies").copies
        right = sum(pair.generated.row == pair.real.row < len(copied) for pair in found.pairs)
        return found.significant, right / max(len(copied), 1), right / max(len(found.pairs), 1)

    for size in options.size, options.size // 4:
        for kind in kinds:
            print_row(kind, size, *np.mean(run_all(run, [(kind, size, seed) for seed in range(options.runs)]), axis=0))


def rankings(images):
    print_row("Second set", "Images", "By", "Ranked worse", "Called different", "Standard error over the true one")
    classes = {each.name: each for each in droppable(images)}

    def run(name, size, only, seed):
        rng = np.random.default_rng(seed)
        if name in classes:
            rows = with_dropped(classes[name], len(images), 0.1, size, rng)
        else:
            rows = rng.permutation(len(images))[: 3 * size].reshape(3, -1)
        [gap] = stylediff.metrics(*(images.vectors[each] for each in rows), only=only).differences
        return gap.value if gap.worse == 1 else -gap.value, gap.significant, (gap.high - gap.value) / 1.96

    cases = [("alike", options.size), ("alike", options.size // 10), *((name, options.size) for name in classes)]
    for name, size in cases:
        for only in "fid", "kid":
            runs = options.runs if name == "alike" else options.runs // 4
            gaps, called, errors = np.transpose(run_all(run, [(name, size, only, seed) for seed in range(runs)]))
            print_row(name, size, only, np.mean(gaps > 0), called.mean(), errors.mean() / gaps.std())


if __name__ == "__main__":
    parts = {each.__name__: each for each in (class_parts, file_parts, copies, rankings)}
    options = arguments(__doc__, only=list(parts), size=1000, altered=200, runs=200, work=Path("benchmark-data"))
    for folder in options.folders:
        for name in options.only:
            parts[name](load(folder, space=FEATURES, sample=round(3.2 * options.size)))
