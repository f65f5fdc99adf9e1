"""Trains a small convolutional network for two steps on tinygrad's OpenCL backend, and prints the losses."""

import numpy as np
from tinygrad import Context, Tensor, nn


class Network:
    def __init__(self) -> None:
        self.first = nn.Conv2d(1, 4, 3, padding=1)
        self.norm = nn.BatchNorm(4)
        self.second = nn.Conv2d(4, 8, 3)
        self.last = nn.Linear(8 * 4 * 4, 10)

    def __call__(self, x: Tensor) -> Tensor:
        x = self.norm(self.first(x)).relu().max_pool2d()
        return self.last(self.second(x).gelu().flatten(1))


Tensor.manual_seed(1)
random = np.random.default_rng(1)
network = Network()
optimizer = nn.optim.SGD(nn.state.get_parameters(network), lr=0.1)
with Context(TRAINING=1):
    for _ in range(2):
        images = Tensor(random.standard_normal((4, 1, 12, 12), dtype=np.float32))
        labels = Tensor(random.integers(10, size=4, dtype=np.int32))
        optimizer.zero_grad()
        loss = network(images).sparse_categorical_crossentropy(labels).backward()
        loss.realize(*optimizer.schedule_step())
        print(loss.item())
