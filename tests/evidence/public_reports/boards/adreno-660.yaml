description: the Adreno 660 of the reports; its limits are taken from the 650
like: adreno-650
version: OpenCL 2.0 Adreno(TM) 660
driver_version: "OpenCL 2.0 QUALCOMM Compiler E031.38.01.08"  # The report says only that it is before E031.38.11.
