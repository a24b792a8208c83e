"""Embeds batch after batch with the encoder that the history began with."""

from stylediff.base.errors import StyleDiffError
from stylediff.data.decode import decode_item
from stylediff.data.decoded import UnreadableImage
from stylediff.data.items import Table
from stylediff.embedding.embedded import Embedding, Skipped
from stylediff.embedding.load import Opened, Source, embed_opened, embed_with, open_source
from stylediff.embedding.run import EmbedOptions
from stylediff.encoders.choose import load_encoder
from stylediff.encoders.protocol import Encoder
from stylediff.encoders.spec import EncoderSpec
from stylediff.tasks.monitor.history import History
from stylediff.tasks.monitor.pool import no_images


class Embedder:
    def __init__(self, history: History, request: EncoderSpec, options: EmbedOptions, fps: float | None) -> None:
        self._request, self._options, self._fps = request, options, fps
        self._encoder: Encoder | None = None
        self._first = [
            history.images(batch).take([0]) for batch in [each for each in history.batches if each.images][:1]
        ]
        if self._first:
            # Refuses a request for another encoder, also when there is nothing new.
            embed_opened(self._first, request, options)

    def open(self, source: Source, label: str) -> Opened:
        return open_source(source, label, self._fps)

    def __call__(self, content: Opened) -> Embedding:
        """A batch of which nothing can be read is a finding and no error, so it comes back empty."""
        if isinstance(content, Table) and all(first.encoder for first in self._first):
            self._encoder = self._encoder or load_encoder(
                self._request, self._first[0].encoder if self._first else None
            )
            try:
                [content] = embed_with([content], self._encoder, self._options)
            except StyleDiffError:
                assert isinstance(content, Table)
                if not (skipped := _all_unreadable(content)):
                    raise
                return no_images(content.name, skipped)
        images = embed_opened([*self._first, content], self._request, self._options)[-1]
        self._first = self._first or [images.take([0])]
        return images


def _all_unreadable(table: Table) -> tuple[Skipped, ...]:
    """Each item with its reason, or none if any can be read."""
    skipped = []
    for row in range(len(table)):
        try:
            decode_item(table.item(row), 32)
        except UnreadableImage as reason:
            skipped.append(Skipped(table.name_of(row), str(reason)))
        else:
            return ()
    return tuple(skipped)
