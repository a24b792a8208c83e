"""Finds, checks and reads the weights of the 2015 Inception network."""

import hashlib
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path

from stylediff.base.arrays import Floats
from stylediff.base.errors import StyleDiffError
from stylediff.base.files import cache_folder, replacing
from stylediff.base.options import option
from stylediff.base.progress import with_progress
from stylediff.base.store import content_digest
from stylediff.base.torch_extra import require_extra

URL = "https://github.com/mseitzer/pytorch-fid/releases/download/fid_weights/pt_inception-2015-12-05-6726825d.pth"
SHA256 = "6726825d0af5f729cebd5821db510b11b1cfad8faad88a03f1befd49fb9129b2"
_MEGABYTES = 96


def published_weights() -> Path:
    path = cache_folder() / "models" / URL.rpartition("/")[2]
    if not path.exists() or not SHA256.startswith(content_digest(path)):
        _download(path)
    return path


def _download(path: Path) -> None:
    from urllib.request import urlopen

    digest = hashlib.sha256()
    with replacing(path) as partial, partial.open("wb") as file:
        try:
            with urlopen(URL, timeout=20) as response:
                pieces = iter(lambda: response.read(10**6), b"")
                for piece in with_progress(pieces, _MEGABYTES, "Downloading Inception", "MB"):
                    digest.update(piece)
                    file.write(piece)
        except (OSError, HTTPException) as error:
            raise _unavailable(str(getattr(error, "reason", error))) from error
        if digest.hexdigest() != SHA256:
            raise _unavailable("what arrived has the wrong hash")


def _unavailable(cause: str) -> StyleDiffError:
    return StyleDiffError(
        f"Cannot download Inception's weights ({cause}). Fetch {URL} and give it as {option('weights', 'FILE')}, "
        f"or use {option('features', 'siglip')}, dinov2:small or hf:MODEL, or .npy files of your own features."
    )


def read_weights(given: Path | None) -> Callable[[str], Floats]:
    """Of the given file, or the published one. No code in it is run."""
    try:
        require_extra("Inception", "torch")
    except StyleDiffError as error:
        advice = (
            f"Its weights are then downloaded, or given as {option('weights', 'FILE')}. Without torch, use "
            f"{option('features', 'siglip')}."
        )
        raise StyleDiffError(f"{error}. {advice}") from None
    path = given or published_weights()
    import torch
    from safetensors.torch import load_file

    refusal = f"{path} does not hold the weights of the FID Inception network"
    try:
        tensors = load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
        shape = list(tensors["fc.weight"].shape)
    except Exception as error:  # Each kind of wrong file fails in its own way.
        raise StyleDiffError(f"{refusal}, or is damaged. The published file is {URL}") from error
    if shape != [1008, 2048]:
        raise StyleDiffError(f"{refusal}: it has {shape[0]} classes, not 1008. The published file is {URL}")

    def tensor(name: str) -> Floats:
        if name not in tensors:
            raise StyleDiffError(f"{refusal}: it lacks {name}.")
        values: Floats = tensors[name].float().numpy()
        return values

    return tensor
