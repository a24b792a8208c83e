"""The commands, each with the public function that declares its options."""

import typer

import stylediff
from stylediff.cli import cache, comparing, monitoring, reporting, scoring, stylegan
from stylediff.cli.commands import Command
from stylediff.cli.help import SectionedCommand

COMMANDS = [
    Command(comparing.demo),
    Command(comparing.compare, stylediff.compare),
    Command(comparing.select, stylediff.select),
    Command(monitoring.monitor, stylediff.monitor),
    Command(scoring.metrics, stylediff.metrics),
    Command(reporting.report, stylediff.report),
    Command(comparing.embed, stylediff.embed),
    Command(scoring.statistics, stylediff.statistics),
    Command(stylegan.train, stylediff.train),
    Command(stylegan.generate, stylediff.generate),
    Command(scoring.sweep, stylediff.sweep),
    Command(stylegan.convert, stylediff.convert),
]
FLAGS = {keyword: flag for command in COMMANDS for keyword, flag in command.flags().items()}

app = typer.Typer(
    help="diff for image datasets: says in words which attributes differ, and picks the images that close the gap.",
    epilog="Exit status: 0 done, 1 the gate failed or the last batch alarmed, 2 bad input or a crash, "
    "3 too few images for the gate to tell.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for command in COMMANDS:
    app.command(cls=SectionedCommand)(command.callback())
cache_app = typer.Typer(help="Show or empty the cache. STYLEDIFF_CACHE moves it.", no_args_is_help=True)
cache_app.command()(cache.info)
cache_app.command()(cache.clear)
app.add_typer(cache_app, name="cache")
