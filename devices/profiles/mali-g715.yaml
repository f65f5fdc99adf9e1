description: Arm Mali-G715 (Pixel 8 and 9); what is assumed is mostly the G610's
sources:
  - https://github.com/rokkystudio/HASHCAT (docs/android-gpu-multimode-benchmarks.md), for the name and memory
  - https://github.com/bbaranoff/OrangePi5-OpenCL, a G610, for what is assumed
like: mali-g710
assumed: [peak_megaflops, version, opencl_c_version, max_compute_units, max_clock_frequency, local_mem_size,
          max_constant_buffer_size, image2d_max_width, image2d_max_height, image3d_max_width,
          image3d_max_height, image3d_max_depth, image_max_array_size, image_max_buffer_size,
          image_pitch_alignment, image_base_address_alignment, max_read_image_args, max_samplers,
          mem_base_addr_align, register_steps]
device_name: Mali-G715 r0p0
platform_version: OpenCL 3.0 v1.r50p0-00eac0.9d9ad95a795d1f11bf29f66a99b2792a
version: OpenCL 3.0 v1.r50p0-00eac0.9d9ad95a795d1f11bf29f66a99b2792a
opencl_c_version: OpenCL C 3.0 v1.r50p0-00eac0.9d9ad95a795d1f11bf29f66a99b2792a
# The report gives 7,678 MiB and 3,839 MiB.
global_mem_size: 8050966528
max_mem_alloc_size: 4025483264
max_constant_buffer_size: 4025483264
peak_megaflops: 1700000
