"""Maps the layouts of ReStyle, rosinality and NVIDIA checkpoints to ours. All sizes come from the tensors."""

import fnmatch
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, takewhile
from typing import Any, Literal

import torch
from torch import Tensor

from stylediff.base.errors import StyleDiffError
from stylediff.stylegan.encoder import EncoderShape
from stylediff.stylegan.generator import BLUR_TAPS, GeneratorShape

Tensors = dict[str, Tensor]

# pSp and e4e have the same tensors. Only this option tells them apart.
_ENCODER_TYPES: dict[str, tuple[Literal["irse", "resnet"], bool]] = {
    "BackboneEncoder": ("irse", False),
    "ResNetBackboneEncoder": ("resnet", False),
    "ProgressiveBackboneEncoder": ("irse", True),
    "ResNetProgressiveBackboneEncoder": ("resnet", True),
}
_NVIDIA_SETTINGS = {
    "synthesis.b*.architecture": "skip",
    "synthesis.b*.conv?.activation": "lrelu",
    "mapping.fc*.activation": "lrelu",
}


@dataclass(frozen=True)
class Contents:
    """Tensors under the names of `Generator` and `StepEncoder`. Noise maps and the average may be absent."""

    shape: GeneratorShape
    generator: Tensors
    encoder_shape: EncoderShape | None = None
    encoder: Tensors | None = None


def recognise(loaded: Any) -> Contents:
    """Raises KeyError for a missing entry."""
    keys = loaded.keys() if isinstance(loaded, dict) else set()
    if "G_ema" in keys:
        return _nvidia(loaded["G_ema"])
    if "g_ema" in keys:
        return _rosinality(loaded["g_ema"], "", loaded.get("latent_avg"))
    if "state_dict" in keys and any(key.startswith("decoder.") for key in loaded["state_dict"]):
        return _restyle(loaded)
    if "input.input" in keys:
        return _rosinality(loaded, "", None)
    raise StyleDiffError("It is not a ReStyle, rosinality or stylegan2-ada-pytorch checkpoint.")


def _numbered(tensors: Tensors, pattern: str, start: int = 0, step: int = 1) -> list[str]:
    """The names made from `pattern` with consecutive numbers, for as long as some key starts with one."""
    names = map(pattern.format, count(start, step))
    return list(takewhile(lambda name: any(key.startswith(name + ".") for key in tensors), names))


def _require_usual_filter(tensors: Tensors, ending: str | tuple[str, ...], total: float) -> None:
    """Another filter leaves every weight's shape as it is, and would only show in the pictures."""
    taps = torch.tensor(BLUR_TAPS) / sum(BLUR_TAPS)
    for name, kernel in tensors.items():
        if name.endswith(ending) and not torch.equal(kernel.float(), total * torch.outer(taps, taps)):
            raise StyleDiffError(f"Its {name} is not the filter {list(BLUR_TAPS)}, which is the only one supported.")


def _generator(tensors: Tensors, own: Tensors, mapping: list[str], layers: list[dict[str, str]]) -> Contents:
    """`layers` give the stored name of each of our parts, in execution order."""
    for index, name in enumerate(mapping):
        own |= {f"mapping.{index}.{part}": tensors[f"{name}.{part}"] for part in ("weight", "bias")}
    widths = []
    for index, parts in enumerate(layers):
        found = {part: tensors[name] for part, name in parts.items() if part != "noise" or name in tensors}
        weight = found["weight"].reshape(found["weight"].shape[-4:])
        if "noise" not in parts:
            weight = weight.flatten(1)
            widths.append(weight.shape[1])
        found |= {part: found[part].flatten() for part in found.keys() & {"bias", "noise_strength"}}
        found |= {part: found[part].squeeze() for part in found.keys() & {"noise"}}
        own |= {f"layers.{index}.{part}": tensor for part, tensor in (found | {"weight": weight}).items()}
    w_size, z_size = own["mapping.0.weight"].shape
    if "w_average" in own:
        own["w_average"] = own["w_average"].reshape(-1, w_size).expand(2 * len(widths), -1)
    return Contents(GeneratorShape(tuple(widths), z_size, w_size, len(mapping), colours=len(weight)), own)


def _rosinality(tensors: Tensors, prefix: str, average: Tensor | None) -> Contents:
    def modulated(name: str) -> dict[str, str]:
        affine = {f"affine.{part}": f"{name}.conv.modulation.{part}" for part in ("weight", "bias")}
        return {"weight": f"{name}.conv.weight", **affine}

    _require_usual_filter(tensors, ("blur.kernel", "upsample.kernel"), total=4)
    convs = [f"{prefix}conv1", *_numbered(tensors, prefix + "convs.{}")]
    layers = []
    for index, name in enumerate(convs):
        noise = {"noise_strength": f"{name}.noise.weight", "noise": f"{prefix}noises.noise_{index}"}
        layers.append({**modulated(name), "bias": f"{name}.activate.bias", **noise})
        if index % 2 == 0:
            rgb = f"{prefix}to_rgbs.{index // 2 - 1}" if index else f"{prefix}to_rgb1"
            layers.append({**modulated(rgb), "bias": f"{rgb}.bias"})
    if len(_numbered(tensors, prefix + "to_rgbs.{}")) * 2 + 1 > len(convs):
        raise KeyError(f"{prefix}convs.{len(convs) - 1}.conv.weight")
    own = {"start": tensors[f"{prefix}input.input"][0], **({} if average is None else {"w_average": average})}
    return _generator(tensors, own, _numbered(tensors, prefix + "style.{}", start=1), layers)


def _restyle(loaded: dict[str, Any]) -> Contents:
    tensors, options = loaded["state_dict"], loaded["opts"]
    options = options if isinstance(options, dict) else vars(options)
    if options["encoder_type"] not in _ENCODER_TYPES:
        raise StyleDiffError(f"Its encoder is a {options['encoder_type']}; supported: {', '.join(_ENCODER_TYPES)}.")
    backbone, offsets = _ENCODER_TYPES[options["encoder_type"]]
    stem, conv = ("input_layer.0", "res_layer.1") if backbone == "irse" else ("conv1", "conv1")
    convs = [f"encoder.{stem}", *(f"{unit}.{conv}" for unit in _numbered(tensors, "encoder.body.{}"))]
    shape = EncoderShape(
        backbone,
        tuple(len(tensors[f"{name}.weight"]) for name in convs),
        offsets,
        head_convs=len(_numbered(tensors, "encoder.styles.0.convs.{}", step=2)),
        input_size=(192 if options.get("dataset_type") == "cars_encode" else 256, 256),
        iterations=options.get("n_iters_per_batch", 5),
    )
    encoder = {key.removeprefix("encoder."): tensor for key, tensor in tensors.items() if key.startswith("encoder.")}
    return replace(_rosinality(tensors, "decoder.", loaded["latent_avg"]), encoder_shape=shape, encoder=encoder)


def _walk(module: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The attributes and tensors of a module and of all within it, by their dotted names."""
    for name, value in (module | module["_parameters"] | module["_buffers"]).items():
        yield prefix + name, value
    for name, child in module["_modules"].items():
        if child is not None:
            yield from _walk(child, f"{prefix}{name}.")


def _require_usual_settings(settings: dict[str, Any]) -> None:
    if "synthesis.input.freqs" in settings:
        raise StyleDiffError("It is a StyleGAN3 generator. Only StyleGAN2 is supported.")
    for pattern, usual in _NVIDIA_SETTINGS.items():
        for name in fnmatch.filter(settings, pattern):
            if settings[name] != usual:
                raise StyleDiffError(f"Its {name} is {settings[name]!r}, and only {usual!r} is supported.")


def _nvidia(module: dict[str, Any]) -> Contents:
    settings = dict(_walk(module))
    tensors = {name: value for name, value in settings.items() if isinstance(value, Tensor)}
    _require_usual_settings(settings)
    _require_usual_filter(tensors, "resample_filter", total=1)
    blocks = module["_modules"]["synthesis"]["_modules"]
    layers = []
    for block in (f"synthesis.b{4 << index}" for index in range(len(blocks))):
        for name in ("conv0", "conv1", "torgb")[block.endswith("b4") :]:
            parts = {part: part for part in ("weight", "bias", "affine.weight", "affine.bias")}
            if name != "torgb":
                parts |= {"noise_strength": "noise_strength", "noise": "noise_const"}
                if not settings.get(f"{block}.{name}.use_noise", True):
                    tensors[f"{block}.{name}.noise_strength"] = torch.zeros(1)
            layers.append({part: f"{block}.{name}.{stored}" for part, stored in parts.items()})
    own = {"start": tensors["synthesis.b4.const"], "w_average": tensors["mapping.w_avg"]}
    if classes := module.get("c_dim", 0):
        own |= {f"class_embedding.{part}": tensors[f"mapping.embed.{part}"] for part in ("weight", "bias")}
    contents = _generator(tensors, own, _numbered(tensors, "mapping.fc{}"), layers)
    shape = replace(
        contents.shape,
        z_size=contents.shape.z_size - contents.shape.w_size * bool(classes),
        classes=classes,
        mapping_rate=settings.get("mapping.fc0.bias_gain", 0.01),
        clamp=settings.get("synthesis.b4.conv1.conv_clamp"),
    )
    return replace(contents, shape=shape)
