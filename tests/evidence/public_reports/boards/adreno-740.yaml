description: the Adreno 740 of the reports; its limits are taken from the 750
like: adreno-750
device_name: QUALCOMM Adreno(TM)
version: OpenCL 3.0 Adreno(TM) 740
opencl_c_version: OpenCL C 3.0 Adreno(TM) 740
driver_version: "OpenCL 3.0 QUALCOMM build: 0676.77.1 Compiler E031.41.03.64"
