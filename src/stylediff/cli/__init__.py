"""The command: parses arguments, calls the API, prints. Imports are late so that --help is quick."""

import sys
import warnings

import typer

from stylediff.base.errors import StyleDiffError
from stylediff.base.progress import printable
from stylediff.cli import cache, comparing, scoring, stylegan

app = typer.Typer(
    help="diff for image datasets: says in words which attributes differ, and picks the images that close the gap.",
    epilog="Exit status: 0 done, 1 the gate failed, 2 bad input or set-up.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for command in (
    comparing.demo,
    comparing.compare,
    comparing.select,
    scoring.metrics,
    comparing.embed,
    scoring.statistics,
    stylegan.train,
    stylegan.generate,
    scoring.sweep,
    stylegan.convert,
):
    app.command()(command)
cache_app = typer.Typer(help="Show or empty the cache. STYLEDIFF_CACHE moves it.", no_args_is_help=True)
cache_app.command()(cache.info)
cache_app.command()(cache.clear)
app.add_typer(cache_app, name="cache")


def main() -> None:
    # A file's name need not be valid in the terminal's encoding; printed as it is, it still opens.
    sys.stdout.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {printable(str(message))}\n"
    try:
        app(prog_name="stylediff")
    except (StyleDiffError, OSError) as error:
        cause = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else error
        print(f"stylediff: {printable(str(cause))}", file=sys.stderr)
        sys.exit(2)
