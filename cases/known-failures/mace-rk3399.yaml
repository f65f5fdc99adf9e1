# A MACE model on an RK3399: the runtime aborted at start-up with `rpcmem_init failed`, since an allocator that only
# Qualcomm's chips have was on by default. mace-start-up.sh is written after that description, and stands in for the
# runtime. To bisect a real one, put its command line in `command:` and its switches in `knobs:`.
devices: [cpu]
tests:
  - name: start-up
    knobs:
      MACE_ENABLE_RPCMEM: [0, 1]
      WINOGRAD: [0, 2, 4]
      DATA_TYPE: [fp32_fp32, fp16_fp32]
    schedule: {MACE_ENABLE_RPCMEM: 1, WINOGRAD: 4, DATA_TYPE: fp16_fp32}
    command: [sh, mace-start-up.sh, "--winograd=${WINOGRAD}", "--data_type=${DATA_TYPE}"]
    expect: {status: fail, cause: crash, when: MACE_ENABLE_RPCMEM == 1}
