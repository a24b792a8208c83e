"""Each command and its Python function, cold and warm."""

import shutil
from pathlib import Path
from tempfile import mkdtemp

from common import print_row

import stylediff
from jobs.timing import busy_process, command, no_cached_vectors, path_list, python, seconds

FEW, MANY = 30, 1000


def start_up(photos, work):
    runs = {"import numpy": ["-c", "import numpy"], "import stylediff": ["-c", "import stylediff"]}
    runs["stylediff --help"] = ["-m", "stylediff", "--help"]
    times = {name: min(python(*arguments)[0] for _ in range(9)) for name, arguments in runs.items()}
    for name, took in times.items():
        print_row(name, f"{1000 * took:.0f} ms", f"{took / times['import numpy']:.2f} of NumPy's")


def cold_commands(photos, work):
    """Cold is with no cached vector. That time is nearly all embedding, so the sets are small."""
    print_row(f"{FEW} a side", "Command, cold", "API, cold", "Command, warm", "API, warm")
    stylediff.embed(photos[: 2 * FEW])
    for name, ways in (_jobs(photos, FEW, work) | _on_objects(photos, work)).items():
        cold, warm = [], []
        for way in ways:
            with no_cached_vectors():
                cold.append(way())
                warm.append(way())
        print_row(name, *(f"{took:.2f} s" for took in cold + warm))


def every_command(photos, work):
    print_row(f"{MANY:,} a side, warm", "Command", "API")
    photos.embedded()
    for name, ways in _jobs(photos, MANY, work).items():
        print_row(name, *(f"{min(way(), way()):.2f} s" for way in ways))


def busy_machine(photos, work):
    """Of two cores, a fair share is two thirds."""
    print_row(f"{MANY:,} a side, warm, beside one busy process", "Command", "API")
    photos.embedded()
    with busy_process():
        for name, ways in _jobs(photos, MANY, work).items():
            print_row(name, *(f"{way():.2f} s" for way in ways))
        with no_cached_vectors():
            print_row("embed, cold", "", f"{100 / seconds(lambda: stylediff.embed(photos[:100])):.1f} images/s")


def generators(photos, work):
    model = work / "model"
    few = path_list(photos[:100], work / "few.txt")
    trained = stylediff.train(few, out=model, steps=100, resolution=64)
    print_row("train, 64 px", f"{16 * trained.steps / trained.minutes / 60:.0f} images/s")
    print_row("Job", "Command, cold", "Command, warm", "API, warm")
    for name, sources, options in (
        ("generate", [model], {"n": 500}),
        ("sweep", [few, model], {"n": 40, "features": "siglip"}),
    ):
        by_command, by_function = _both_ways(name, sources, work, **options)
        print_row(
            f"{name}, {options['n']} samples", *(f"{way():.2f} s" for way in (by_command, by_command, by_function))
        )
    with no_cached_vectors():
        print_row("demo", *(f"{command('demo', '--out', work / 'demo')[0]:.2f} s" for _ in range(2)), "")


def _jobs(photos, size, work):
    # Classes fall on different sides, so that there are findings to draw.
    ordered = [Path(photos[row]).absolute() for row in photos.classes[: 2 * size].argsort()]
    a, b = path_list(ordered[:size], work / "a.txt"), path_list(ordered[size:], work / "b.txt")
    losses = (f"{path},{row % 7 + 5 * (row < size / 3)}" for row, path in enumerate(ordered))
    (table := work / "losses.csv").write_text("\n".join(["file,loss", *losses]))
    stylediff.compare(a, b, out=(compared := mkdtemp(dir=work)))
    return {
        "compare": _both_ways("compare", [a, b], work),
        "compare --split-by": _both_ways("compare", [table], work, split_by="loss"),
        "select": _both_ways("select", [a, b], work, k=20),
        "monitor": _both_ways("monitor", [a, b], work),
        "report": _both_ways("report", [compared], None),
        "metrics": _both_ways("metrics", [a, b], work, features="siglip"),
        "embed": _both_ways("embed", [a], work, "vectors.npz"),
        "statistics": _both_ways("statistics", [a], work, "statistics.npz", features="siglip"),
    }


def _on_objects(photos, work):
    """With one box on each photo, in YOLO's format."""
    sides = work / "boxes-a", work / "boxes-b"
    for number, path in enumerate(photos[: 2 * FEW]):
        (side := sides[number % 2]).mkdir(exist_ok=True)
        shutil.copy(path, side / f"{number}.jpg")
        (side / f"{number}.txt").write_text(f"0 0.5 0.5 {0.5 + number % 2 * 0.3} 0.7")
    return {"compare --objects": _both_ways("compare", sides, work, objects=True)}


def _both_ways(name, sources, work, file="", **options):
    """Each call writes to a new folder in `work`, so that it finds no earlier result there."""

    def given():
        return options | ({"out": Path(mkdtemp(dir=work), file)} if work else {})

    def by_command():
        flags = {"-" * min(len(key), 2) + key.replace("_", "-"): value for key, value in given().items()}
        return command(name, *sources, *(part for flag in flags.items() for part in flag if part is not True))[0]

    return by_command, lambda: seconds(lambda: getattr(stylediff, name)(*sources, **given()))
