"""The default model in other runtimes, each at its best. Each is a function from paths to vectors.

Each core takes images of its own, which is quicker than batches that the cores share.
"""

import numpy as np
from PIL import Image

from stylediff.base.arrays import blocks
from stylediff.base.store import cached_file
from stylediff.base.threads import threaded_map, usable_cores
from stylediff.encoders.checkpoint import HUB_ID, REVISION
from stylediff.encoders.runtime import open_session

# Only OpenVINO in 8 bits gains from batches.
OPENVINO_BATCH = 4


def read(path, side):
    """As transformers' processor does it, without its overhead."""
    image = Image.open(path).convert("RGB").resize((side, side), Image.Resampling.BICUBIC)
    return np.ascontiguousarray(np.array(image, np.float32).transpose(2, 0, 1)[None] / 127.5 - 1)


def on_each_core(network, side):
    return lambda paths: np.vstack(list(threaded_map(lambda path: network(read(path, side)), paths)))


def tower(side):
    """With its positions interpolated once, in transformers' own way."""
    import torch
    from transformers import SiglipVisionModel

    model = SiglipVisionModel.from_pretrained(HUB_ID, revision=REVISION).eval().requires_grad_(False)
    [embeddings] = (module for module in model.modules() if hasattr(module, "position_embedding"))
    tokens = (side // embeddings.patch_size) ** 2
    positions = embeddings.interpolate_pos_encoding(torch.zeros(1, tokens, embeddings.embed_dim), side, side)
    embeddings.position_embedding = torch.nn.Embedding.from_pretrained(positions[0])
    embeddings.position_ids = torch.arange(tokens)[None]

    class Pooled(torch.nn.Sequential):
        def forward(self, pixels):
            return self[0](pixels).pooler_output

    return Pooled(model).eval()


def in_transformers(side, precision):
    import torch

    dtype = getattr(torch, precision)
    model = tower(side).to(dtype)

    @torch.inference_mode()
    def network(pixels):
        torch.set_num_threads(1)
        return model(torch.from_numpy(pixels).to(dtype)).float()

    return on_each_core(network, side)


def exported(side, batch=1):
    import torch

    example = (torch.zeros(batch, 3, side, side),)
    return cached_file(
        f"peers/{side}-by-{batch}.onnx",
        lambda path: torch.onnx.export(tower(side), example, path, input_names=["x"], dynamo=False),
    )


def in_onnx_runtime(side):
    """Its own dynamic quantiser. `reduce_range` is its advice for processors without VNNI, and costs no time."""
    from onnxruntime.quantization import quantize_dynamic

    def write(path):
        quantize_dynamic(exported(side), path, ["MatMul"], per_channel=True, reduce_range=True)

    session = open_session(str(cached_file(f"peers/{side}-int8.onnx", write)), threads=1)
    return on_each_core(lambda pixels: session.run(None, {"x": pixels})[0], side)


def in_openvino(side, samples=()):
    """In the processor's quickest float type, or with `samples` to calibrate on, in 8 bits by NNCF."""
    import openvino

    core, batch = openvino.Core(), OPENVINO_BATCH if samples else 1

    def batches(paths):
        return (np.vstack([read(path, side) for path in paths[rows]]) for rows in blocks(len(paths), batch))

    def write(path):
        import nncf

        dataset = nncf.Dataset(list(batches(samples)))
        model = nncf.quantize(core.read_model(exported(side, batch)), dataset, model_type=nncf.ModelType.TRANSFORMER)
        openvino.save_model(model, path.with_name(f"{side}-nncf.xml"), compress_to_fp16=False)
        path.touch()

    file = cached_file(f"peers/{side}-nncf.done", write).with_suffix(".xml") if samples else exported(side)
    model = core.compile_model(file, "CPU", {"PERFORMANCE_HINT": "THROUGHPUT", "NUM_STREAMS": usable_cores()})
    queue, results = openvino.AsyncInferQueue(model), {}
    queue.set_callback(lambda request, number: results.update({number: request.get_output_tensor().data.copy()}))

    def run(paths):
        for number, pixels in enumerate(batches(paths)):
            queue.start_async([pixels], number)
        queue.wait_all()
        return np.vstack([results[number] for number in range(len(paths) // batch)])

    return run


def peers(side, samples):
    yield "transformers, float32", in_transformers(side, "float32")
    yield "transformers, bfloat16", in_transformers(side, "bfloat16")
    yield "OpenVINO, float", in_openvino(side)
    yield "OpenVINO, 8 bits by NNCF", in_openvino(side, samples)
    yield "ONNX Runtime, its own 8 bits", in_onnx_runtime(side)
