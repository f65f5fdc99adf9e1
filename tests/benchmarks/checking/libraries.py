"""Runs one workload of OpenCV, tinygrad or CLBlast at a real size, for `kcheck capture` to take its kernel.

usage: libraries.py NAME. Without a name it lists them.
"""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

RANDOM = np.random.default_rng(1)


def opencv(work: Callable[[Any, Any], Any], channels: int = 1, element: type = np.uint8) -> None:
    import cv2

    def frame() -> Any:
        return cv2.UMat(
            RANDOM.integers(8 if element == np.float32 else 256, size=(1080, 1920, channels)).astype(element)
        )

    work(cv2, frame).get()


def tinygrad(work: Callable[[Any], Any]) -> None:
    from tinygrad import Tensor

    work(lambda *shape: Tensor(RANDOM.standard_normal(shape, dtype=np.float32)).realize()).numpy()


def clblast(routine: str, size: int) -> None:
    # Through the system's loader, which CLBlast uses, and not the one that comes with pyopencl.
    opencl = ctypes.CDLL("libOpenCL.so.1")

    def create(kind: str, *arguments: Any) -> ctypes.c_void_p:
        function = getattr(opencl, "clCreate" + kind)
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments, None))

    platform, device = ctypes.c_void_p(), ctypes.c_void_p()
    opencl.clGetPlatformIDs(1, ctypes.byref(platform), None)
    opencl.clGetDeviceIDs(platform, ctypes.c_uint64(0xFFFFFFFF), 1, ctypes.byref(device), None)
    context = create("Context", None, 1, ctypes.byref(device), None, None)
    queue = create("CommandQueue", context, device, ctypes.c_uint64(0))
    values = RANDOM.random(size * size, dtype=np.float32)
    copied = (ctypes.c_uint64(32), ctypes.c_size_t(values.nbytes), ctypes.c_void_p(values.ctypes.data))
    a, b, c = (create("Buffer", context, *copied) for _ in range(3))
    n, zero, one, half = ctypes.c_size_t(size), ctypes.c_size_t(0), ctypes.c_size_t(1), ctypes.c_float(0.5)
    by_columns, as_given = 102, 111
    arguments = {
        "Sgemm": [by_columns, as_given, as_given, n, n, n, half, a, zero, n, b, zero, n, half, c, zero, n],
        "Sgemv": [by_columns, as_given, n, n, half, a, zero, n, b, zero, one, half, c, zero, one],
    }[routine]
    function = getattr(ctypes.CDLL("libclblast.so.1"), "CLBlast" + routine)
    if function(*arguments, ctypes.byref(queue), None) != 0:
        sys.exit(f"{routine} failed")
    opencl.clFinish(queue)


WORKLOADS: dict[str, Callable[[], None]] = {
    "opencv-add": lambda: opencv(lambda cv2, frame: cv2.add(frame(), frame()), 3),
    "opencv-grey": lambda: opencv(lambda cv2, frame: cv2.cvtColor(frame(), cv2.COLOR_BGR2GRAY), 3),
    "opencv-resize": lambda: opencv(lambda cv2, frame: cv2.resize(frame(), (1280, 720)), 3),
    "opencv-median": lambda: opencv(lambda cv2, frame: cv2.medianBlur(frame(), 3)),
    "opencv-exp": lambda: opencv(lambda cv2, frame: cv2.exp(frame()), 1, np.float32),
    "tinygrad-conv": lambda: tinygrad(
        lambda given: given(1, 64, 56, 56).conv2d(given(64, 64, 3, 3), padding=1).relu()
    ),
    "tinygrad-matvec": lambda: tinygrad(lambda given: given(1, 2048) @ given(2048, 2048)),
    "tinygrad-gelu": lambda: tinygrad(lambda given: given(512, 3072).gelu()),
    "tinygrad-pool": lambda: tinygrad(lambda given: given(4, 64, 112, 112).max_pool2d(3, 2, padding=1)),
    "clblast-gemm": lambda: clblast("Sgemm", 512),
    "clblast-gemv": lambda: clblast("Sgemv", 2048),
}

if __name__ == "__main__":
    WORKLOADS[sys.argv[1]]() if len(sys.argv) > 1 else print(*WORKLOADS)
