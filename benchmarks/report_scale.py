"""The size of a large comparison's page, and the time to write and to open it, beside the demo's page.

The vectors are mixtures of the folder's, with several classes planted. Each has a random file name, which is the worst
case for the page's size, and links to one of the folder's photos.
"""

import os
import shutil
import tempfile
import time
import uuid
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import arguments, load, print_row
from playwright.sync_api import sync_playwright

import stylediff
from stylediff.data.items import Item, Table


def many(images, count, folder, rng):
    classes = np.unique(images.columns["label"].cells, return_inverse=True)[1]
    chances = rng.lognormal(0, 1, classes.max() + 1)[classes]
    main = rng.choice(len(images), count, p=chances / chances.sum())
    vectors, centred = images.vectors[main], images.vectors - images.vectors.mean(axis=0)
    for _ in range(3):
        vectors += 0.4 * centred[rng.integers(len(images), size=count)]
    folder.mkdir()
    paths, originals = [f"{folder}/{uuid.UUID(bytes=rng.bytes(16)).hex}.jpg" for _ in main], images.paths
    for path, row in zip(paths, main.tolist(), strict=True):
        os.symlink(os.path.abspath(originals[row]), path)
    table = Table.of(str(folder), list(map(Item, paths)), {"label": images.columns["label"].take(main)})
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return replace(images, table=table, vectors=vectors, properties=None)


def timed(function, *given):
    start = time.perf_counter()
    return function(*given), time.perf_counter() - start


def opening(browser, path):
    """Seconds until the page has loaded and drawn, and until a finding's images are listed; the least of three."""
    times = []
    for _ in range(3):
        page = browser.new_page()
        page.goto(path.absolute().as_uri())
        drawn = page.evaluate("new Promise(done => requestAnimationFrame(() => done(performance.now() / 1000)))")
        listed = timed(lambda own: [own.click("text=Browse"), own.wait_for_selector("#browser figure")], page)[1]
        times.append((drawn, listed))
        page.close()
    return np.min(times, axis=0).tolist()


if __name__ == "__main__":
    options = arguments(__doc__, sizes=[200_000, 20_000], demo="stylediff-demo/report.html")
    [source], rng = options.folders, np.random.default_rng(0)
    images = stylediff.embed(source) if source.is_file() else load(source)
    with tempfile.TemporaryDirectory() as work, sync_playwright() as playwright:
        sets = [many(images, size, Path(work, str(side)), rng) for side, size in enumerate(options.sizes)]
        result, comparing = timed(stylediff.compare, *sets)
        writing = timed(result.to_html)[1]
        # With new tables, nothing that the page made is kept.
        a, b = (replace(side, table=replace(side.table)) for side in (result.a, result.b))
        large, saving = timed(replace(result, a=a, b=b, atlas=replace(result.atlas)).save, Path(work, "out"))
        print_row(f"{len(result.findings)} findings", f"compared in {comparing:.1f} s, without reading the vectors")
        for name, took in ("the page", writing), ("the page and all files beside it", saving):
            print_row(f"Writing {name}", f"{took:.2f} s", f"adds {took / comparing:.0%}")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print_row("Page", "MB", "Opens in", "Lists a finding in")
        for name, path in ("demo", Path(options.demo)), ("large", large):
            print_row(name, path.stat().st_size / 1e6, *opening(browser, path))
