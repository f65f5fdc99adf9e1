# Register rules for listings of Adrenos that have no profile. From Mesa's freedreno_devices.py, a pool is
# reg_size_vec4 times threadsize_base times wave_granularity.
- like: adreno-650
  family: ["Adreno*TM) 3[0-9][0-9]", "FD3[0-9][0-9]"]
  register_pool: {registers: 1536, wave: 8}
  assumed: [register_steps]  # Mesa marks these as not confirmed.
- like: adreno-650
  family: ["Adreno*TM) 4[0-9][0-9]", "FD4[0-9][0-9]"]
  register_pool: {registers: 3072, wave: 32}
  assumed: [register_steps]
- like: adreno-650
  family: ["Adreno*TM) 5[0-9][0-9]", "FD5[0-9][0-9]"]
  register_pool: {registers: 4096, wave: 32}
- like: adreno-650
  family: ["Adreno*TM) 605", "Adreno*TM) 610", FD605, FD610]
  register_pool: {registers: 3072, wave: 64}
- like: adreno-650
  family: ["Adreno*TM) 608", "Adreno*TM) 61[23]", FD608, "FD61[23]"]
  register_pool: {registers: 2048, wave: 64}
- like: adreno-650
  family: ["Adreno*TM) 70[24]", "FD70[24]"]
  register_pool: {registers: 1024, wave: 16}
