description: Arm Mali-G52
sources:
  - https://github.com/ARM-software/ComputeLibrary/issues/999
  - https://github.com/ARM-software/ComputeLibrary/issues/953
  - Mesa's Panfrost driver, for the register rule
type: gpu
vendor: ARM
version: OpenCL 2.0
opencl_c_version: OpenCL C 2.0
max_work_group_size: 384
max_work_item_sizes: [384, 384, 384]
register_steps:
  - {registers: 32, work_items: 768}
  - {registers: 64, work_items: 384}
extensions:
  - cl_khr_byte_addressable_store
  - cl_khr_global_int32_base_atomics
  - cl_khr_global_int32_extended_atomics
  - cl_khr_local_int32_base_atomics
  - cl_khr_local_int32_extended_atomics
  - cl_khr_fp16
lacks: [cl_khr_fp64]
