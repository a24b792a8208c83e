"""Loads a model from any supported file, and saves it in our own format. docs/formats.md describes that."""

import json
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import nn

from stylediff.base.errors import StyleDiffError, require_known_format
from stylediff.base.files import replacing
from stylediff.stylegan.encoder import EncoderShape, StepEncoder
from stylediff.stylegan.generator import Generator, GeneratorShape
from stylediff.stylegan.model import StyleModel
from stylediff.stylegan.published import Contents, Tensors, recognise
from stylediff.stylegan.unpickle import read_pickle

FORMAT_VERSION = 2

Module = TypeVar("Module", bound=nn.Module)


def load_model(path: Path) -> StyleModel:
    """On the CPU, as stored."""
    try:
        with path.open("rb") as file:
            # A safetensors file starts with the length of its JSON header.
            is_ours = file.read(10)[8:] == b'{"'
        return _assemble(_read_own(path) if is_ours else recognise(read_pickle(path)))
    except StyleDiffError as error:
        raise StyleDiffError(f"Cannot load {path}. {error}") from error
    except KeyError as error:
        raise StyleDiffError(f"Cannot load {path}. It lacks the entry {error}.") from error
    except (TypeError, AttributeError, ValueError, RuntimeError, SafetensorError) as error:
        raise StyleDiffError(f"Cannot load {path}. It is truncated, or not laid out as a StyleGAN2 model.") from error


def save_model(model: StyleModel, path: Path) -> None:
    parts: dict[str, Generator | StepEncoder] = {"generator": model.generator}
    if model.encoder:
        parts["encoder"] = model.encoder
    about = {"version": FORMAT_VERSION, **{name: asdict(part.shape) for name, part in parts.items()}}
    tensors = {f"{name}.{key}": tensor for name, part in parts.items() for key, tensor in part.state_dict().items()}
    save_tensors(tensors, {"stylediff": json.dumps(about)}, path)


def save_tensors(tensors: Tensors, metadata: dict[str, str], path: Path) -> None:
    plain = {name: tensor.cpu().clone(memory_format=torch.contiguous_format) for name, tensor in tensors.items()}
    with replacing(path) as partial:
        partial.write_bytes(save(plain, metadata))


def _read_own(path: Path) -> Contents:
    with safe_open(path, "pt") as file:
        metadata = file.metadata() or {}
    if "stylediff" not in metadata:
        raise StyleDiffError("It is a safetensors file, but not a model that stylediff wrote.")
    about, tensors = json.loads(metadata["stylediff"]), load_file(path)
    require_known_format(about["version"], FORMAT_VERSION, "It")

    generator, encoder = (
        {key.removeprefix(part): tensor for key, tensor in tensors.items() if key.startswith(part)}
        for part in ("generator.", "encoder.")
    )
    encoder_shape = EncoderShape.from_json(about["encoder"]) if "encoder" in about else None
    return Contents(GeneratorShape.from_json(about["generator"]), generator, encoder_shape, encoder)


def _assemble(contents: Contents) -> StyleModel:
    shape, random = contents.shape, torch.Generator().manual_seed(0)
    with torch.device("meta"):
        generator = Generator(shape)
        encoder = StepEncoder(contents.encoder_shape, *generator.w_average.shape) if contents.encoder_shape else None
    # Older files have no noise maps, and those from rosinality's trainer no average.
    optional = {name: torch.randn(buffer.shape, generator=random) for name, buffer in generator.named_buffers()}
    _fill(generator, optional | contents.generator, "generator")
    if "w_average" not in contents.generator:
        generator.estimate_average()
    return StyleModel(generator, encoder and _fill(encoder, contents.encoder or {}, "encoder"))


def _fill(module: Module, tensors: Tensors, part: str) -> Module:
    expected = module.state_dict()
    tensors = {name: torch.tensor(0) for name in expected if name.endswith("num_batches_tracked")} | tensors
    for name, slot in expected.items():
        if name not in tensors:
            raise KeyError(f"{part}.{name}")
        if tensors[name].shape != slot.shape:
            raise StyleDiffError(f"Its {part}.{name} is {list(tensors[name].shape)}, not {list(slot.shape)}.")
    if extra := sorted(tensors.keys() - expected.keys()):
        warnings.warn(f"Skipped {len(extra)} unused {part} tensors, such as {extra[0]}.", stacklevel=1)
    module.load_state_dict({name: tensors[name].to(slot.dtype) for name, slot in expected.items()}, assign=True)
    return module.requires_grad_(False).eval()
