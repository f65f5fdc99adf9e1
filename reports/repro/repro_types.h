/* Where a buffer's input and accepted range come from. */
struct Data {
  const char* input; /* An .npy file; without one, seeded values. */
  double low, high, step;
  uint64_t seed;
  const char *low_file, *high_file;
};

/* The failure as it was seen or predicted. */
struct Failure {
  const char* summary;
  const char *platform, *device;
  int in_build;
  int in_simulator;
  const char* emulated; /* Where the emulator showed it: the board's profile, or "" for none. */
  int predicted;
  cl_device_info
      limit_query; /* For a prediction: the limit that is short, where a device can be asked for it. */
  cl_ulong needed, limit;
  const char* options;
  unsigned seconds;
  enum KcPoison poison;
  int is_risk; /* The emulator's risks then count too. */
};
