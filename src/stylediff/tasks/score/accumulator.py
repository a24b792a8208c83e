"""Statistics gathered batch by batch, as inside a training loop."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from PIL import Image

from stylediff.base.arrays import Floats, as_array, as_matrix, blocks, require_finite
from stylediff.base.errors import StyleDiffError
from stylediff.base.files import PathLike
from stylediff.base.threads import threaded_map
from stylediff.data.decode import decode
from stylediff.data.media import CHANNELS, UnreadableImage, image_in
from stylediff.encoders.probe import probe_of, require_agreeing_probes
from stylediff.encoders.protocol import Encoder, encode
from stylediff.encoders.spec import EncoderSpec
from stylediff.stats.frechet import Moments
from stylediff.tasks.score.features import feature_encoder, feature_request
from stylediff.tasks.score.statistics import Statistics

# Adding a few rows to the scatter costs nearly as much as adding this many.
_ROWS_PER_UPDATE = 1024


class Accumulator:
    """The mean and covariance of all that it is given, in constant memory. `metrics` takes it as a set.

    It can be pickled, so that workers can send theirs to be merged.
    """

    def __init__(
        self,
        features: str | None = None,
        *,
        weights: PathLike | None = None,
        layer: int | None = None,
        resize: str | None = None,
        value_range: tuple[float, float] = (0, 1),
    ) -> None:
        """The options are those of `metrics`. `value_range` is black and white in batches of floats."""
        self._request, self._range = feature_request(features, weights, layer, resize), value_range
        self._encoder: Encoder | None = None
        self.reset()

    def reset(self) -> None:
        """Forget the batches, and keep the network loaded."""
        self._moments, self._waiting = Moments(), list[Floats]()
        self._spec: EncoderSpec | None = None
        self._probe: Floats | None = None

    def __len__(self) -> int:
        return self._moments.count + sum(map(len, self._waiting))

    def update(self, batch: Any) -> Self:
        """Features [n, d], or images: [n, 3, h, w] or [n, h, w, 3] as an array or tensor, PIL images, or just one."""
        batch = [batch] if isinstance(batch, Image.Image) else batch
        if not len(batch):
            return self
        values = batch if isinstance(batch[0], Image.Image) else as_array(batch)
        if isinstance(values, np.ndarray) and values.shape[2:] == (1, 1):
            values = values[:, :, 0, 0]
        elif isinstance(values, np.ndarray) and values.ndim == 3 and CHANNELS & {len(values), values.shape[2]}:
            values = values[None]
        if isinstance(values, np.ndarray) and values.ndim < 3:
            features, spec = as_matrix(values, "The batch").copy(), None
        else:
            encoder = self._encoder = self._encoder or feature_encoder(self._request)
            images = self._images(values)
            parts = threaded_map(lambda part: encode(encoder, images[part]), blocks(len(images), encoder.batch_size))
            features, spec = np.vstack(list(parts)), encoder.spec
        require_finite(features, "The batch")
        self._require_like(spec, probe_of(self._encoder) if spec else None, features.shape[1])
        self._waiting.append(features)
        if len(self) - self._moments.count >= _ROWS_PER_UPDATE:
            self._flushed()
        return self

    def merge(self, *others: "Accumulator") -> Self:
        for other in filter(len, others):
            self._require_like(other._spec, other._probe, len(other._flushed().mean))
            self._moments.merge(other._moments)
        return self

    def statistics(self) -> Statistics:
        return Statistics.of(self._flushed(), "the accumulator", self._spec, self._probe)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_encoder": None}

    def _flushed(self) -> Moments:
        if self._waiting:
            self._moments.add(np.vstack(self._waiting))
            self._waiting = []
        return self._moments

    def _require_like(self, spec: EncoderSpec | None, probe: Floats | None, width: int) -> None:
        known = self._waiting[0].shape[1] if self._waiting else len(self._moments.mean)
        held, given = ((each.key if each else "your own", size) for each, size in [(self._spec, known), (spec, width)])
        if len(self) and held != given:
            raise StyleDiffError(
                "The accumulator holds {} features of width {}, not {} of width {}.".format(*held, *given)
            )
        require_agreeing_probes(("The accumulator", self._probe), ("what is added to it", probe))
        self._spec, self._probe = spec, probe if self._probe is None else self._probe

    def _images(self, values: Any) -> Sequence[Image.Image]:
        """Rounded to bytes, so that the result is that of the same images saved as PNG."""
        if isinstance(values, np.ndarray) and values.dtype.kind == "f":
            black, white = self._range
            values = (values.astype(np.float32) - black) / (white - black)
            # Generators overshoot a little; a wrong range puts much of the image far outside.
            if not np.mean(np.abs(values - 0.5) < 0.75) > 0.95:
                raise StyleDiffError(
                    f"Many pixels are NaN or far outside {self._range}. Set value_range, as to (-1, 1)."
                )
            values = values.clip(0, 1)
        try:
            return [decode(image_in(item)).pixels for item in values]  # type: ignore[arg-type]
        except UnreadableImage as reason:
            raise StyleDiffError(f"The batch cannot be read: {reason}.") from None
