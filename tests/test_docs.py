"""The examples in the docs run as written, and their links and options exist."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from stylediff.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_examples(page, folder):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    said = ""
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.DOTALL):
        if not code.startswith("make "):
            command = ["bash", "-e", "-c", code] if language == "sh" else [sys.executable, "-c", code]
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
            # A gate may fail; nothing else may.
            assert done.returncode == 0 or done.stderr.splitlines()[-1].startswith("Gate failed"), (code, done.stderr)
            assert "Traceback" not in done.stderr, (code, done.stderr)
            said += done.stdout
    return said


@pytest.mark.real_model
def test_the_demo_and_the_walkthroughs(tmp_path):
    said = run_examples(ROOT / "docs/walkthroughs.md", tmp_path)
    assert all(part in said for part in ("B has more “night”", "drops night", "drops bus", "exit status 1"))
    assert len(list((tmp_path / "to-label").iterdir())) == 40
    assert len((tmp_path / "night.txt").read_text().splitlines()) == 20

    # They begin with the demo, which must name what it planted.
    found = json.loads((tmp_path / "demo/report.json").read_text())["findings"]
    content = {finding["name"]: finding for finding in found if finding["kind"] == "content"}
    assert set(content) == {"night", "bus"}
    assert content["night"]["share_b"]["value"] == pytest.approx(0.45, abs=0.08)
    assert content["bus"]["share_a"]["value"] == pytest.approx(0.03, abs=0.03)


@pytest.mark.real_model
@pytest.mark.parametrize("page", ["README.md", "docs/usage.md"])
def test_the_reference_examples(page, day, night, tmp_path):
    for name, target in {
        "development": day,
        "field": night,
        "incoming": night,
        "real": night,
        "generated": day,
    }.items():
        (tmp_path / name).symlink_to(target)
    for name, folder in {"train": "development", "test": "field"}.items():
        rows = (f"{folder}/{file},{name} {index // 2}" for index, file in enumerate(os.listdir(tmp_path / folder)))
        (tmp_path / f"{name}.csv").write_text("\n".join(["file,patient", *rows]))
    subprocess.run([sys.executable, "-m", "stylediff", "embed", day, "-o", tmp_path / "reference.npz"], check=True)
    assert "B has more “night”" in run_examples(ROOT / page, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_options_exist(page):
    text, commands = page.read_text(), get_command(app).commands
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        file = page.parent / target if target else page
        assert file.exists(), target
        headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
    for name, arguments in re.findall(r"^stylediff (\w+)([^#\n|]*)", "\n".join(text.split("```")[1::2]), re.MULTILINE):
        known = {option for parameter in commands[name].params for option in parameter.opts}
        assert set(re.findall(r" (--?[a-z][\w-]*)", arguments)) <= known
