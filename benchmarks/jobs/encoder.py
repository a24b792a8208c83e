"""Images to vectors."""

from functools import partial

import numpy as np
from common import print_row
from PIL import Image

from jobs.peer_encoders import OPENVINO_BATCH, peers
from jobs.timing import no_cached_vectors, seconds
from stylediff.base.arrays import unit_rows
from stylediff.base.threads import threaded_map, usable_cores
from stylediff.data.readers import read_table
from stylediff.embedding.run import EmbedOptions, embed_tables
from stylediff.encoders.checkpoint import Checkpoint
from stylediff.encoders.choose import load_encoder
from stylediff.encoders.onnx_graph import Graph
from stylediff.encoders.runtime import open_session
from stylediff.encoders.siglip_windows import SiglipWindowEncoder
from stylediff.encoders.spec import EncoderSpec
from stylediff.tasks.compare.viewer import MOST_EXAMINED, SAMPLE_EXAMINED

# For each token: 12 blocks, each with four square matrices and two of four times that size.
MULTIPLY_ADDS = 12 * 12 * 768**2
SIZES = {"fast": (160, 104), "full": (224, 196)}
ROUNDS, SECONDS_A_TURN = 5, 1


def embedding(photos, work):
    """From files to vectors, with each model loaded. Only our figures include the file properties and the cache."""
    runs = {("stylediff", side): ours(load_encoder(EncoderSpec(detail=detail))) for detail, (side, _) in SIZES.items()}
    runs |= {(name, side): run for side, _ in SIZES.values() for name, run in peers(side, photos[-16:])}
    close_look = ours(SiglipWindowEncoder(Checkpoint(), tiles=2))
    rates, vectors = take_turns(runs | {"close look": close_look, "bare": bare_products()}, photos)
    default = rates["stylediff", 160]

    print_row("Runtime", "Input", "Images/s", "Cosine to float32", "stylediff at that size", "At its default")
    for name, side in sorted(runs, key=lambda key: key[1]):
        exact = unit_rows(vectors["transformers, float32", side])
        # At another size than the model's own, we resize its positions in another way.
        cosine = "" if (name, side) == ("stylediff", 160) else (unit_rows(vectors[name, side]) * exact).sum(1).mean()
        ratios = (f"{rate / rates[name, side]:.2f}x" for rate in (rates["stylediff", side], default))
        print_row(name, f"{side} px", f"{rates[name, side]:.1f}", cosine and f"{cosine:.4f}", *ratios)
    for side, tokens in SIZES.values():
        limit = rates["bare"] * SIZES["fast"][1] / tokens
        print_row(f"The limit at {side} px", f"{limit:.1f} images/s", f"{rates['stylediff', side] / limit:.0%} reached")
    print_row("The close look", f"{rates['close look']:.2f} frames/s")
    for frames in MOST_EXAMINED, 2_000, 20_000, 220_000:
        examined = frames if frames <= MOST_EXAMINED else SAMPLE_EXAMINED
        rate = frames / (frames / default + examined / rates["close look"])
        print_row(f"{frames:,} large frames, by those two rates", f"{rate:.1f} images/s", f"{rate / default:.0%}")


def take_turns(runs, photos):
    """Each one's best rate, and its first vectors. They take turns, since a shared machine's speed drifts."""
    cores, rates = usable_cores(), dict.fromkeys(runs, 0)
    steps = {name: cores * (OPENVINO_BATCH if "NNCF" in name[0] else 1) for name in runs}
    vectors = {name: run(photos[: cores * OPENVINO_BATCH]) for name, run in runs.items()}
    for _ in range(ROUNDS):
        for name, run in runs.items():
            count = steps[name] * max(1, round(rates[name] * SECONDS_A_TURN / steps[name]))
            rates[name] = max(rates[name], count / seconds(partial(run, photos[:count])))
    return rates, vectors


def ours(encoder):
    def run(paths):
        with no_cached_vectors():
            return embed_tables([read_table(paths)], encoder, EmbedOptions())[0].vectors

    return run


def bare_products():
    """As many multiply-adds as the default takes for each path, in 8 bits and in a shape that suits the processor."""
    from onnx import TensorProto, helper

    graph, rng = Graph(), np.random.default_rng(0)
    product = graph.op("MatMulInteger", "x", rng.integers(-63, 64, (3072, 768), np.int8))
    given = helper.make_tensor_value_info("x", TensorProto.UINT8, None)
    session = open_session(graph.model(given, graph.op("Cast", product, to=TensorProto.FLOAT)).SerializeToString(), 1)
    x = rng.integers(0, 256, (3 * SIZES["fast"][1], 3072), np.uint8)
    repeats = MULTIPLY_ADDS // (3 * 3072 * 768)
    return lambda paths: list(threaded_map(lambda _: [session.run(None, {"x": x}) for _ in range(repeats)][-1], paths))


def large_photos(photos, work):
    """Mosaics of real photos have detail at every pixel, which makes a JPEG slow. Enlarged ones have little."""
    tiles = [Image.open(path).convert("RGB").resize((504, 378)) for path in photos[:104]]
    kinds = {"small": [], "12 MP, enlarged": [], "12 MP, mosaic": []}
    for number in range(20):
        mosaic = Image.new("RGB", (4032, 3024))
        for cell, tile in enumerate(tiles[number : number + 64]):
            mosaic.paste(tile, (cell % 8 * 504, cell // 8 * 378))
        versions = tiles[number], tiles[number].resize(mosaic.size, Image.Resampling.BILINEAR), mosaic
        for (name, paths), image in zip(kinds.items(), versions, strict=True):
            paths.append(work / f"{name} {number}.jpg")
            image.save(paths[-1], quality=92)
    run = ours(load_encoder(EncoderSpec()))
    run(photos[:2])
    times = np.min([[seconds(partial(run, paths)) for paths in kinds.values()] for _ in range(3)], axis=0)
    for (name, paths), took in zip(kinds.items(), times, strict=True):
        size = np.mean([path.stat().st_size for path in paths]) / 1e6
        print_row(f"{name}, {size:.2f} MB", f"{len(paths) / took:.1f} images/s", f"{times[0] / took:.0%}")
