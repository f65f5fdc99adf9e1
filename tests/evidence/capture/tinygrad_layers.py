"""Runs layers of a language model and of ResNet at their real sizes on tinygrad's OpenCL backend."""

import numpy as np
from tinygrad import Tensor

random = np.random.default_rng(1)


def given(*shape: int) -> Tensor:
    return Tensor(random.standard_normal(shape, dtype=np.float32)).realize()


rows, logits, picture = given(8, 4096), given(1, 151936), given(1, 64, 28, 28)
for layer in (
    logits.softmax(),
    logits.log_softmax(),
    rows.layernorm(),
    rows * (rows.square().mean(-1, keepdim=True) + 1e-6).rsqrt(),
    (given(1, 4096) @ given(4096, 512)).silu(),
    rows.gelu(),
    given(1, 1000000).square().sum().sqrt(),
    picture.conv2d(given(64, 64, 3, 3), padding=1).relu(),
    picture.max_pool2d(3, 2, padding=1),
    picture.mean((2, 3)),
    given(1, 4, 32, 64).scaled_dot_product_attention(given(1, 4, 512, 64), given(1, 4, 512, 64)),
):
    print(layer.numpy().sum())
