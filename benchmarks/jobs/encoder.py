"""Images to vectors."""

import math

import numpy as np
from common import print_row
from PIL import Image

from jobs.peer_encoders import BATCH, in_transformers, peers
from jobs.timing import no_cached_vectors, seconds
from stylediff.base.arrays import unit_rows
from stylediff.base.threads import threaded_map, usable_cores
from stylediff.data.readers import read_table
from stylediff.embedding.run import EmbedOptions, embed_tables
from stylediff.encoders.choose import load_encoder
from stylediff.encoders.onnx_graph import Graph
from stylediff.encoders.runtime import open_session
from stylediff.encoders.spec import EncoderSpec

# For each token: 12 blocks, each with four square matrices and two of four times that size.
MULTIPLY_ADDS = 12 * 12 * 768**2
SIZES = {"fast": (160, 104), "full": (224, 196)}
SECONDS_A_PEER = 3


def embedding(photos, work):
    """From files to vectors, with each model loaded. Only our figure includes the file properties and the cache."""
    print_row("Runtime", "Input", "Images/s", "Cosine to float32", "stylediff at that size", "At its default")
    limit, default = integer_rate() / MULTIPLY_ADDS, None
    for detail, (side, tokens) in SIZES.items():
        ours, vectors = our_rate(photos[: 12_000 // tokens], detail)
        default, exact = default or ours, unit_rows(in_transformers(side, "float32")(photos[:BATCH]))

        def cosine(found, exact=exact):
            return f"{(unit_rows(found[:BATCH]) * exact[: len(found)]).sum(axis=1).mean():.4f}"

        # At another size than the model's own, we resize its positions in another way.
        agreement = cosine(vectors) if detail == "full" else ""
        print_row("stylediff", f"{side} px", f"{ours:.1f}", agreement, f"{ours * tokens / limit:.0%} of the limit", "")
        for name, run in peers(side, photos[-16:]):
            rate, vectors = peer_rate(run, photos)
            print_row(
                name, f"{side} px", f"{rate:.2f}", cosine(vectors), f"{ours / rate:.1f}x", f"{default / rate:.1f}x"
            )


def our_rate(paths, detail):
    encoder, made = load_encoder(EncoderSpec(detail=detail)), []
    encoder.probe()
    with no_cached_vectors():
        took = seconds(lambda: made.extend(embed_tables([read_table(paths)], encoder, EmbedOptions())))
    return len(paths) / took, made[0].vectors


def peer_rate(run, paths):
    """And its first vectors. A first batch warms it up, unless it is so slow that warming up cannot matter."""
    made = []
    if (took := seconds(lambda: made.append(run(paths[:BATCH])))) > SECONDS_A_PEER:
        return BATCH / took, made[0]
    count = BATCH * usable_cores() * math.ceil(SECONDS_A_PEER / took / 1.5)
    return count / seconds(lambda: run(paths[:count])), made[0]


def integer_rate():
    """Multiply-adds a second over all cores, in a bare 8-bit product that fits the processor's cache."""
    from onnx import TensorProto, helper

    graph, pixels = Graph(), np.ones((384, 768), np.uint8)
    product = graph.op("MatMulInteger", "x", np.ones((768, 768), np.int8))
    output = graph.op("Cast", graph.op("Gather", product, np.array([0])), to=TensorProto.FLOAT)
    model = graph.model(helper.make_tensor_value_info("x", TensorProto.UINT8, pixels.shape), output)
    session = open_session(model.SerializeToString(), threads=1)

    def repeat(_):
        for _ in range(500):
            session.run(None, {"x": pixels})

    took = seconds(lambda: list(threaded_map(repeat, range(usable_cores()))), 3)
    return 500 * usable_cores() * 384 * 768**2 / took


def large_photos(photos, work):
    """Mosaics of real photos have detail at every pixel, which makes a JPEG slow. Enlarged ones have little."""
    tiles = [Image.open(path).convert("RGB").resize((504, 378)) for path in photos[:104]]
    kinds = {"small": [], "12 MP, enlarged": [], "12 MP, mosaic": []}
    for number in range(40):
        mosaic = Image.new("RGB", (4032, 3024))
        for cell, tile in enumerate(tiles[number : number + 64]):
            mosaic.paste(tile, (cell % 8 * 504, cell // 8 * 378))
        versions = tiles[number], tiles[number].resize(mosaic.size, Image.Resampling.BILINEAR), mosaic
        for (name, paths), image in zip(kinds.items(), versions, strict=True):
            paths.append(work / f"{name} {number}.jpg")
            image.save(paths[-1], quality=92)
    rates = []
    for name, paths in kinds.items():
        rates.append(our_rate(paths, "fast")[0])
        size = np.mean([path.stat().st_size for path in paths]) / 1e6
        print_row(f"{name}, {size:.2f} MB", f"{rates[-1]:.1f} images/s", f"{rates[-1] / rates[0]:.0%}")
