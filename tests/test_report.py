"""The pages, used in a real browser."""

import csv
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import stylediff
from stylediff.base.arrays import random_order
from stylediff.data.items import Region
from stylediff.report import listing
from stylediff.stats.proportions import wilson_interval
from stylediff.tasks.compare.results import Examples, Share

HOSTILE = "<img src=x onerror=alert(1)><b>&amp;\"'#%20"
FORMULA = "=cmd|'</script><i>'!A1"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_page(browser):
    """Fails the test on a console error, a dialog or any request but for a file."""
    problems, pages = [], []

    def opened(path, **options):
        pages.append(page := browser.new_page(reduced_motion="reduce", **options))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        page.on(
            "request", lambda request: request.url.startswith(("file:///", "blob:")) or problems.append(request.url)
        )
        page.goto(path.as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert problems == []


@pytest.fixture(scope="module")
def field(day, night, tmp_path_factory):
    """A table of awkward names, with a copy of one of A's images, a blank one and two that cannot be read."""
    folder = tmp_path_factory.mktemp("field") / HOSTILE
    folder.mkdir()
    for path in [*night.iterdir(), min(day.iterdir())]:
        shutil.copy(path, folder / f"{HOSTILE}{path.parent.name}-{path.name}")
    Image.new("RGB", (128, 72)).save(folder / "black.png")
    (folder / "empty.png").touch()
    with (table := folder.parent / "field.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["file", "remark"], *([path, FORMULA] for path in [*folder.iterdir(), "gone.png"])])
    return table


@pytest.fixture(scope="module")
def result(day, field):
    """The tiny model's words mean nothing, so "night" has scores from the files' names, and misses a few."""
    result, rng = stylediff.compare(day, field, ask=FORMULA), np.random.default_rng(0)
    a, b = (np.char.endswith(side.paths, "night.png") + rng.normal(0, 0.25, len(side)) for side in (result.a, result.b))
    like = next(finding for finding in result.findings if finding.share_a and finding.shape == "shift")
    share_a, share_b = (Share(np.mean(side > 0.5), 0, 1) for side in (a, b))
    profile = replace(like.profile, a=a, b=b, above=0.5, by_presence=True)
    named = {"name": "night", "kind": "content", "named": True, "typical": None, "more_in": "b"}
    return replace(result, findings=(replace(like, share_a=share_a, share_b=share_b, profile=profile, **named), like))


@pytest.fixture(scope="module")
def saved(result, tmp_path_factory):
    return result.save(tmp_path_factory.mktemp("report"))


def loaded_images(page, selector="img"):
    page.wait_for_function("s => [...document.querySelectorAll(s)].every(image => image.naturalWidth)", arg=selector)
    return page.locator(selector).count()


def drag(page, selector, *path):
    """Through these fractions of the element."""
    page.locator(selector).scroll_into_view_if_needed()
    box = page.locator(selector).bounding_box()
    for step, (x, y) in enumerate(path):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        if not step:
            page.mouse.down()
    page.mouse.up()


def downloaded(page, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the list").click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.real_model
def test_the_planted_finding_leads_with_its_images(open_page, day, night, tmp_path):
    page = open_page(stylediff.compare(day, night).save(tmp_path))
    assert page.inner_text("h1").startswith("B has more “night”")
    assert page.inner_text("#finding-1 h2") == "night"
    assert loaded_images(page, "#finding-1 img") >= 28
    assert all(text.endswith("night.png") for text in page.locator("#finding-1 figcaption").all_inner_texts()[:6])


def test_without_scripts_the_page_has_the_answer_a_sample_the_copies_and_the_faults(open_page, saved):
    page = open_page(saved, java_script_enabled=False)
    for selector in "h1", "td a >> nth=1", "#sample .a img >> nth=5", "#sample .b img >> nth=5":
        expect(page.locator(selector)).to_be_in_viewport()
    assert page.locator("#finding-1 img:visible").count() == 12 and not page.locator("button:visible").count()
    page.click("#finding-1 summary")
    assert page.locator("#finding-1 .across span:visible").all_inner_texts()[1:4] == ["0", "0.5", "1"]
    assert page.locator("#in-both img").count() == 2 and page.locator("#map a").first.inner_text() == "night"
    assert sorted(page.locator(".notice h3").all_text_contents()) == ["empty file 1", "no such file or directory 1"]
    assert "black.png" in page.text_content(".notice:has-text('Blank images in B')")


def test_the_part_of_the_sample_that_a_phone_shows_is_random_too(open_page, saved, result):
    shown = open_page(saved, viewport={"width": 360, "height": 700}).locator("#sample .a figure:visible")
    rows = [result.a.paths.index(figure.get_attribute("data-path")) for figure in shown.all()]
    assert rows == random_order(len(result.a))[:8].tolist()


def test_a_picture_is_enlarged_by_keyboard_with_its_path_and_cells(open_page, saved, result):
    page, [first, second, *_] = open_page(saved), result.findings[0].examples.high
    page.locator("#finding-1 figure").first.press("Enter")
    expect(page.locator("#viewer h2")).to_have_text(first.path)
    expect(page.locator("#viewer .origin")).to_contain_text("The file on this machine, 128")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#viewer h2")).to_have_text(second.path)
    page.keyboard.press("Escape")
    expect(page.locator("#finding-1 figure").first).to_be_focused()
    page.locator("#sample .b figure").first.click()
    expect(page.locator("#viewer dd").last).to_have_text(FORMULA)
    assert HOSTILE in page.inner_text("#viewer h2") and FORMULA in page.locator("main h2").all_inner_texts()


def test_a_region_is_outlined_and_enlarged(open_page, result, tmp_path):
    finding, rows = result.findings[0], np.arange(20)
    example = replace(finding.examples.high[0], box=Region(64, 18, 32, 18), outlined=True)
    windows = np.tile([0.5, 0.25, 0.75, 0.5], (20, 1))
    profile = replace(finding.profile, a=rows / 20, b=rows / 10, rows=(rows, rows), regions=(windows, windows))
    local = replace(finding, examples=Examples((example,)), profile=profile, examined=(20, 20))
    page = open_page(replace(result, findings=(local,), asked=()).save(tmp_path))
    assert loaded_images(page, "#finding-1 .close-up") == 1
    for clicks in ["#finding-1 figure"], ["text=Browse 23 images", "#browser figure >> nth=0"]:
        for selector in clicks:
            page.click(selector)
        expect(page.locator("#viewer canvas")).to_be_visible()
        frame, outline = (page.locator(f"#viewer .{part}").bounding_box() for part in ("frame", "outline"))
        placed = [(outline["x"] - frame["x"]) / frame["width"], outline["height"] / frame["height"]]
        assert placed == pytest.approx([0.5, 0.25], abs=0.01) and "Region" in page.inner_text("#viewer dl")
        page.keyboard.press("Escape")


def test_a_finding_is_browsed_brushed_combined_and_downloaded(open_page, saved, result, tmp_path):
    page, table = open_page(saved), {name: np.array(cells) for name, cells in result.to_table().items()}
    members, in_b, count = table["night"] == 1, table["set"] == "b", page.locator("#browser .count")
    page.click(f"text=Browse {members.sum()} images")
    expect(count).to_contain_text(f"{(members & in_b).sum()} of 122 in B ({result.findings[0].share_b.value:.0%})")
    assert loaded_images(page, "#browser figure:nth-child(-n + 12) img") == 12
    page.click("text=Show more")
    assert page.locator("#browser figcaption").all_text_contents()[:9] == result.images_of("night")[:9]
    assert page.locator("#browser figure").count() == members.sum()

    page.locator("[name=side]").select_option("B")
    page.get_by_label("Combine").select_option("and not")
    page.locator("[name=second]").select_option(other := result.findings[1].name)
    assert {row["file"] for row in downloaded(page, tmp_path)} == set(
        table["file"][members & in_b & (table[other] == 0)]
    )
    page.keyboard.press("Escape")

    page.click("#finding-1 summary")
    drag(page, "#finding-1 .area", (0.4, 0.5), (0.7, 0.5))
    expect(count).to_be_visible()
    drag(page, "#browser .area", (0.8, 0.5), (0.5, 0.5))
    low, high = (float(page.input_value(f"[name={end}]")) for end in ("from", "to"))
    scores, rows = table["night score"], downloaded(page, tmp_path)
    assert low == pytest.approx((scores.min() + scores.max()) / 2, abs=0.01)
    assert {row["file"] for row in rows} == set(table["file"][(scores >= low) & (scores <= high)])
    assert f"'{FORMULA}" in rows[0] and {row["remark"] for row in rows if row["set"] == "b"} == {f"'{FORMULA}"}


def test_the_copied_commands_pick_from_the_chosen_images(open_page, saved, result, run, tmp_path):
    page = open_page(saved, permissions=["clipboard-read"])
    page.click("#finding-2 >> text=Browse")
    page.locator("[name=side]").select_option("B")

    def picks():
        page.get_by_role("button", name="Copy").click()
        return run(*shlex.split(page.evaluate("navigator.clipboard.readText()"))[1:]).stdout.splitlines()

    page.locator("[name=column]").select_option("night")
    assert "--finding night -k" in page.input_value("[name=command]")
    page.get_by_label("Score from").fill("1.2")
    page.get_by_label("Score from").press("Enter")
    listed = [row["file"] for row in downloaded(page, tmp_path)]
    assert sorted(picks()) == sorted(listed) and 1 < len(listed) < 30


def test_the_map_shows_thumbnails_and_its_lasso_lists_images(open_page, saved, result):
    page, places = open_page(saved), result.atlas.places
    places = 0.04 + 0.92 * (places - places.min(axis=0)) / np.ptp(places, axis=0)
    box, top = page.locator(".map").bounding_box(), places[:, 1].argmin()
    page.hover(".map", position={"x": places[top, 0] * box["width"], "y": places[top, 1] * box["height"]})
    expect(page.locator(".preview figcaption")).to_have_text([*result.a.paths, *result.b.paths][top])
    assert loaded_images(page, ".preview img") == 1
    ordered = np.sort(places[:, 0])[40:200]
    edge = ordered[np.diff(ordered).argmax() :][:2].mean()
    drag(page, ".map", (0.01, 0.01), (edge, 0.01), (edge, 0.99), (0.01, 0.99))
    expect(page.locator("#browser .count")).to_contain_text(f"{(places[:, 0] < edge).sum()} images")


def test_marks_give_a_corrected_share(open_page, saved, result):
    page = open_page(saved)
    page.click("#finding-1 >> text=Check the share")
    expect(page.locator("#check output")).to_have_text("0 of 40 marked.")
    said = np.char.startswith(page.locator("#check legend").all_inner_texts(), "Shows")
    true = np.char.endswith(page.locator("#check figcaption").all_text_contents(), "night.png")
    true[np.flatnonzero(said)[:5]] = False
    for number, right in enumerate(said == true):
        page.locator(f"#check [value={'Right' if right else 'Wrong'}]").nth(number).press("Space")

    counted, reaches = (result.findings[0].profile.b > 0.5).sum(), []
    value = (counted * true[said].mean() + (122 - counted) * true[~said].mean()) / 122
    for size, marks in (counted, true[said]), (122 - counted, true[~said]):
        ends = wilson_interval(marks.mean(), len(marks) * (size - 1) / (size - len(marks)))
        reaches.append(size / 122 * (np.array(ends) - marks.mean()))
    below, above = np.hypot(*reaches)
    told = f"{value:.0%} of B (95% interval: {value - below:.0%} to {value + above:.0%})"
    assert told in page.inner_text("#check output") and told in page.inner_text("#finding-1 .checked")


def test_the_page_works_in_a_notebooks_frame(open_page, result, tmp_path):
    cell = result._repr_html_()
    assert HOSTILE not in cell
    (tmp_path / "notebook.html").write_text(f'<!doctype html><meta charset="utf-8">{cell}', "utf-8")
    frame = open_page(tmp_path / "notebook.html").frame_locator("iframe")
    frame.locator("td a").nth(1).click()
    frame.locator("#finding-2 >> text=Browse").click()
    expect(frame.locator("#browser img").first).to_be_visible()
    assert not frame.locator(".link").count()


def test_every_kind_of_page_fits_a_phone_follows_the_colour_scheme_and_enlarges(
    open_page, result, day, field, tmp_path
):
    parts = stylediff.compare(field, split_by=[f"{HOSTILE}{row % 3}" for row in range(124)], fail_on_overlap=True)
    picked, scored = stylediff.select(day, field, 20), stylediff.metrics(field, day, features="siglip", explain=True)
    for each in result, parts, scored, stylediff.monitor(day, field), picked:
        page, backgrounds = open_page(each.save(tmp_path), viewport={"width": 360, "height": 700}), set()
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 360 and len(backgrounds) == 2
        page.locator("figure").first.click()
        expect(page.locator("#viewer .frame img")).to_be_visible()
        assert page.locator("#viewer").evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")
    page.keyboard.press("Escape")
    page.click("text=Browse 20 images")
    assert [Path(row["file"]) for row in downloaded(page, tmp_path)] == list(map(Path, picked.paths))


def test_a_small_set_that_cannot_be_linked_has_all_its_pictures(open_page, day, night, tmp_path):
    archive = shutil.make_archive(tmp_path / "night", "zip", night)
    page = open_page(stylediff.compare(day, archive).save(tmp_path))
    page.click("text=See more")
    page.locator("[name=side]").select_option("B")
    page.click("text=Show more")
    assert page.locator("#browser img[src^='data:']").count() == len(list(night.iterdir()))


def test_bare_vectors_show_rows_and_a_page_past_its_limit_lists_a_part(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "MOST_BYTES", 15_000)
    a, b = np.random.default_rng(0).normal(size=(2, 2000, 2))
    b[:, 1] *= 3
    page = open_page(stylediff.compare(a, b).save(tmp_path))
    assert "varies more in “axis 1”" in page.inner_text("h1") and "To stay small" in page.inner_text("footer")
    assert page.locator("figcaption").first.inner_text() == str(b[:, 1].argmax())
    page.click("#finding-1 >> text=Browse")
    expect(page.locator("#browser .caveat")).to_contain_text("a random part")
    for row in downloaded(page, tmp_path):
        assert float(row["axis 1 score"]) == pytest.approx({"a": a, "b": b}[row["set"]][int(row["file"]), 1], abs=1e-3)
