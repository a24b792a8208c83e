"""What compare and select share when they are asked for objects."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from stylediff.api.options import switch

if TYPE_CHECKING:
    from stylediff.embedding.embedded import Embedding
    from stylediff.embedding.run import EmbedOptions
    from stylediff.encoders.spec import EncoderSpec
    from stylediff.tasks.objects.crops import Embed

Objects = Annotated[bool, switch("Also use the annotated objects: COCO, YOLO, Pascal VOC or KITTI labels.")]


def embedder_like(images: "Embedding", spec: "EncoderSpec", options: "EmbedOptions") -> "Embed":
    """For crops, which are a sample already."""
    from stylediff.embedding.run import embed_tables
    from stylediff.encoders.choose import load_encoder

    return lambda tables: embed_tables(tables, load_encoder(spec, images.encoder), replace(options, sample=None))
