description: the Mali-G610 of the reports, written out so that every release of kcheck can read it
like: mali-g610
device_name: Mali-G610 r0p0
platform_version: OpenCL 3.0 v1.g13p0-01eac0
version: OpenCL 3.0 v1.g13p0-01eac0
driver_version: "3.0"
opencl_c_version: OpenCL C 3.0 v1.g13p0-01eac0
