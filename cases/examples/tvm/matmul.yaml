# TVM folds a schedule into the kernel's index arithmetic, so kcheck calls TVM again for each schedule that it tries.
# This one stages 8,192 bytes in local memory: fine on a CPU, too much for a PowerVR G6230.
#
#   pip install apache-tvm==0.27.0.post1
#   kcheck run cases/examples/tvm/matmul.yaml --device cpu --device powervr-g6230
tests:
  - name: tvm-matmul
    generator: [python3, matmul.py, "${N}", "${THREADS}", "${ROWS}", "${STAGE_K}"]
    params: {N: 128}
    knobs:
      THREADS: [8, 16]
      ROWS: [1, 2]
      STAGE_K: [16, 32, 64]
    where: ["N % (THREADS * ROWS) == 0"]
    schedule: {THREADS: 16, ROWS: 1, STAGE_K: 64}
    args: [{in: a, shape: [N, N]}, {in: b, shape: [N, N]}, {out: c, shape: [N, N]}]
    reference: {op: matmul}
