"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

DEFAULT_REPORT = Path("stylediff-report")
SOURCES = (
    "a folder, a quoted glob, a zip or tar, a URL, a list of paths, a CSV with a 'file' column, "
    "a file from embed, or an .npy matrix."
)

SpaceName = Annotated[
    str | None, Option(metavar="S", help="'words' (the default), 'stylegan:MODEL' or 'hf:ID_OR_FOLDER'.")
]
Detail = Annotated[
    str | None, Option(metavar="D", help="'fast' (160 px, the default) or 'full' (224 px, half as quick).")
]
Model = Annotated[Path | None, Option(metavar="DIR", help="A folder with the SigLIP model, instead of the Hub's copy.")]
Sample = Annotated[int | None, Option(metavar="N", help="Use at most N random images of each set.")]
TimeLimit = Annotated[
    float | None, Option(metavar="SECONDS", help="Stop embedding after this long, and use the random sample so far.")
]
Threads = Annotated[int | None, Option(metavar="N", help="Images to embed at once. Default: one per core.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Embed on this Dask cluster.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
NpzFile = Annotated[Path, Option("-o", "--out", metavar="FILE.npz", help="The file to write.")]
Seed = Annotated[int, Option(metavar="S", help="The random seed.")]
StyleModel = Annotated[
    Path, Argument(metavar="MODEL", help="A folder from train, a ReStyle or rosinality .pt, or an NVIDIA .pkl.")
]
