"""Labelled sets, planted splits and tables, for the accuracy benchmarks."""

import argparse
import multiprocessing
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

import stylediff

NAMES = tomllib.loads(Path(__file__).with_name("names.toml").read_text())


def arguments(description, **options):
    """Folders with a labels.csv, and options with these defaults."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folders", nargs="+", type=Path)
    for name, default in options.items():
        many = isinstance(default, list)
        kind = type(default[0] if many else default)
        parser.add_argument(f"--{name.replace('_', '-')}", default=default, type=kind, nargs="+" if many else None)
    return parser.parse_args()


@cache
def load(folder, **options):
    return stylediff.embed(folder / "labels.csv", **options)


@dataclass(frozen=True, eq=False)
class Label:
    """`has` and `lacks` are rows. An image with an empty cell is in neither."""

    name: str
    has: np.ndarray
    lacks: np.ndarray
    is_class: bool


def labels(images):
    """Each 0/1 column, and each value of the other columns."""
    spelling = {name.lower(): name for name in NAMES}
    found = {}
    for column in images.columns:
        cells = images.columns[column].cells
        if set(cells) <= {"0", "1", ""}:
            name = spelling.get(column, column)
            found[name] = Label(name, np.flatnonzero(cells == "1"), np.flatnonzero(cells == "0"), False)
        elif column != "group":
            for value in sorted(set(cells.tolist()) - {""}):
                others = np.flatnonzero((cells != value) & (cells != ""))
                found[value] = Label(value, np.flatnonzero(cells == value), others, True)
    return found


def plant(label, share_a, share_b, size, rng):
    """Rows of two disjoint sets with these shares of the label, as large as the data allows up to `size`."""
    has, lacks = rng.permutation(label.has), rng.permutation(label.lacks)
    size = int(min(size, len(has) / (share_a + share_b), len(lacks) / (2 - share_a - share_b)))
    in_a = round(size * share_a)
    in_b = min(round(size * share_b), len(has) - in_a)
    rest_a, rest_b = np.split(lacks[: 2 * size - in_a - in_b], [size - in_a])
    return rng.permutation([*has[:in_a], *rest_a]), rng.permutation([*has[in_a : in_a + in_b], *rest_b])


def plant_several(planted, shares, size, rng):
    """One set's rows per row of `shares`. Classes exclude each other; attributes are drawn independently."""
    count = max(max(label.has.max(), label.lacks.max()) for label in planted) + 1
    codes = sum(np.isin(np.arange(count), label.has) << bit for bit, label in enumerate(planted))
    unused = {code: list(rng.permutation(np.flatnonzero(codes == code))) for code in range(2 ** len(planted))}
    bits = 2 ** np.arange(len(planted))
    sets = []
    for chances in shares:
        if planted[0].is_class:
            wanted = rng.choice([*bits, 0], size, p=[*chances, 1 - sum(chances)])
        else:
            wanted = (rng.random((size, len(planted))) < chances) @ bits
        sets.append(np.array([unused[code].pop() for code in wanted if unused[code]]))
    return sets


def names_it(finding, label):
    """Whether the finding names a label that B has more of."""
    return finding.name in NAMES[label.name].get("with" if finding.more_in == "b" else "without", ())


def share(label, rows):
    return np.isin(rows, label.has).mean()


def run_all(function, cases):
    """`function(*case)` for each case, one process a core. Forked, so that they share the loaded sets."""
    global _run_one

    def _run_one(index):
        return function(*cases[index])

    _run_one.__qualname__ = "_run_one"
    # Outlines change no finding, and would take most of the time.
    no_outlines = patch("stylediff.tasks.compare.compare.located", lambda finding, *_: finding)
    with no_outlines, threadpool_limits(1), multiprocessing.get_context("fork").Pool() as pool:
        return pool.map(_run_one, range(len(cases)), chunksize=1)


def print_row(*cells):
    print(
        "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )
