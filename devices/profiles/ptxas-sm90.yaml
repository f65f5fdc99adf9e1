description: compile only, with ptxas, for NVIDIA H100 and H200
sources:
  - clinfo on an NVIDIA H200, driver 580.178.04
compiler: {tool: ptxas, target: sm_90}
type: gpu
device_name: NVIDIA H200
vendor: NVIDIA Corporation
version: OpenCL 3.0 CUDA
driver_version: 580.178.04
opencl_c_version: OpenCL C 1.2
profile: FULL_PROFILE
platform: NVIDIA CUDA
platform_version: OpenCL 3.0 CUDA 13.0.100
address_bits: 64
max_compute_units: 132
max_work_group_size: 1024
local_mem_size: 49152
global_mem_size: 150109880320
max_mem_alloc_size: 37527470080
max_constant_buffer_size: 65536
max_constant_args: 9
max_parameter_size: 32764
image_support: true
image2d_max_width: 32768
image2d_max_height: 32768
image3d_max_width: 16384
image3d_max_height: 16384
image3d_max_depth: 16384
single_fp_config: 191
image_max_array_size: 2048
image_max_buffer_size: 268435456
image_pitch_alignment: 0
image_base_address_alignment: 0
max_read_image_args: 256
max_write_image_args: 32
max_samplers: 32
mem_base_addr_align: 4096
registers_per_block_nv: 65536
global_mem_cache_size: 4325376
global_mem_cache_type: 2
global_mem_cacheline_size: 128
host_unified_memory: 0
local_mem_type: 1
max_clock_frequency: 1980
native_vector_width_char: 1
native_vector_width_double: 1
native_vector_width_float: 1
native_vector_width_half: 0
native_vector_width_int: 1
native_vector_width_long: 1
native_vector_width_short: 1
preferred_vector_width_char: 1
preferred_vector_width_double: 1
preferred_vector_width_float: 1
preferred_vector_width_half: 0
preferred_vector_width_int: 1
preferred_vector_width_long: 1
preferred_vector_width_short: 1
vendor_id: 0x10de
max_work_item_sizes: [1024, 1024, 64]
non_uniform_work_group_support: false
extensions: >-
  cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics
  cl_khr_local_int32_extended_atomics cl_khr_fp64 cl_khr_3d_image_writes cl_khr_byte_addressable_store
  cl_khr_icd cl_nv_compiler_options cl_nv_device_attribute_query cl_nv_pragma_unroll cl_nv_copy_opts
  cl_khr_gl_event cl_nv_create_buffer cl_khr_int64_base_atomics cl_khr_int64_extended_atomics
  cl_nv_kernel_attribute cl_khr_device_uuid cl_khr_pci_bus_info cl_khr_external_semaphore
  cl_khr_external_memory cl_khr_external_semaphore_opaque_fd cl_khr_external_memory_opaque_fd
  cl_khr_semaphore
opencl_c_features: >-
  __opencl_c_fp64 __opencl_c_images __opencl_c_int64 __opencl_c_3d_image_writes
