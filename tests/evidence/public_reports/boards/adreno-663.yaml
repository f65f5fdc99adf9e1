description: the Adreno 663 of the reports; its limits are taken from the 650
like: adreno-650
device_name: QUALCOMM Adreno(TM) 663
driver_version: "OpenCL 3.0 QUALCOMM build: 0855.2"
