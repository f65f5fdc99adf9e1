description: Arm Mali-G52 with an OpenCL 2.0 driver
sources:
  - https://github.com/ARM-software/ComputeLibrary/issues/999
  - https://github.com/ARM-software/ComputeLibrary/issues/953
  - https://github.com/danslamer/4k-stitching (cl_test/README.md, driver g13p0), and the G610's listing, for what is assumed
  - Mesa's Panfrost driver, for the register rule
  - Arm's kernel driver (mali_kbase_config_defaults.h), for the watchdog
assumed: [peak_megaflops, profiling_timer_resolution, platform_lists_extensions, single_fp_config,
          local_mem_size, image2d_max_width, image2d_max_height, image3d_max_width, image3d_max_height,
          image3d_max_depth, image_max_array_size, image_max_buffer_size, image_pitch_alignment,
          image_base_address_alignment, max_read_image_args, max_write_image_args, max_samplers,
          max_parameter_size, mem_base_addr_align,
          sub_group_sizes]  # The width of this GPU's warps; the listings do not give it.
type: gpu
device_name: Mali-G52
platform: ARM Platform
platform_version: OpenCL 2.0 git.c8adbf9.122c9daed32dbba4b3056f41a2f23c58
vendor: ARM
vendor_id: 0x72120000
version: OpenCL 2.0 git.c8adbf9.122c9daed32dbba4b3056f41a2f23c58
driver_version: "2.0"
opencl_c_version: OpenCL C 2.0 git.c8adbf9.122c9daed32dbba4b3056f41a2f23c58
profile: FULL_PROFILE
max_compute_units: 2
max_clock_frequency: 750
sub_group_sizes: [8]
max_work_group_size: 384
max_work_item_sizes: [384, 384, 384]
single_fp_config: 63
profiling_timer_resolution: 1000
platform_lists_extensions: true
local_mem_size: 32768
local_mem_type: 2  # CL_GLOBAL
global_mem_cache_size: 262144
global_mem_cacheline_size: 64
image_support: true
image2d_max_width: 65536
image2d_max_height: 65536
image3d_max_width: 65536
image3d_max_height: 65536
image3d_max_depth: 65536
image_max_array_size: 2048
image_max_buffer_size: 65536
image_pitch_alignment: 64
image_base_address_alignment: 32
max_read_image_args: 128
max_write_image_args: 64
max_samplers: 16
max_parameter_size: 1024
mem_base_addr_align: 1024
register_steps:
  - {registers: 32, work_items: 768}
  - {registers: 64, work_items: 384}
registers_from: mali-g52
register_fit: [8.8, 1.08, 0.2]  # The Adreno's, in words.
family: [Mali-G52, Mali-G76, Mali-G31]
watchdog_milliseconds: 5000
peak_megaflops: 72000
extensions: >-
  cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
  cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_khr_3d_image_writes
  cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_fp16 cl_khr_icd cl_khr_egl_image
  cl_khr_image2d_from_buffer cl_khr_depth_images cl_khr_subgroups cl_khr_create_command_queue cl_arm_core_id
  cl_arm_printf cl_arm_thread_limit_hint cl_arm_non_uniform_work_group_size cl_arm_import_memory
  cl_arm_shared_virtual_memory
