description: Qualcomm Adreno 830 (Snapdragon 8 Elite); what is assumed is mostly the 750's
sources:
  - https://github.com/ggml-org/llama.cpp/pull/14535, for the names, the driver, allocations and shared memory
  - Mesa's Freedreno driver (freedreno_devices.py), for the register rule
like: adreno-750
assumed: [peak_megaflops, max_compute_units, single_fp_config, sub_group_sizes, max_work_group_size,
          max_work_item_sizes, local_mem_size, global_mem_size, opencl_c_version, extensions, register_steps]
device_name: QUALCOMM Adreno(TM) 830
version: OpenCL 3.0 Adreno(TM) 830
driver_version: "OpenCL 3.0 QUALCOMM build: commit unknown Compiler E031.47.18.23"
opencl_c_version: OpenCL C 3.0 Adreno(TM) 830
max_compute_units: 12
max_mem_alloc_size: 1073741824
mem_base_addr_align: 1024
svm_capabilities: 11  # Coarse-grained and fine-grained buffers, and atomics.
peak_megaflops: 3700000
