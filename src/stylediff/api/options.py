"""What the command says of each parameter of a public function, and the parameters that several share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from stylediff.base.defaults import DEFAULT_FPS
from stylediff.base.files import PathLike

if TYPE_CHECKING:
    from stylediff.grouping.groups import GroupBy


@dataclass(frozen=True)
class Argument:
    """A parameter that the command takes by position."""

    metavar: str
    help: str


@dataclass(frozen=True)
class Option:
    """A parameter that the command takes by a flag, which is named after it: `-k`, `--top`, `--no-normalize`.

    `required` holds for the command alone. `parse` reads a value from its text, and raises ValueError if it cannot.
    """

    metavar: str | None
    help: str
    short: str | None = None
    required: bool = False
    repeatable: bool = False
    parse: Callable[[str], object] | None = None


def switch(help: str) -> Option:
    """For a bool. If its default is True, `help` describes the flag that turns it off."""
    return Option(None, help)


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


SOURCES = (
    "a folder, a quoted glob, a zip or tar, a clip, a URL, a list of paths, a CSV, JSON Lines or Parquet table, "
    "a file from embed, or an .npy matrix or stack."
)

SpaceName = Annotated[str | None, Option("S", "'words' (the default), 'stylegan:MODEL' or 'hf:ID_OR_FOLDER'.")]
DetailName = Annotated[
    str | None,
    Option(
        "D", "'full' embeds at 224 px, not 160, and is half as quick. 'fast' leaves out the search for small things."
    ),
]
SiglipWeights = Annotated[PathLike | None, Option("DIR", "A folder with a SigLIP model, or SigLIP 2's Hub id.")]
Pca = Annotated[bool, switch("Use the principal components as axes.")]
Normalize = Annotated[bool, switch("Do not divide an axis's distance by its variance.")]
Grouping = Annotated[
    "GroupBy",
    Option("G", "Count related images once: 'folder' or a CSV column. 'none' groups nothing."),
]

SampleSize = Annotated[int | None, Option("N", "Use at most N random images of each set.")]
FrameRate = Annotated[
    float | None, Option("N", f"Frames to take from each second of a clip. Default: {DEFAULT_FPS:g}.")
]
TimeLimit = Annotated[
    float | None, Option("SECONDS", "Stop embedding after this long, and use the random sample so far.")
]
Threads = Annotated[int | None, Option("N", "Images to embed at once. Default: one per core.")]
Scheduler = Annotated[str | None, Option("ADDRESS", "Embed on this Dask cluster.")]

FeatureName = Annotated[
    str | None, Option("F", "inception (the default), dinov2:small|base|large, siglip (needs no torch) or hf:MODEL.")
]
Weights = Annotated[
    PathLike | None, Option("FILE", "Inception's .pth, or a DINOv2 or SigLIP folder, instead of a download.")
]
LayerWidth = Annotated[int | None, Option("L", "Inception's layer: 64, 192, 768 or 2048 (the default).")]
ResizeName = Annotated[
    str | None, Option("R", "Resize for Inception as pytorch-fid (the default), torch-fidelity or clean-fid.")
]
Neighbours = Annotated[int, Option("K", "The neighbour that sets each ball's radius.")]

NpzFile = Annotated[PathLike | None, Option("FILE.npz", "The file to write.", short="-o", required=True)]
Seed = Annotated[int, Option("S", "The random seed.")]
ModelFile = Annotated[
    PathLike, Argument("MODEL", "A folder from train, a ReStyle or rosinality .pt, or an NVIDIA .pkl.")
]
