"""Launches one kernel again and again on the first OpenCL device, and prints its times and outputs as JSON.

usage: launch.py TEST, where TEST is JSON like a test that `kcheck capture` writes, with plain sizes.
"""

import io
import json
import resource
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
import zstandard

TYPES = {"uchar": "u1", "int": "i4", "uint": "u4", "long": "i8", "ulong": "u8", "float": "f4", "double": "f8"}


def contents(argument: dict[str, Any]) -> Any:
    fill, element = argument.get("fill", 0), TYPES[argument["type"]]
    if isinstance(fill, dict):
        with (zstandard.open if fill["file"].endswith(".zst") else open)(fill["file"], "rb") as file:
            return np.load(io.BytesIO(file.read()))
    if fill != "random":
        return np.full(argument["shape"], fill, element)
    return (
        np.random.default_rng(1).random(argument["shape"], np.float32) * (255 if element == "u1" else 1)
    ).astype(element)


def main() -> None:
    test = json.loads(sys.argv[1])
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    program = cl.Program(context, Path(test["source"]).read_text()).build(
        test.get("options", ""), cache_dir=False
    )
    kernel = cl.Kernel(program, test["kernel"])
    values, outputs = [], []
    for argument in test["args"]:
        if "scalar" in argument:
            values.append(np.array(argument["value"], TYPES[argument["type"]])[()])
            continue
        host = contents(argument)
        box = {"origin": (0, 0), "region": argument["shape"][:2]} if argument.get("image") else {}
        if box:
            pixels = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
            values.append(
                cl.create_image(context, cl.mem_flags.COPY_HOST_PTR, pixels, box["region"], hostbuf=host)
            )
        else:
            values.append(cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=host))
        if "in" not in argument:
            outputs.append((values[-1], host, box))
    kernel.set_args(*values)

    seconds: list[tuple[float, float]] = []
    total = 0.0
    while len(seconds) < 8 or sum(clock for clock, _ in seconds[1:]) < 0.4:
        clock, processor = time.perf_counter(), time.process_time()
        cl.enqueue_nd_range_kernel(queue, kernel, test["global"], test["local"])
        queue.finish()
        seconds.append((time.perf_counter() - clock, time.process_time() - processor))
        for memory, host, box in outputs if len(seconds) == 1 else []:
            cl.enqueue_copy(queue, host, memory, **box)
            total += float(np.abs(host).sum(dtype=np.float64))
    clock, processor = (statistics.median(times) for times in zip(*seconds[1:], strict=True))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(
        json.dumps(
            {"first": seconds[0][0], "clock": clock, "processor": processor, "sum": total, "peak": peak}
        )
    )


if __name__ == "__main__":
    main()
