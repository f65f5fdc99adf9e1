description: Qualcomm Adreno 650 (Snapdragon 865)
sources:
  - https://github.com/xmrig/xmrig/issues/2383
  - ggml's OpenCL back end, for the widths of "half" and "full" sub-groups
  - Mesa's Freedreno driver (fd6_compute.cc), for the register rule
  - Qualcomm's kernel driver (adreno_dispatch.c), for the watchdog
assumed: [peak_megaflops,
          svm_capabilities]  # The Adreno 750's.
type: gpu
device_name: QUALCOMM Adreno(TM)
platform: QUALCOMM Snapdragon(TM)
platform_version: >-
  OpenCL 2.0 QUALCOMM build: commit #191610ae03 changeid #Ic907de5ed0 Date: 09/17/20 Thu Local Branch:  Remote
  Branch: refs/tags/AU_LINUX_ANDROID_LA.UM.9.12.10.00.00.582.274
vendor: QUALCOMM
vendor_id: 0x5143
version: OpenCL 2.0 Adreno(TM) 650
driver_version: >-
  OpenCL 2.0 QUALCOMM build: commit #191610ae03 changeid #Ic907de5ed0 Date: 09/17/20 Thu Local Branch:  Remote
  Branch: refs/tags/AU_LINUX_ANDROID_LA.UM.9.12.10.00.00.582.274 Compiler E031.37.12.01
opencl_c_version: OpenCL C 2.0 Adreno(TM) 650
profile: FULL_PROFILE
address_bits: 64
max_compute_units: 3
max_clock_frequency: 1  # So the driver says.
sub_group_sizes: [64, 128]
# CL_FP_INF_NAN, CL_FP_ROUND_TO_NEAREST and CL_FP_ROUND_TO_INF: denormals are flushed.
single_fp_config: 22
half_fp_config: 22
max_work_group_size: 1024
max_work_item_sizes: [1024, 1024, 1024]
local_mem_size: 32768
local_mem_type: 1  # CL_LOCAL
global_mem_size: 3992293376
max_mem_alloc_size: 998073344
host_unified_memory: 1
svm_capabilities: 11  # Coarse-grained and fine-grained buffers, and atomics.
global_mem_cache_type: 2  # CL_READ_WRITE_CACHE
global_mem_cache_size: 131072
global_mem_cacheline_size: 64
mem_base_addr_align: 1024
max_constant_buffer_size: 65536
max_constant_args: 8
max_parameter_size: 1024
image_support: true
image2d_max_width: 16384
image2d_max_height: 16384
image3d_max_width: 16384
image3d_max_height: 16384
image3d_max_depth: 2048
image_max_array_size: 2048
image_max_buffer_size: 134217728
image_pitch_alignment: 64
image_base_address_alignment: 64
max_read_image_args: 128
max_write_image_args: 64
max_samplers: 16
preferred_vector_width_char: 1
native_vector_width_char: 1
preferred_vector_width_short: 1
native_vector_width_short: 1
preferred_vector_width_int: 1
native_vector_width_int: 1
preferred_vector_width_long: 1
native_vector_width_long: 0
preferred_vector_width_half: 1
native_vector_width_half: 1
preferred_vector_width_float: 1
native_vector_width_float: 1
preferred_vector_width_double: 0
native_vector_width_double: 0
register_bytes: 16
register_pool: {registers: 8192, wave: 64}
registers_from: adreno-660
register_fit: [2.2, 0.27, 0.05]
family: ["Adreno*TM) 62[13]", "Adreno*TM) 635", "Adreno*TM) 64[2-4]", "Adreno*TM) 6[569][0-9]", "FD62[13]",
         "FD64[2-4]", "FD6[569][0-9]"]
watchdog_milliseconds: 2000
peak_megaflops: 1250000
extensions: >-
  cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
  cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_khr_3d_image_writes
  cl_img_egl_image cl_khr_depth_images cl_khr_egl_event cl_khr_egl_image cl_khr_fp16 cl_khr_gl_sharing
  cl_khr_image2d_from_buffer cl_khr_mipmap_image cl_khr_srgb_image_writes cl_khr_subgroups
  cl_qcom_create_buffer_from_image cl_qcom_ext_host_ptr cl_qcom_ion_host_ptr cl_qcom_perf_hint
  cl_qcom_other_image cl_qcom_subgroup_shuffle cl_qcom_vector_image_ops cl_qcom_extract_image_plane
  cl_qcom_android_native_buffer_host_ptr cl_qcom_protected_context cl_qcom_priority_hint
  cl_qcom_compressed_yuv_image_read cl_qcom_compressed_image cl_qcom_ext_host_ptr_iocoherent
  cl_qcom_accelerated_image_ops cl_qcom_dot_product8 cl_qcom_reqd_sub_group_size cl_qcom_recordable_queues
  cl_qcom_ml_ops
