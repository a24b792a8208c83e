"""The one description of an encoder: what the user asks for, and what stored vectors record."""

import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args

from stylediff.base.errors import StyleDiffError, refuse_first
from stylediff.base.files import PathLike

Family = Literal["siglip", "inception", "dinov2", "hf", "stylegan"]
Detail = Literal["fast", "full"]
# Plain int8 is the conversion that made earlier files. It now runs only to put fresh images beside those.
Precision = Literal["int8r", "int8", "float16", "float32"]
Layer = Literal[64, 192, 768, 2048]
Resize = Literal["pytorch-fid", "torch-fidelity", "clean-fid"]
Size = Literal["small", "base", "large", "giant"]

# These are named with their weights, as in hf:FOLDER.
NAMED_BY_WEIGHTS = frozenset({"hf", "stylegan"})

_CHOICES = {"family": Family, "detail": Detail, "precision": Precision, "layer": Layer, "resize": Resize, "size": Size}
_SPELLINGS = "words (or siglip), inception:LAYER:RESIZE, dinov2:SIZE, hf:ID_OR_FOLDER or stylegan:MODEL"


@dataclass(frozen=True)
class EncoderSpec:
    """In a request, None leaves a field open. A loaded encoder's spec has the digest and all of its family's settings.

    `weights` is a path or a Hub id, or None for the family's published weights. `digest` names their content.
    """

    family: Family | None = None
    weights: str | None = None
    digest: str | None = None
    detail: Detail | None = None
    pixels: int | None = None
    precision: Precision | None = None
    layer: Layer | None = None
    resize: Resize | None = None
    size: Size | None = None
    position_offset: float | None = None

    def __post_init__(self) -> None:
        for setting, choices in _CHOICES.items():
            if (value := getattr(self, setting)) not in (None, *get_args(choices)):
                listed = ", ".join(map(str, get_args(choices)))
                raise StyleDiffError(f"Unknown {setting} '{value}'. Choose from: {listed}.")

    @property
    def key(self) -> str:
        """Only vectors with equal keys can be compared."""
        settings: dict[Family | None, list[object]] = {
            "siglip": [f"{self.pixels}px", self.precision],
            "inception": [self.layer, self.resize],
            "dinov2": [f"offset{self.position_offset}"] if self.position_offset else [],
        }
        return "-".join(map(str, [self.family, self.digest, *settings.get(self.family, [])]))

    @property
    def name(self) -> str:
        """For people."""
        variant = self.weights if self.family in NAMED_BY_WEIGHTS else self.size
        return f"{self.family}:{variant}" if variant else str(self.family)

    @property
    def weights_path(self) -> Path | None:
        return Path(self.weights).expanduser() if self.weights else None

    def settings(self) -> dict[str, Any]:
        """The fields that are set, as files store them."""
        return {field: value for field, value in asdict(self).items() if value is not None}

    def filled_from(self, other: "EncoderSpec") -> "EncoderSpec":
        return replace(other, **self.settings())


def parse_spec(
    text: str | None = None,
    *,
    weights: PathLike | None = None,
    detail: str | None = None,
    layer: int | None = None,
    resize: str | None = None,
) -> EncoderSpec:
    """The request in a `space` or `features` and the options beside it. Weights that the text names take precedence."""
    given: dict[str, Any] = {"weights": str(weights) if weights else None, "detail": detail or None}
    family, _, rest = re.sub("^dinov2-", "dinov2:", text or "").partition(":")
    family = "siglip" if family == "words" else family
    known = (
        family in get_args(Family) and (family not in NAMED_BY_WEIGHTS or rest) and not (family == "siglip" and rest)
    )
    refuse_first((bool(text) and not known, f"Unknown space or features '{text}'. Choose {_SPELLINGS}."))
    if family == "inception":
        named_layer, _, named_resize = rest.partition(":")
        given["layer"] = int(named_layer) if named_layer.isdecimal() else named_layer or None
        resize = resize or named_resize
    elif rest:
        given["size" if family == "dinov2" else "weights"] = rest
    given |= {"family": family or None, "layer": layer or given.get("layer"), "resize": resize or None}
    return EncoderSpec(**given)
