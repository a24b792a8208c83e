"""Renders a page as one file, which makes no request to any network."""

import base64
import hashlib
import re
from collections.abc import Iterable
from functools import cache
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from stylediff.data.accounting import set_aside_line
from stylediff.embedding.embedded import Skipped
from stylediff.report import sentences, slice_sentences
from stylediff.report.album import data_url
from stylediff.report.album import example_thumbnails as example_thumbnails
from stylediff.report.album import thumbnails as thumbnails
from stylediff.report.chart import chart

if TYPE_CHECKING:
    from jinja2 import Environment

# Each comes after those that it imports.
_SCRIPTS = "dom", "data", "pictures", "viewer", "download", "brush", "browser", "interval", "check", "map", "main"
_LISTED = 200


def render(template: str, **values: Any) -> str:
    code = script()
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    shared = {"say": sentences, "slices": slice_sentences, "chart": chart, "data_url": data_url, "listed": _LISTED}
    shared |= {"set_aside_line": set_aside_line, "by_reason": _by_reason, "script": code, "script_digest": digest}
    return _environment().get_template(template).render({"explorer": None, **shared, **values})


def in_frame(page: str) -> str:
    """For a notebook, whose own styles and data the page must not touch."""
    allowed = 'sandbox="allow-scripts allow-downloads"'
    return f'<iframe {allowed} srcdoc="{escape(page)}" style="width:100%;height:760px;border:0"></iframe>'


@cache
def script() -> str:
    """The modules as one, since a page cannot import from itself."""
    folder = files("stylediff.report") / "scripts"
    joined = "".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    return re.sub(r"^(import [^;]*;\n|export )", "", joined, flags=re.MULTILINE)


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader("stylediff.report")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)


def _by_reason(skipped: Iterable[Skipped]) -> list[tuple[str, list[Skipped]]]:
    """The commonest first. Reasons that differ only in their numbers or details are one."""
    kinds: dict[str, list[Skipped]] = {}
    for entry in skipped:
        kinds.setdefault(re.sub(r"\d[\d,.]*", "N", entry.reason.partition(":")[0]), []).append(entry)
    named = ((own[0].reason if len({each.reason for each in own}) == 1 else kind, own) for kind, own in kinds.items())
    return sorted(named, key=lambda pair: -len(pair[1]))
