description: Qualcomm Adreno 750 (Snapdragon 8 Gen 3)
sources:
  - https://github.com/Oblomov/clinfo/issues/92
  - https://github.com/galloty/genefer22/issues/12
  - https://github.com/altafpasha/mobilellm-engine, for compute units, work-group sizes and local memory
  - ggml's OpenCL back end, for the widths of "half" and "full" sub-groups
  - https://github.com/CodeLinaro/llama.cpp/pull/17 and BOINC/boinc issue 3613, other Adrenos, for what is assumed
  - Mesa's Freedreno driver (fd6_compute.cc), for the register rule
  - Qualcomm's kernel driver (adreno_dispatch.c), for the watchdog
assumed: [peak_megaflops,
          half_fp_config, max_constant_args, max_parameter_size,
          mem_base_addr_align, image2d_max_width, image2d_max_height, image3d_max_width, image3d_max_height,
          image3d_max_depth, image_max_array_size, image_max_buffer_size, image_pitch_alignment,
          image_base_address_alignment, max_read_image_args, max_write_image_args, max_samplers]
type: gpu
device_name: QUALCOMM Adreno(TM) 750
platform: QUALCOMM Snapdragon(TM)
platform_version: "OpenCL 3.0 QUALCOMM build: commit unknown"
vendor: QUALCOMM
vendor_id: 0x5143
version: OpenCL 3.0 Adreno(TM) 750
driver_version: "OpenCL 3.0 QUALCOMM build: commit unknown Compiler E031.45.02.06"
opencl_c_version: OpenCL C 3.0 Adreno(TM) 750
profile: FULL_PROFILE
address_bits: 64
max_compute_units: 6
# CL_FP_INF_NAN, CL_FP_ROUND_TO_NEAREST and CL_FP_ROUND_TO_INF: denormals are flushed.
single_fp_config: 22
half_fp_config: 22
sub_group_sizes: [64, 128]
max_work_group_size: 1024
max_work_item_sizes: [1024, 1024, 1024]
local_mem_size: 32768
global_mem_size: 5814714368
max_mem_alloc_size: 1073741824
host_unified_memory: 1
svm_capabilities: 11  # Coarse-grained and fine-grained buffers, and atomics.
# No max_constant_buffer_size: the Adreno 650's is 65,536, but ggml's f16 product passes far more on this GPU.
max_constant_args: 8
max_parameter_size: 1024
mem_base_addr_align: 1024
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
register_bytes: 16
register_pool: {registers: 12288, wave: 64}
registers_from: adreno-750
register_fit: [2.2, 0.27, 0.05]
family: [Adreno, "FD[6-8][0-9][0-9]"]
watchdog_milliseconds: 2000
peak_megaflops: 2800000
extensions: >-
  cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
  cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_ext_image_from_buffer
  cl_ext_image_requirements_info cl_khr_3d_image_writes cl_khr_depth_images cl_khr_egl_event
  cl_khr_egl_image cl_khr_extended_bit_ops cl_khr_fp16 cl_khr_gl_sharing cl_khr_image2d_from_buffer
  cl_khr_integer_dot_product cl_khr_mipmap_image cl_khr_srgb_image_writes cl_khr_subgroups
  cl_khr_subgroup_ballot cl_qcom_accelerated_image_ops cl_qcom_android_ahardwarebuffer_host_ptr
  cl_qcom_android_native_buffer_host_ptr cl_qcom_bfloat16_product cl_qcom_bitreverse
  cl_qcom_compressed_image cl_qcom_create_buffer_from_image cl_qcom_dmabuf_host_ptr cl_qcom_dot_product8
  cl_qcom_ext_host_ptr cl_qcom_ext_host_ptr_iocoherent cl_qcom_extended_query_image_info
  cl_qcom_extract_image_plane cl_qcom_filter_bicubic cl_qcom_ml_ops cl_qcom_other_image cl_qcom_perf_hint
  cl_qcom_priority_hint cl_qcom_protected_context cl_qcom_recordable_queues cl_qcom_reqd_sub_group_size
  cl_qcom_subgroup_shuffle cl_qcom_vector_image_ops cl_qcom_onchip_global_memory cl_qcom_large_buffer
