"""ReStyle-pSp with IR-SE50, read directly off its formulas: the peer for restyle_speed.py."""

from itertools import count, takewhile

import torch
from torch.nn import functional


class Direct:
    def __init__(self, checkpoint):
        self.tensors, self.average = checkpoint["state_dict"], checkpoint["latent_avg"][None]
        self.blocks = self.average.shape[1] // 2 - 1

    def layer(self, name):
        return self.tensors[f"{name}.weight"], self.tensors.get(f"{name}.bias")

    def style(self, name, w):
        weight, bias = self.layer(f"decoder.{name}.conv.modulation")
        return functional.linear(w, weight / 512**0.5, bias)

    def styles(self, w):
        names = ["conv1", *(f"convs.{index}" for index in range(2 * self.blocks))]
        return torch.cat([self.style(name, w[:, row]) for row, name in enumerate(names)], 1)

    def blur(self, x, kernel):
        return functional.conv2d(x, kernel.expand(x.shape[1], 1, 4, 4), padding=1, groups=x.shape[1])

    def modulated(self, name, x, w, demodulate=True, upsample=False):
        """One weight tensor per image, applied as a grouped convolution."""
        weight, images = self.tensors[f"decoder.{name}.conv.weight"], len(x)
        weight = weight * self.style(name, w)[:, None, :, None, None] / weight[0, 0].numel() ** 0.5
        if demodulate:
            weight = weight * torch.rsqrt(weight.square().sum((2, 3, 4), keepdim=True) + 1e-8)
        x = x.flatten(0, 1)[None]
        if upsample:
            x = functional.conv_transpose2d(x, weight.transpose(1, 2).flatten(0, 1), stride=2, groups=images)
            x = self.blur(x, self.tensors[f"decoder.{name}.conv.blur.kernel"])
        else:
            x = functional.conv2d(x, weight.flatten(0, 1), padding=weight.shape[-1] // 2, groups=images)
        return x[0].unflatten(0, (images, -1))

    def conv(self, name, x, w, index):
        x = self.modulated(name, x, w[:, index], upsample=index % 2 == 1)
        x = x + self.tensors[f"decoder.{name}.noise.weight"] * self.tensors[f"decoder.noises.noise_{index}"]
        return 2**0.5 * functional.leaky_relu(x + self.tensors[f"decoder.{name}.activate.bias"][:, None, None], 0.2)

    def rgb(self, name, x, w):
        return self.modulated(name, x, w, demodulate=False) + self.tensors[f"decoder.{name}.bias"]

    def view(self, w):
        x = self.conv("conv1", self.tensors["decoder.input.input"].expand(len(w), -1, -1, -1), w, 0)
        image = self.rgb("to_rgb1", x, w[:, 1])
        for block in range(self.blocks):
            for index in 2 * block, 2 * block + 1:
                x = self.conv(f"convs.{index}", x, w, index + 1)
            kernel = self.tensors[f"decoder.to_rgbs.{block}.upsample.kernel"].expand(3, 1, 4, 4)
            image = functional.conv_transpose2d(image, kernel, stride=2, padding=1, groups=3)
            image = image + self.rgb(f"to_rgbs.{block}", x, w[:, 2 * block + 3])
        return functional.adaptive_avg_pool2d(image, 256)

    def apply(self, name, x, stride=1):
        """A convolution, batch norm or PReLU, by the tensors under its name."""
        weight, bias = self.layer(name := f"encoder.{name}")
        if weight.ndim == 4:
            return functional.conv2d(x, weight, bias, stride, weight.shape[-1] // 2)
        if bias is None:
            return functional.prelu(x, weight)
        return functional.batch_norm(
            x, self.tensors[f"{name}.running_mean"], self.tensors[f"{name}.running_var"], weight, bias
        )

    def step(self, x):
        for index in range(3):
            x = self.apply(f"input_layer.{index}", x)
        for unit in takewhile(lambda unit: f"encoder.body.{unit}.res_layer.0.weight" in self.tensors, count()):
            name, stride, branch = f"body.{unit}", 2 if unit in {0, 3, 7, 21} else 1, x
            for index in range(5):
                branch = self.apply(f"{name}.res_layer.{index}", branch, stride if index == 3 else 1)
            gate = self.apply(f"{name}.res_layer.5.fc1", branch.mean((2, 3), keepdim=True)).relu()
            if unit in {3, 7, 21}:
                x = self.apply(f"{name}.shortcut_layer.1", self.apply(f"{name}.shortcut_layer.0", x, 2))
            else:
                x = x[:, :, ::stride, ::stride]
            x = x + branch * self.apply(f"{name}.res_layer.5.fc2", gate).sigmoid()
        rows = []
        for head in range(self.average.shape[1]):
            y = x
            for index in 0, 2, 4, 6:
                y = functional.leaky_relu(self.apply(f"styles.{head}.convs.{index}", y, 2))
            weight, bias = self.layer(f"encoder.styles.{head}.linear")
            rows.append(functional.linear(y.flatten(1), weight / 512**0.5, bias))
        return torch.stack(rows, 1)
