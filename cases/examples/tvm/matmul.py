"""Prints the OpenCL that TVM generates for one schedule of a matrix product, with its launch sizes.

usage: matmul.py N THREADS ROWS STAGE_K
"""

import sys

import tvm
from tvm import te


def generate(n: int, threads: int, rows: int, stage_k: int) -> str:
    """A square group stages `stage_k` terms in local memory; each item computes `rows` outputs."""
    a = te.placeholder((n, n), name="a")
    b = te.placeholder((n, n), name="b")
    k = te.reduce_axis((0, n), name="k")
    c = te.compute((n, n), lambda i, j: te.sum(a[i, k] * b[k, j], axis=k), name="c")
    schedule = tvm.s_tir.Schedule(te.create_prim_func([a, b, c]).with_attr("global_symbol", "matmul"))

    product = schedule.get_sblock("c")
    i, j, terms = schedule.get_loops(product)
    group_y, item_y, row = schedule.split(i, [None, threads, rows])
    group_x, item_x = schedule.split(j, [None, threads])
    stage, term = schedule.split(terms, [None, stage_k])
    schedule.reorder(group_y, group_x, item_y, item_x, stage, term, row)
    schedule.bind(group_y, "blockIdx.y")
    schedule.bind(group_x, "blockIdx.x")
    schedule.bind(item_y, "threadIdx.y")
    schedule.bind(item_x, "threadIdx.x")
    schedule.reverse_compute_at(schedule.cache_write(product, 0, "local"), item_x)
    for operand in (0, 1):
        copy = schedule.cache_read(product, operand, "shared")
        schedule.compute_at(copy, stage)
        _, y, x = schedule.split(schedule.fuse(*schedule.get_loops(copy)[-2:]), [None, threads, threads])
        schedule.bind(y, "threadIdx.y")
        schedule.bind(x, "threadIdx.x")
    schedule.decompose_reduction(product, stage)

    # TVM's own limits are lifted, so that the device under test is the one to judge.
    limits = {"max_num_threads": 4096, "max_threads_per_block": 4096, "max_shared_memory_per_block": 1 << 20}
    module = tvm.tirx.build(schedule.mod, target=tvm.target.Target({"kind": "opencl", **limits}, host="c"))
    sizes = f"// kcheck: global={n},{n // rows} local={threads},{threads}"
    return f"{sizes}\n{module.imports[0].inspect_source()}"


if __name__ == "__main__":
    print(generate(*(int(word) for word in sys.argv[1:])))
