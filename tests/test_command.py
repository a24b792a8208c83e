"""How the command is built from the public signatures, and how it ends."""

import json
import os
import re
import shutil
import subprocess
import sys
from inspect import signature
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import stylediff
from stylediff.cli.app import COMMANDS, FLAGS, app
from stylediff.cli.help import MAIN

PACKAGE = Path(stylediff.__file__).parent


@pytest.fixture
def sets(tmp_path):
    a, b = np.random.default_rng(0).normal(size=(2, 200, 4))
    paths = [tmp_path / "données-東京.npy", tmp_path / "b.npy"]
    np.save(paths[0], a)
    np.save(paths[1], b + np.array([3, 0, 0, 0]))
    return paths


def start(*arguments, before="", **options):
    command = [sys.executable, "-c", f"import stylediff\n{before}\nimport stylediff.__main__", *map(str, arguments)]
    return subprocess.run(command, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options)


@pytest.mark.parametrize("command", COMMANDS[1:], ids=lambda command: command.handler.__name__)
def test_every_parameter_is_on_the_command_line(command):
    assert signature(command.function).parameters.keys() <= signature(command.callback()).parameters.keys()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("compare x y", {"a": "x", "normalize": True, "ask": (), "top": 8, "pca": False, "model": None}),
        ("compare x y --no-normalize --ask p --ask q --pca", {"normalize": False, "ask": ["p", "q"], "pca": True}),
        ("select x y -k 3 --copy-to d --time-limit 1.5", {"k": 3, "copy_to": Path("d"), "time_limit": 1.5}),
        ("metrics x y", {"explain": None, "out": Path("stylediff-report")}),
        ("metrics x y --no-explain --only fid", {"explain": False, "out": None}),
        ("sweep x m", {"psi": [0.2, 0.4, 0.6, 0.8, 1], "model": Path("m")}),
        ("sweep x m --psi 1,0.5 -n 9", {"psi": [1, 0.5], "n": 9}),
        ("embed x -o v.npz", {"out": Path("v.npz")}),
    ],
)
def test_flags_become_keywords(monkeypatch, arguments, expected):
    given = {}
    monkeypatch.setattr(stylediff, arguments.split()[0], lambda *_, **keywords: given.update(keywords) or sys.exit())
    CliRunner().invoke(app, arguments.split())
    assert {name: given[name] for name in expected} == expected


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.handler.__name__)
def test_help_leads_with_a_few_options_and_lists_every_one(command):
    name, flags = command.handler.__name__, command.flags()
    sections = re.split(r"\n\n(?=\w[\w ]*:\n)", CliRunner().invoke(app, [name, "--help"]).output)
    first, *others = filter(None, (re.findall(r"^  (?:-\w, )?(-[\w-]+)", each, re.MULTILINE) for each in sections))
    assert len(first) <= 6
    assert name not in MAIN or first == [flags[keyword] for keyword in MAIN[name]]
    assert sorted(first + [flag for each in others for flag in each]) == sorted([*flags.values(), "--help"])


def test_help_loads_no_numpy():
    assert start("compare", "--help", before="import sys; sys.modules['numpy'] = None").returncode == 0


def test_a_message_names_the_keyword_in_python_and_the_flag_in_the_command(sets):
    with pytest.raises(stylediff.StyleDiffError, match=r"^finding works only with method='auto'"):
        stylediff.select(*sets, 1, finding="x", method="lof")
    done = start("select", *sets, "-k", 1, "--finding", "x", "--method", "lof")
    assert b"--finding works only with --method auto" in done.stderr


def test_only_the_command_spells_flags():
    # A page offers shell commands, also when Python wrote it.
    offered = PACKAGE / "report/commands.py"
    assert set(re.findall(r"--[a-z-]+", offered.read_text(encoding="utf-8"))) <= set(FLAGS.values())
    for path in set(PACKAGE.rglob("*.py")) - {*PACKAGE.glob("cli/*"), *PACKAGE.glob("*/options.py"), offered}:
        code = path.read_text(encoding="utf-8")
        assert not set(re.findall(r"--[a-z-]+", code)) & set(FLAGS.values()), path
        assert set(re.findall(r"\boption\(.(\w+)", code)) <= FLAGS.keys(), path


@pytest.mark.parametrize(
    ("failure", "status"),
    [
        ("KeyError", 2),
        ("EOFError", 2),
        ("BrokenPipeError(32, '')", 2),
        ("SystemExit(1)", 2),
        ("KeyboardInterrupt", 130),
    ],
)
def test_a_crash_is_not_a_failed_gate(sets, failure, status):
    crash = f"import stylediff.embedding.load as load\ndef crash(*_): raise {failure}\nload.open_source = crash"
    done = start("compare", *sets, before=crash)
    assert (done.returncode, b"Traceback" in done.stderr) == (status, status == 2)


def test_a_broken_installation_is_not_a_failed_gate():
    assert start("--help", before="import sys; sys.modules['typer'] = None").returncode == 2


@pytest.mark.parametrize(
    ("options", "status"),
    [("--json", 2), ("", 2), ("--help", 2), ("--json --fail-above 0.1", 1), ("--fail-above 0.1", 1)],
)
def test_a_closed_pipe_gives_2_and_hides_no_failed_gate(sets, tmp_path, options, status):
    reading, writing = os.pipe()
    os.close(reading)
    done = start("compare", *sets, *options.split(), stdout=writing, cwd=tmp_path)
    os.close(writing)
    assert done.returncode == status
    assert b"Traceback" not in done.stderr and b"Exception" not in done.stderr


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_console_that_is_not_utf_8(sets, few, tmp_path, encoding):
    console = {"env": os.environ | {"PYTHONIOENCODING": encoding}, "cwd": tmp_path}
    done = start("compare", *sets, "--fail-above", 0.1, **console)
    assert done.returncode == 1
    assert re.search('["“]axis 0["”]', done.stdout.decode(encoding)) and b"Traceback" not in done.stderr
    assert rb"\u6771\u4eac.npy" in done.stdout
    missing = start("compare", "東京", "b.npy", **console)
    assert (missing.returncode, rb"\u6771\u4eac does not exist" in missing.stderr) == (2, True)
    assert json.loads(start("compare", *sets, "--json", **console).stdout)["a"]["source"] == str(sets[0])

    (tmp_path / "東京").mkdir()
    picked = shutil.copy(min(few.iterdir()), tmp_path / "東京")
    assert os.fsdecode(start("select", few, tmp_path / "東京", "-k", 1, **console).stdout).strip() == picked
