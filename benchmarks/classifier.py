"""The user's model, for benchmarks of what labelled picks are worth. Selection never sees its features."""

import json
import shutil
from functools import cache

import numpy as np
from huggingface_hub import snapshot_download
from PIL import Image
from scipy.linalg import solve

import stylediff

PROBE_SIDE, TUNING_SIDE = 128, 64


@cache
def resnet(work):
    """ResNet-18 as a space, at a third of the usual cost."""
    folder = work / "resnet-18"
    if not folder.exists():
        shutil.copytree(snapshot_download("microsoft/resnet-18", allow_patterns=["*.json", "*.safetensors"]), folder)
        settings = folder / "preprocessor_config.json"
        settings.write_text(json.dumps({**json.loads(settings.read_text()), "size": PROBE_SIDE}))
    return f"hf:{folder}"


def probe_features(images, work):
    features = stylediff.embed(images.paths, space=resnet(work)).vectors
    return features / np.linalg.norm(features, axis=1, keepdims=True)


def ridge_accuracy(gram, classes, train, test):
    """A ridge probe on one-hot targets, in the dual. `gram` has the products of the centred features."""
    known, targets = np.unique(classes[train], return_inverse=True)
    targets = np.eye(len(known))[targets]
    kernel = gram[np.ix_(train, train)] + 0.3 * np.eye(len(train), dtype=gram.dtype)
    scores = gram[np.ix_(test, train)] @ solve(kernel, targets - targets.mean(axis=0), assume_a="pos")
    return 100 * np.mean(known[(scores + targets.mean(axis=0)).argmax(axis=1)] == classes[test])


def tuned_accuracy(paths, classes, train, test, work, epochs=5):
    """All of ResNet-18, fine-tuned on small pictures."""
    import torch
    from transformers import ResNetForImageClassification

    def pixels(rows):
        pictures = np.stack([Image.open(paths[row]).convert("RGB").resize((TUNING_SIDE,) * 2) for row in rows])
        return (torch.tensor(pictures).permute(0, 3, 1, 2) / 255 - 0.45) / 0.225

    torch.manual_seed(0)
    known, targets = np.unique(classes[train], return_inverse=True)
    network = ResNetForImageClassification.from_pretrained(
        resnet(work).removeprefix("hf:"), num_labels=len(known), ignore_mismatched_sizes=True
    ).train()
    inputs, batches = pixels(train), len(train) // 16
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-4, epochs * batches)
    for _ in range(epochs):
        for rows in torch.randperm(len(train)).tensor_split(batches):
            network(inputs[rows], labels=torch.tensor(targets)[rows]).loss.backward()
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
    with torch.no_grad():
        return 100 * np.mean(known[network.eval()(pixels(test)).logits.argmax(1).numpy()] == classes[test])
