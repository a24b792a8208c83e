"""The pages, in a real browser."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import stylediff

HOSTILE = "<img src=x onerror=alert(1)><b>&amp;\"'"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_page(browser):
    """Fails the test on a console error, a dialog or any request beyond the page itself."""
    problems = []

    def opened(path, **options):
        page = browser.new_page(**options)
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        page.on("request", lambda request: request.url != path.as_uri() and problems.append(request.url))
        page.goto(path.as_uri())
        return page

    yield opened
    assert problems == []


def loaded_images(page, selector="img"):
    widths = page.eval_on_selector_all(selector, "images => images.map(image => image.naturalWidth)")
    assert all(widths)
    return len(widths)


@pytest.mark.real_model
def test_the_planted_finding_leads_with_its_images(open_page, day, night, tmp_path):
    page = open_page(stylediff.compare(day, night).save(tmp_path))
    assert page.inner_text("h1").startswith("B has more “night”")
    assert page.inner_text("#finding-1 h2") == "night"
    assert loaded_images(page, "#finding-1 img") >= 28
    assert all(text.endswith("night.png") for text in page.locator("#finding-1 figcaption").all_inner_texts()[:6])


def test_users_text_stays_text(open_page, day, night, tmp_path):
    folder = tmp_path / HOSTILE
    folder.mkdir()
    for path in night.iterdir():
        shutil.copy(path, folder / (HOSTILE + path.name))
    (folder / f"{HOSTILE}\udcff.jpg").touch()
    results = stylediff.compare(day, folder, ask=HOSTILE), stylediff.select(day, folder, 9, finding=HOSTILE)
    for result in results:
        page = open_page(result.save(tmp_path))
        assert loaded_images(page) >= 9
        assert any(HOSTILE in text for text in page.locator("figcaption").all_inner_texts())
        assert HOSTILE in page.locator("h2").all_inner_texts()
        assert HOSTILE not in result._repr_html_()


def test_pages_fit_a_phone_and_follow_the_colour_scheme(open_page, day, night, tmp_path):
    scored = stylediff.metrics(night, day, features="siglip", explain=True)
    for result in stylediff.compare(day, night), stylediff.select(day, night, 20), scored:
        backgrounds = set()
        for scheme in "light", "dark":
            page = open_page(result.save(tmp_path), viewport={"width": 360, "height": 700}, color_scheme=scheme)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2


def test_a_report_of_bare_vectors_shows_rows(open_page, tmp_path):
    a, b = np.random.default_rng(0).normal(size=(2, 200, 5))
    b[:, 1] *= 3
    page = open_page(stylediff.compare(a, b).save(tmp_path))
    assert "varies more in “axis 1”" in page.inner_text("h1")
    assert page.locator("figcaption").first.inner_text() == str(b[:, 1].argmax())
