description: Imagination PowerVR BXE-4-32 (VisionFive 2), driver 1.19; what is assumed is the BXM-4-64's
sources:
  - https://github.com/pocl/pocl/issues/1263
  - https://github.com/sipeed/LicheePi4A/issues/13, a BXM-4-64, for what is assumed
assumed: [profile, max_work_group_size, max_work_item_sizes, local_mem_size, max_constant_buffer_size,
          max_constant_args, max_parameter_size, image2d_max_width, image2d_max_height, image3d_max_width,
          image3d_max_height, image3d_max_depth, image_max_array_size, image_max_buffer_size,
          image_pitch_alignment, image_base_address_alignment, max_read_image_args, max_write_image_args,
          max_samplers, extensions]
type: gpu
device_name: PowerVR B-Series BXE-4-32
platform: PowerVR
platform_version: OpenCL 3.0
vendor: Imagination Technologies
vendor_id: 0x1010
version: OpenCL 3.0
driver_version: 1.19@6345021
opencl_c_version: OpenCL C 1.2
profile: EMBEDDED_PROFILE
address_bits: 64
# CL_FP_INF_NAN, CL_FP_ROUND_TO_NEAREST and CL_FP_FMA: denormals are flushed.
single_fp_config: 38
max_work_group_size: 512
max_work_item_sizes: [512, 512, 512]
local_mem_size: 4096
# On a board of 8 GiB. One allocation may take a quarter.
global_mem_size: 8310804480
max_mem_alloc_size: 2077701120
host_unified_memory: 1
svm_capabilities: 1  # Coarse-grained buffers.
mem_base_addr_align: 1024
max_constant_buffer_size: 65536
max_constant_args: 4
max_parameter_size: 1024
image_support: true
image2d_max_width: 8192
image2d_max_height: 8192
image3d_max_width: 8192
image3d_max_height: 8192
image3d_max_depth: 2048
image_max_array_size: 2048
image_max_buffer_size: 8192
image_pitch_alignment: 64
image_base_address_alignment: 64
max_read_image_args: 8
max_write_image_args: 1
max_samplers: 8
# The list is partial. Among what it leaves out are Imagination's own semaphores.
extensions: >-
  cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
  cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_khr_icd cl_khr_fp16 cles_khr_int64
  cl_khr_3d_image_writes cl_khr_depth_images cl_khr_device_uuid cl_khr_egl_image cl_khr_extended_versioning
  cl_khr_image2d_from_buffer cl_khr_mipmap_image cl_khr_priority_hints cl_khr_spir cl_khr_semaphore
  cl_khr_external_semaphore cl_khr_external_semaphore_sync_fd cl_ext_image_from_buffer cl_arm_import_memory
  cl_arm_import_memory_dma_buf cl_img_generate_mipmap cl_img_spirv cl_img_yuv_image
lacks: [cl_khr_fp64]
