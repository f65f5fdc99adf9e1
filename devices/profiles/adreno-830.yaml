description: Qualcomm Adreno 830 (Snapdragon 8 Elite); what is assumed is mostly the 750's
sources:
  - https://github.com/ggml-org/llama.cpp/pull/14535, for the names, the driver, allocations and shared memory
  - ggml's OpenCL back end, which broadcasts vectors in a sub-group from compiler E031.47 on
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
# The 750's, and the one that lets sub_group_broadcast take vectors.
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
  cl_khr_subgroup_extended_types
