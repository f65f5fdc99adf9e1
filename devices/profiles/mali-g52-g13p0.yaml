description: Arm Mali-G52 (RK3576) with the OpenCL 3.0 driver, g13p0
sources:
  - https://github.com/danslamer/4k-stitching (cl_test/README.md)
  - https://github.com/bbaranoff/OrangePi5-OpenCL, a G610 with this driver, for what is assumed
  - Mesa's Panfrost driver, for the register rule
like: mali-g52
assumed: [peak_megaflops, opencl_c_features, non_uniform_work_group_support, extension_versions, vendor_id]
device_name: Mali-G52 r1p0
platform_version: OpenCL 3.0 v1.g13p0-01eac0.0fd2effaec483a5f4c440d2ffa25eb7a
version: OpenCL 3.0 v1.g13p0-01eac0.0fd2effaec483a5f4c440d2ffa25eb7a
driver_version: "3.0"
opencl_c_version: OpenCL C 3.0 v1.g13p0-01eac0.0fd2effaec483a5f4c440d2ffa25eb7a
max_compute_units: 3
max_clock_frequency: 900
peak_megaflops: 145000
single_fp_config: 63
local_mem_size: 32768
# All three are the memory of the board in the listing.
global_mem_size: 8291397632
max_mem_alloc_size: 8291397632
max_constant_buffer_size: 8291397632
image2d_max_width: 65536
image2d_max_height: 65536
image3d_max_width: 65536
opencl_c_features: >-
  __opencl_c_images __opencl_c_int64 __opencl_c_3d_image_writes __opencl_c_atomic_order_acq_rel
  __opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device __opencl_c_atomic_scope_all_devices
  __opencl_c_device_enqueue __opencl_c_generic_address_space __opencl_c_pipes
  __opencl_c_program_scope_global_variables __opencl_c_read_write_images __opencl_c_subgroups
  __opencl_c_work_group_collective_functions
non_uniform_work_group_support: true
extension_versions:
  cl_khr_semaphore: 0.9.0
  cl_khr_external_semaphore: 0.9.0
  cl_khr_external_semaphore_sync_fd: 0.9.0
  cl_khr_command_buffer: 0.9.0
  cl_arm_scheduling_controls: 0.4.0
  cl_ext_image_tiling_control: 0.1.0
extensions: >-
  cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics
  cl_khr_local_int32_extended_atomics cl_khr_byte_addressable_store cl_khr_3d_image_writes
  cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_fp16 cl_khr_icd cl_khr_egl_image
  cl_khr_image2d_from_buffer cl_khr_depth_images cl_khr_subgroups cl_khr_subgroup_extended_types
  cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_ballot cl_khr_subgroup_non_uniform_arithmetic
  cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative cl_khr_subgroup_clustered_reduce
  cl_khr_il_program cl_khr_priority_hints cl_khr_create_command_queue
  cl_khr_spirv_no_integer_wrap_decoration cl_khr_extended_versioning cl_khr_device_uuid
  cl_khr_suggested_local_work_size cl_khr_extended_bit_ops cl_khr_integer_dot_product cl_khr_semaphore
  cl_khr_external_semaphore cl_khr_external_semaphore_sync_fd cl_khr_command_buffer cl_arm_core_id
  cl_arm_printf cl_arm_non_uniform_work_group_size cl_arm_import_memory cl_arm_import_memory_dma_buf
  cl_arm_import_memory_host cl_arm_integer_dot_product_int8 cl_arm_job_slot_selection
  cl_arm_scheduling_controls cl_arm_controlled_kernel_termination cl_ext_cxx_for_opencl
  cl_ext_image_tiling_control cl_ext_image_requirements_info cl_ext_image_from_buffer
