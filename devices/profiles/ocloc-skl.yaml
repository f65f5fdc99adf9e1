description: compile only, with ocloc, for Intel's Gen9 graphics (Skylake to Comet Lake)
sources:
  - https://github.com/nohzen/opencl (clinfo on UHD Graphics 0x9b41)
compiler: {tool: ocloc, target: skl}
type: gpu
device_name: Intel(R) UHD Graphics [0x9b41]
vendor: Intel(R) Corporation
version: OpenCL 3.0 NEO
driver_version: 1.0.0
opencl_c_version: OpenCL C 1.2
profile: FULL_PROFILE
platform: Intel(R) OpenCL HD Graphics
platform_version: OpenCL 3.0
address_bits: 64
max_compute_units: 24
max_work_group_size: 256
local_mem_size: 65536
global_mem_size: 6225420288
max_mem_alloc_size: 3112710144
max_constant_buffer_size: 3112710144
max_constant_args: 8
max_parameter_size: 2048
image_support: true
image2d_max_width: 16384
image2d_max_height: 16384
image3d_max_width: 16384
image3d_max_height: 16384
image3d_max_depth: 2048
single_fp_config: 191
half_fp_config: 63
image_max_array_size: 2048
image_max_buffer_size: 194544384
image_pitch_alignment: 4
image_base_address_alignment: 4
max_read_image_args: 128
max_write_image_args: 128
max_samplers: 16
mem_base_addr_align: 1024
global_mem_cache_size: 524288
global_mem_cache_type: 2
global_mem_cacheline_size: 64
host_unified_memory: 1
local_mem_type: 1
max_clock_frequency: 1100
native_vector_width_char: 16
native_vector_width_double: 1
native_vector_width_float: 1
native_vector_width_half: 8
native_vector_width_int: 4
native_vector_width_long: 1
native_vector_width_short: 8
preferred_vector_width_char: 16
preferred_vector_width_double: 1
preferred_vector_width_float: 1
preferred_vector_width_half: 8
preferred_vector_width_int: 4
preferred_vector_width_long: 1
preferred_vector_width_short: 8
vendor_id: 0x8086
sub_group_sizes: [8, 16, 32]
max_work_item_sizes: [256, 256, 256]
extensions: >-
  cl_khr_byte_addressable_store cl_khr_fp16 cl_khr_global_int32_base_atomics
  cl_khr_global_int32_extended_atomics cl_khr_icd cl_khr_local_int32_base_atomics
  cl_khr_local_int32_extended_atomics cl_intel_command_queue_families cl_intel_subgroups
  cl_intel_required_subgroup_size cl_intel_subgroups_short cl_khr_spir cl_intel_accelerator
  cl_intel_driver_diagnostics cl_khr_priority_hints cl_khr_throttle_hints cl_khr_create_command_queue
  cl_intel_subgroups_char cl_intel_subgroups_long cl_khr_il_program cl_intel_mem_force_host_memory
  cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_ballot
  cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative
  cl_khr_subgroup_clustered_reduce cl_intel_device_attribute_query cl_khr_suggested_local_work_size
  cl_khr_fp64 cl_khr_subgroups cl_intel_spirv_device_side_avc_motion_estimation
  cl_intel_spirv_media_block_io cl_intel_spirv_subgroups cl_khr_spirv_no_integer_wrap_decoration
  cl_intel_unified_shared_memory cl_khr_mipmap_image cl_khr_mipmap_image_writes cl_intel_planar_yuv
  cl_intel_packed_yuv cl_intel_motion_estimation cl_intel_device_side_avc_motion_estimation
  cl_intel_advanced_motion_estimation cl_khr_int64_base_atomics cl_khr_int64_extended_atomics
  cl_khr_image2d_from_buffer cl_khr_depth_images cl_khr_3d_image_writes cl_intel_media_block_io
  cl_intel_va_api_media_sharing cl_intel_sharing_format_query cl_khr_pci_bus_info
opencl_c_features: >-
  __opencl_c_int64 __opencl_c_3d_image_writes __opencl_c_images __opencl_c_read_write_images
  __opencl_c_atomic_order_acq_rel __opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_all_devices
  __opencl_c_atomic_scope_device __opencl_c_generic_address_space __opencl_c_program_scope_global_variables
  __opencl_c_work_group_collective_functions __opencl_c_subgroups __opencl_c_pipes __opencl_c_fp64
