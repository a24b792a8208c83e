"""FID and its family."""

import contextlib
import io

import numpy as np
from common import print_row
from PIL import Image

import stylediff
from jobs.timing import command, no_cached_vectors, path_list, print_ratio, seconds


def features(count, seed):
    """Correlated and not negative, as a network's are."""
    rng, mixing = np.random.default_rng(seed), np.random.default_rng(0).standard_normal((128, 2048), np.float32) / 11
    noise = rng.standard_normal((count, 2048), np.float32)
    return np.abs(rng.standard_normal((count, 128), np.float32) @ mixing + (0.5 + 0.05 * seed) * noise)


def usual_distance(x, y, by):
    from scipy.linalg import sqrtm

    first, second = np.cov(x, rowvar=False), np.cov(y, rowvar=False)
    product, gap = first @ second, x.mean(axis=0, dtype=float) - y.mean(axis=0, dtype=float)
    root = np.trace(sqrtm(product)) if by == "sqrtm" else np.sqrt(np.linalg.eigvals(product).astype(complex)).sum()
    return gap @ gap + np.trace(first) + np.trace(second) - 2 * root.real


def torchmetrics_score(kind, x, y):
    import torch

    given = torch.nn.Identity()
    given.num_features = x.shape[1]
    metric = kind(feature=given)
    metric.update(torch.from_numpy(x), real=True)
    metric.update(torch.from_numpy(y), real=False)
    return metric.compute()


def frechet(photos, work):
    from torchmetrics.image.fid import FrechetInceptionDistance

    for count in 500, 5000:
        x, y = features(count, 1), features(count, 2)
        ours, value = seconds(lambda x=x, y=y: stylediff.frechet_distance(x, y), 3), stylediff.frechet_distance(x, y)
        peers = {by: lambda x=x, y=y, by=by: usual_distance(x, y, by) for by in ("eigvals", "sqrtm")}
        peers["torchmetrics"] = lambda x=x, y=y: float(torchmetrics_score(FrechetInceptionDistance, x, y))
        for name, peer in peers.items():
            values = []
            theirs = seconds(lambda peer=peer, values=values: values.append(peer()))
            print_ratio(f"{count:,} x 2,048", ours, name, theirs, f"differs by {abs(values[0] / value - 1):.0e}")


def other_scores(photos, work):
    from prdc import compute_prdc
    from torchmetrics.image.kid import KernelInceptionDistance

    for count in 1000, 5000:
        x, y = features(count, 1), features(count, 2)
        ours = {
            only: seconds(lambda x=x, y=y, only=only: stylediff.metrics(x, y, only=only)) for only in ("kid", "prdc")
        }
        theirs = seconds(lambda x=x, y=y: torchmetrics_score(KernelInceptionDistance, x, y))
        print_ratio(f"KID, {count:,} a side", ours["kid"], "torchmetrics", theirs)
        with contextlib.redirect_stdout(io.StringIO()):
            theirs = seconds(lambda x=x, y=y: compute_prdc(x, y, 5))
        print_ratio(f"precision to coverage, {count:,} a side", ours["prdc"], "prdc", theirs)


def scores_at_scale(photos, work):
    for seed in 1, 2:
        np.save(work / f"{seed}.npy", features(50_000, seed))
    took, peak = command("metrics", work / "1.npy", work / "2.npy", "--json")
    print_row("every score, 50,000 a side", f"{took:.0f} s", f"{peak:.0f} MB")


def as_the_tools_do(weights, *lists):
    """Eager float32 with separate batch norms, batches of 50, and sqrtm."""
    import torch
    from torch.nn import functional

    from stylediff.encoders.inception_layers import Network
    from stylediff.encoders.inception_torch import TorchInception

    tensors = torch.load(weights)

    class Eager(TorchInception):
        def conv(self, x, name, stride, padded):
            weight = tensors[f"{name}.conv.weight"]
            padding = [side // 2 * (padded and stride == 1) for side in weight.shape[2:]]
            norm = (tensors[f"{name}.bn.{part}"] for part in ("running_mean", "running_var", "weight", "bias"))
            return functional.batch_norm(functional.conv2d(x, weight, None, stride, padding), *norm, eps=0.001)

    @torch.inference_mode()
    def read(paths):
        images = (
            torch.tensor(np.asarray(Image.open(path).convert("RGB"))).permute(2, 0, 1)[None] / 255 for path in paths
        )
        batch = torch.cat([functional.interpolate(image, (299, 299), mode="bilinear") for image in images]).contiguous()
        return Network(Eager(None, 2048, "cpu")).maps(2 * batch - 1, 2048).mean((2, 3)).numpy()

    sets = [file.read_text().split("\n") for file in lists]
    x, y = (np.vstack([read(paths[start : start + 50]) for start in range(0, len(paths), 50)]) for paths in sets)
    return usual_distance(x, y, "sqrtm")


def folder_to_fid(photos, work):
    """With seeded weights."""
    import torch
    from golden_models import golden, state_dict

    torch.save(state_dict(golden("inception")[0]), weights := work / "inception.pth")
    size, values = 100, []
    lists = path_list(photos[:size], work / "a.txt"), path_list(photos[size : 2 * size], work / "b.txt")
    # The network is converted once.
    stylediff.metrics(photos[-2:], photos[-4:-2], weights=weights, only="fid")
    with no_cached_vectors():
        ours, peak = command("metrics", *lists, "--weights", weights, "--json")
        value = stylediff.metrics(*lists, weights=weights, only="fid").frechet_distance
    theirs = seconds(lambda: values.append(as_the_tools_do(weights, *lists)))
    print_ratio(
        f"{size} a side", ours, "eager", theirs, f"{peak:.0f} MB", f"differs by {abs(values[0] / value - 1):.0e}"
    )
