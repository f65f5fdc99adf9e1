description: Arm Mali-G710 (Pixel 7); what is assumed is the G610's
sources:
  - https://github.com/ggml-org/llama.cpp/issues/2636
  - https://github.com/GPGPUCourse/GPGPUTasks2025/pull/60
  - https://github.com/bbaranoff/OrangePi5-OpenCL, a G610, for what is assumed
like: mali-g610-g13p0
assumed: [single_fp_config, half_fp_config, address_bits, sub_group_sizes, max_work_group_size,
          max_work_item_sizes, max_mem_alloc_size, max_constant_buffer_size, max_constant_args,
          max_parameter_size, max_write_image_args, opencl_c_version, opencl_c_features, extensions, vendor_id,
          extension_versions, svm_capabilities]
device_name: Mali-G710 r0p0
platform_version: OpenCL 3.0 v1.r51p0-00eac0.5491dbbe6a8ad90707c5bca9eec07875
version: OpenCL 3.0 v1.r51p0-00eac0.5491dbbe6a8ad90707c5bca9eec07875
opencl_c_version: OpenCL C 3.0 v1.r51p0-00eac0.5491dbbe6a8ad90707c5bca9eec07875
max_compute_units: 7
max_clock_frequency: 848
# The listing gives 1,862 MiB. Valhall's drivers give the same figure for all three.
global_mem_size: 1952448512
max_mem_alloc_size: 1952448512
max_constant_buffer_size: 1952448512
global_mem_cache_size: 2097152
