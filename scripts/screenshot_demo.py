"""Rewrites the README's picture. Run it after `make demo`."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 800})
        page.goto(Path("stylediff-demo/report.html").absolute().as_uri())
        first = page.locator("#finding-1").bounding_box()
        clip = {"x": 0, "y": 0, "width": 1200, "height": first["y"] + first["height"] + 14}
        page.screenshot(path="docs/demo.jpg", clip=clip, full_page=True, quality=88)
