"""Images to vectors."""

import numpy as np
from common import print_row
from PIL import Image

import stylediff
from jobs.timing import command, forget_vectors, path_list, seconds
from stylediff.base.threads import threaded_map, usable_cores
from stylediff.encoders.checkpoint import HUB_ID, REVISION
from stylediff.encoders.onnx_graph import Graph
from stylediff.encoders.runtime import open_session

# 104 tokens through 12 blocks, each with four square matrices and two of four times that size.
MULTIPLY_ADDS = 104 * 12 * 12 * 768**2


def embedding(photos, work):
    import torch
    from transformers import AutoImageProcessor, SiglipVisionModel

    processor = AutoImageProcessor.from_pretrained(HUB_ID, revision=REVISION)
    model = SiglipVisionModel.from_pretrained(HUB_ID, revision=REVISION).eval()
    photos = photos[:600]

    @torch.inference_mode()
    def peer(paths):
        for start in range(0, len(paths), 8):
            model(
                **processor([Image.open(path).convert("RGB") for path in paths[start : start + 8]], return_tensors="pt")
            )

    peer(photos[:8])
    peer_rate = len(photos[:200]) / seconds(lambda: peer(photos[:200]))
    print_row("transformers, float32", f"{peer_rate:.1f} images/s", "1x")
    for detail in "fast", "full":
        listed = path_list(photos, work / "photos.txt")
        for way, run in {
            "API": lambda detail=detail: stylediff.embed(photos, detail=detail),
            "command": lambda detail=detail, listed=listed: command(
                "embed", listed, "-o", work / "v.npz", "--detail", detail
            ),
        }.items():
            forget_vectors(work)
            rate = len(photos) / seconds(run)
            print_row(f"{detail}, {way}", f"{rate:.1f} images/s", f"{rate / peer_rate:.1f}x")
    print_row("the processor's limit for the default", f"{integer_rate() / MULTIPLY_ADDS:.0f} images/s", "")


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
    tiles = [Image.open(path).convert("RGB").resize((504, 378)) for path in photos[:164]]
    kinds = {"small": [], "12 MP, enlarged": [], "12 MP, mosaic": []}
    for number in range(100):
        mosaic = Image.new("RGB", (4032, 3024))
        for cell, tile in enumerate(tiles[number : number + 64]):
            mosaic.paste(tile, (cell % 8 * 504, cell // 8 * 378))
        versions = tiles[number], tiles[number].resize(mosaic.size, Image.Resampling.BILINEAR), mosaic
        for (name, paths), image in zip(kinds.items(), versions, strict=True):
            paths.append(work / f"{name} {number}.jpg")
            image.save(paths[-1], quality=92)
    rates = []
    for name, paths in kinds.items():
        forget_vectors(work)
        rates.append(len(paths) / seconds(lambda paths=paths: stylediff.embed(paths)))
        size = np.mean([path.stat().st_size for path in paths]) / 1e6
        print_row(f"{name}, {size:.2f} MB", f"{rates[-1]:.1f} images/s", f"{rates[-1] / rates[0]:.0%}")
