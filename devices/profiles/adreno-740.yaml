description: Qualcomm Adreno 740 (Snapdragon 8 Gen 2); what is assumed is the 750's
sources:
  - https://github.com/ggml-org/llama.cpp/pull/10693, for the name, the driver, allocations and shared memory
  - https://github.com/CodeLinaro/llama.cpp/pull/17, for the platform
  - Mesa's Freedreno driver (freedreno_devices.py), for the register rule
like: adreno-750
assumed: [peak_megaflops, max_compute_units, single_fp_config, sub_group_sizes, max_work_group_size,
          max_work_item_sizes, local_mem_size, global_mem_size, opencl_c_version, extensions]
device_name: QUALCOMM Adreno(TM)  # Only the version has the number.
version: OpenCL 3.0 Adreno(TM) 740
driver_version: "OpenCL 3.0 QUALCOMM build: commit unknown Compiler E031.41.03.44"
opencl_c_version: OpenCL C 3.0 Adreno(TM) 740
max_mem_alloc_size: 1073741824
mem_base_addr_align: 1024
svm_capabilities: 11  # Coarse-grained and fine-grained buffers, and atomics.
peak_megaflops: 2100000
