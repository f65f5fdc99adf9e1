description: Broadcom VideoCore VII (Raspberry Pi 5) with Mesa's Rusticl; what is assumed is the VI's
sources:
  - https://github.com/ilya-zlobintsev/LACT/issues/992, for the platform
  - clinfo on Mesa 26.1.6's own V3D 4.2 driver, which drives this GPU too, for what is assumed
like: videocore6
assumed: [max_work_group_size, max_work_item_sizes, local_mem_size, max_mem_alloc_size,
          max_constant_buffer_size, max_constant_args, max_parameter_size, image_support, single_fp_config,
          mem_base_addr_align, address_bits, extensions, opencl_c_features, register_steps]
device_name: V3D 7.1.7.0
