"""A set's mean and covariance, in the .npz layout of pytorch-fid and clean-fid. docs/formats.md describes it."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.base.errors import StyleDiffError, refuse_first
from stylediff.base.files import PathLike
from stylediff.embedding.embedded import Embedding, Skipped
from stylediff.embedding.npz import array_names, probe_in, read_about, read_arrays, spec_in, write_arrays
from stylediff.encoders.spec import EncoderSpec, Resize
from stylediff.stats.frechet import Gaussian, Moments

# clean-fid puts its mode in the file's name. Its legacy_pytorch, like pytorch-fid itself, has the default resize.
_RESIZE_OF_MODE: dict[str, Resize] = {"_legacy_tensorflow_": "torch-fidelity", "_clean_": "clean-fid"}


@dataclass(frozen=True, eq=False)
class Statistics:
    """Other tools' files have no `count` and no `encoder`."""

    name: str
    mean: Floats = field(repr=False)
    covariance: Floats = field(repr=False)
    count: int | None = None
    encoder: EncoderSpec | None = None
    skipped: tuple[Skipped, ...] = field(default=(), repr=False)
    probe: Floats | None = field(default=None, repr=False)
    sampled_from: int | None = None

    @classmethod
    def of(cls, moments: Moments, name: str, encoder: EncoderSpec | None, probe: Floats | None) -> "Statistics":
        require_two(moments.count, name)
        return cls(name, moments.mean, moments.covariance(), moments.count, encoder, probe=probe)

    @classmethod
    def of_embedding(cls, embedding: Embedding) -> "Statistics":
        whole = cls.of(Moments().add(embedding.vectors), embedding.name, embedding.encoder, embedding.probe)
        return replace(whole, skipped=embedding.skipped, sampled_from=embedding.sampled_from)

    def __len__(self) -> int:
        return self.count or 0

    def save(self, path: PathLike) -> None:
        """pytorch-fid and clean-fid read the file too."""
        about = {"count": self.count, "encoder": self.encoder and self.encoder.settings()}
        write_arrays(Path(path), {"mu": self.mean, "sigma": self.covariance, "probe": self.probe}, about, kind="mu")


def require_two(count: int, name: str) -> None:
    if count < 2:
        raise StyleDiffError(f"A covariance needs two images or more, and {name} has {count}.")


def width_of(scored: Embedding | Statistics) -> int:
    return len(scored.mean) if isinstance(scored, Statistics) else scored.vectors.shape[1]


def gaussian_of(scored: Embedding | Statistics) -> Gaussian:
    if isinstance(scored, Statistics):
        return Gaussian.of_covariance(scored.mean, scored.covariance)
    require_two(len(scored), scored.name)
    return Gaussian.of_features(scored.vectors)


def holds_statistics(path: Path) -> bool:
    return path.suffix.lower() == ".npz" and path.is_file() and {"mu", "sigma"} <= array_names(path)


def resize_in_name(name: str) -> Resize | None:
    """Of another tool's statistics file."""
    return next((resize for mode, resize in _RESIZE_OF_MODE.items() if mode in Path(name).name), None)


def read_statistics(path: Path) -> Statistics:
    arrays = read_arrays(path, ["mu", "sigma", "probe", "stylediff"])
    about, mean, covariance = read_about(arrays, path), arrays["mu"].ravel(), arrays["sigma"]
    if (
        covariance.shape != (len(mean), len(mean))
        or not len(mean)
        or {mean.dtype.kind, covariance.dtype.kind} - set("fiu")
    ):
        raise StyleDiffError(
            f"{path} needs numbers mu [d] and sigma [d, d], but has {mean.shape} and {covariance.shape}."
        )
    symmetric = np.abs(covariance - covariance.T).max() <= 1e-4 * np.abs(covariance).max()
    refuse_first(
        (not np.isfinite([mean.sum(), covariance.sum()]).all(), f"{path} has NaN or infinite values."),
        (not symmetric or covariance.diagonal().min() < -1e-6, f"The sigma in {path} is not a covariance matrix."),
    )
    encoder, probe = spec_in(about, path), probe_in(arrays, len(mean), path) if about else None
    return Statistics(
        str(path), mean.astype(np.float64), covariance.astype(np.float64), about.get("count"), encoder, probe=probe
    )
