"""Writes checkpoints in the published layouts, with weights made by the rule of the golden outputs."""

import json
import math
import pickle
import sys
import types
from collections import OrderedDict
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from conftest import base_array


def golden(case):
    with np.load(Path(__file__).parent / "golden" / f"{case}.npz") as file:
        arrays = dict(file)
    return json.loads(arrays.pop("manifest").item()), arrays


def rule(key, shape):
    if key.endswith("num_batches_tracked"):
        return torch.tensor(0)
    taps, fan_in = np.outer([1, 3, 3, 1], [1, 3, 3, 1]), math.prod(shape[1:])
    mapping, synthesis = ("decoder.style.", "mapping.fc"), ("decoder.", "synthesis.")
    rows = [  # The key's start and end, then offset and scale.
        ("", ".kernel", taps / 16, 0),
        ("", "resample_filter", taps / 64, 0),
        ("", "running_var", 1, 0.2),
        ("", "running_mean", 0, 0.1),
        (mapping, "weight", 0, 100),
        (mapping, "bias", 0, 10),
        ("mapping.w_avg", "", 0, 0.5),
        (synthesis, ("modulation.bias", "affine.bias"), 1, 0.1),
        (synthesis, (".bias", "noise.weight", "noise_strength"), 0, 0.1),
        ("decoder.to_rgb", ".conv.weight", 0, 0.2),
        ("synthesis.", "torgb.weight", 0, 0.2),
        (synthesis, "", 0, 1),
        ("encoder.", ".bias", 0, 0.02),
        ("encoder.", "linear.weight", 0, 0.25),
        *([("encoder.styles.", "", 0, (2 / fan_in) ** 0.5), ("encoder.", "", 0, fan_in**-0.5)] * (len(shape) == 4)),
        ("encoder.", ("input_layer.2.weight", "res_layer.2.weight", "relu.weight"), 0.25, 0.05),
        ("encoder.", ("res_layer.4.weight", "bn2.weight"), 0.5, 0.05),
        ("encoder.", "", 1, 0.1),
        ("", ".bias", 0, 0.1),
        *([("", "", 0, (2 / fan_in) ** 0.5)] * (len(shape) >= 2)),
        ("", "", 1, 0.1),
    ]
    offset, scale = next(row[2:] for row in rows if key.startswith(row[0]) and key.endswith(row[1]))
    return torch.tensor(offset + scale * base_array(key, shape), dtype=torch.float32)


def state_dict(manifest, prefix="", narrowing=1):
    """With `narrowing`, every width is that many times smaller: the same layout, far quicker."""

    def narrowed(key, shape):
        return shape if "noises." in key else [max(1, size // narrowing) if size >= 8 else size for size in shape]

    shapes = {key: narrowed(key, entry["shape"]) for key, entry in manifest["state_dict"].items()}
    for key in (key for key in shapes if narrowing > 1 and key.endswith("fc1.weight")):
        shapes[key][0] = shapes[key.replace("fc1", "fc2")][1] = max(1, shapes[key][1] // 16)
    return OrderedDict((key, rule(prefix + key, shape)) for key, shape in shapes.items())


def restyle_checkpoint(case, narrowing=1, iterations=3):
    manifest, arrays = golden(case)
    return {
        "state_dict": state_dict(manifest, narrowing=narrowing),
        "opts": {**manifest["opts"], "n_iters_per_batch": iterations},
        "latent_avg": torch.tensor(arrays["latent_avg"][:, : 512 // narrowing]),
    }


def write_nvidia_pickle(tensors, path, protocol=3, only_in="", **attributes):
    """Each module is a call that names its source text, as NVIDIA's classes pickle themselves.

    The modules whose names start with `only_in` get the attributes. Protocol 3 is that of Python 3.7.
    """
    source = "raise SystemExit('the module source was run')"
    fakes = {
        name: types.ModuleType(name) for name in ("torch_utils", "torch_utils.persistence", "dnnlib", "dnnlib.util")
    }

    def reconstruct(meta): ...

    reconstruct.__module__, reconstruct.__qualname__ = "torch_utils.persistence", "_reconstruct_persistent_obj"
    fakes["torch_utils.persistence"]._reconstruct_persistent_obj = reconstruct
    settings = fakes["dnnlib.util"].EasyDict = type("EasyDict", (dict,), {"__module__": "dnnlib.util"})

    class Module:
        def __init__(self, name=""):
            slots = {name: OrderedDict() for name in ("_parameters", "_buffers", "_modules")}
            self.state = {**slots, "weight_gain": np.float64(0.1), "_init_kwargs": settings(a=1)}
            self.state |= {"_non_persistent_buffers_set": set(), **(attributes if name.startswith(only_in) else {})}

        def __reduce__(self):
            return reconstruct, ({"type": "class", "version": 6, "module_src": source, "state": self.state},)

    generator = Module()
    for key, tensor in tensors.items():
        *parents, name = key.split(".")
        module = generator
        for depth, parent in enumerate(parents, 1):
            module = module.state["_modules"].setdefault(parent, Module(".".join(parents[:depth])))
        is_buffer = name in {"noise_const", "resample_filter", "w_avg"}
        module.state["_buffers" if is_buffer else "_parameters"][name] = (
            tensor if is_buffer else torch.nn.Parameter(tensor)
        )
    with mock.patch.dict(sys.modules, fakes):
        path.write_bytes(pickle.dumps({"G": None, "D": Module(), "G_ema": generator, "augment_pipe": None}, protocol))
    return path
