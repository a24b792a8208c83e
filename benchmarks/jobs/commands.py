"""Each command and its Python function, cold and warm."""

from common import print_row

import stylediff
from jobs.timing import command, forget_vectors, path_list, python, seconds


def start_up(photos, work):
    runs = {"import numpy": ["-c", "import numpy"], "import stylediff": ["-c", "import stylediff"]}
    runs["stylediff --help"] = ["-m", "stylediff", "--help"]
    times = {name: min(python(*arguments)[0] for _ in range(9)) for name, arguments in runs.items()}
    for name, took in times.items():
        print_row(name, f"{1000 * took:.0f} ms", f"{took / times['import numpy']:.2f} of NumPy's")


def every_command(photos, work):
    """Cold is with no cached vector; that time is nearly all embedding, so large sets are cold only once."""
    print_row("Job", "Command, cold", "API, cold", "Command, warm", "API, warm")
    for size in 50, 1000:
        # Classes fall on different sides, so that there are findings to draw.
        ordered = [photos[row] for row in photos.classes[: 2 * size].argsort()]
        a, b = path_list(ordered[:size], work / "a.txt"), path_list(ordered[size:], work / "b.txt")
        vectors, statistics = work / "vectors.npz", work / "statistics.npz"
        jobs = {
            "compare": ([a, b], {"out": work}),
            "select": ([a, b], {"k": 20, "out": work}),
            "metrics": ([a, b], {"features": "siglip", "out": work}),
            "embed": ([a], {"out": vectors}),
            "statistics": ([a], {"features": "siglip", "out": statistics}),
        }
        for name, (sources, options) in jobs.items():
            ways = _both_ways(name, sources, options)
            cold = [None, None]
            for way in range(2 if size == 50 else name == "compare"):
                forget_vectors(work)
                cold[way] = ways[way]()
            cells = [f"{took:.2f} s" if took else "" for took in (*cold, *(min(way(), way()) for way in ways))]
            print_row(f"{name}, {size:,} a side", *cells)

    model = work / "model"
    few = path_list(photos[:100], work / "few.txt")
    trained = stylediff.train(few, out=model, steps=100, resolution=64)
    print_row("train, 64 px", f"{16 * trained.steps / trained.minutes / 60:.0f} images/s")
    jobs = {
        "generate": ([model], {"n": 500, "out": work / "made"}),
        "sweep": ([few, model], {"n": 40, "features": "siglip", "out": work}),
    }
    for name, (sources, options) in jobs.items():
        by_command, by_function = _both_ways(name, sources, options)
        print_row(
            f"{name}, {options['n']} samples",
            f"{by_command():.2f} s",
            "",
            f"{by_command():.2f} s",
            f"{by_function():.2f} s",
        )
    cold, warm = (command("demo", "--out", work / "demo")[0] for _ in range(2))
    print_row("demo", f"{cold:.2f} s", "", f"{warm:.2f} s", "")


def _both_ways(name, sources, options):
    flags = [part for key, value in options.items() for part in ("-" * min(len(key), 2) + key, value)]
    return lambda: command(name, *sources, *flags)[0], lambda: seconds(
        lambda: getattr(stylediff, name)(*sources, **options)
    )
