enum { GONE = 0, STILL_THERE = 1, CANNOT_TELL = 125 };

static int findings_count = 0;

static void Leave(int status, const char* why) {
  printf("%s: %s\n", status == GONE ? "PASS" : status == STILL_THERE ? "FAIL" : "CANNOT TELL", why);
  fflush(NULL);
  _exit(status); /* Some drivers abort a second time at exit. */
}

/* Files are looked for in the current folder, then beside the program. */
static char* ReadWhole(const char* program, const char* name, size_t* size) {
  const char* slash = strrchr(program, '/');
  char beside[4096];
  snprintf(beside, sizeof beside, "%.*s%s", slash ? (int)(slash + 1 - program) : 0, program, name);
  FILE* file = fopen(name, "rb");
  if (!file) file = fopen(beside, "rb");
  if (!file || fseek(file, 0, SEEK_END) != 0) {
    perror(name);
    Leave(CANNOT_TELL, "run this in the dump's folder");
  }
  *size = (size_t)ftell(file);
  rewind(file);
  char* bytes = (char*)calloc(*size + 1, 1);
  if (!bytes || fread(bytes, 1, *size, file) != *size) Leave(CANNOT_TELL, "a file could not be read");
  fclose(file);
  return bytes;
}

/* The elements are an .npy file's last bytes. */
static const void* ReadElements(const char* program, const char* name, size_t bytes) {
  size_t size = 0;
  if (!name) return NULL;
  const char* whole = ReadWhole(program, name, &size);
  if (size < bytes) Leave(CANNOT_TELL, "a data file is cut short");
  return whole + size - bytes;
}

static struct KcContents ContentsOf(const char* program, int index) {
  const struct KcBuffer* buffer = &kBuffers[index];
  const struct Data* data = &kData[index];
  const size_t bytes = buffer->count * KcSizeOf(buffer->type);
  struct KcContents contents = {ReadElements(program, data->input, bytes),
                                ReadElements(program, data->low_file, bytes),
                                ReadElements(program, data->high_file, bytes)};
  if (!contents.input && (buffer->role == KC_IN || buffer->role == KC_INOUT)) {
    void* seeded = malloc(bytes + 1);
    if (!seeded) Leave(CANNOT_TELL, "out of memory");
    KcFillUniform(buffer->type, seeded, buffer->count, data->low, data->high, data->step, data->seed);
    contents.input = seeded;
  }
  return contents;
}

/* With no numbers given: the device that failed, else one of its platform, else the first. `*is_alike` is 0
   for that last choice alone. */
static cl_device_id ChooseDevice(int argc, char** argv, int* is_alike) {
  cl_platform_id platforms[16];
  cl_device_id chosen = NULL;
  cl_uint platform_count = 0;
  int best = -1;
  clGetPlatformIDs(16, platforms, &platform_count);
  for (cl_uint p = 0; p < platform_count && p < 16; ++p) {
    cl_device_id devices[16];
    cl_uint count = 0;
    char platform[256] = "";
    clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof platform, platform, NULL);
    clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 16, devices, &count);
    for (cl_uint d = 0; d < count && d < 16; ++d) {
      char name[256] = "";
      clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL);
      int fit = (strcmp(platform, kFailure.platform) == 0) + 2 * (strstr(name, kFailure.device) != NULL);
      clGetPlatformInfo(platforms[p], KC_PLATFORM_SUFFIX, sizeof name, name, NULL);
      if (kFailure.emulated && strcmp(name, KC_EMULATOR_SUFFIX) == 0) fit = 4;
      if (argc > 1) fit = atoi(argv[1]) == (int)p && (argc > 2 ? atoi(argv[2]) : 0) == (int)d ? 1 : -1;
      if (fit > best) {
        chosen = devices[d];
        best = fit;
      }
    }
  }
  *is_alike = best > 0;
  return chosen;
}

static void PrintDevice(cl_device_id device) {
  char name[256] = "", version[256] = "", driver[256] = "";
  clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
  clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL);
  clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof driver, driver, NULL);
  printf("device: %s, %s, driver %s\n", name, version, driver);
}

static void OnAlarm(int number) {
  static const char kText[] = "FAIL: the driver or the kernel did not finish in time\n";
  const ssize_t written = write(STDOUT_FILENO, kText, sizeof kText - 1);
  (void)number;
  (void)written;
  _exit(STILL_THERE);
}

/* pocl aborts on too much local memory, where other drivers return an error. */
static void OnAbort(int number) {
  (void)number;
  _exit(STILL_THERE);
}

static void BeforeCall(const struct KcStep* step, void* user) {
  (void)user;
  alarm(step->phase == KC_LAUNCH || kFailure.seconds > 120 ? kFailure.seconds : 120);
}

static void AfterCheck(int index, const void* data, const struct KcFindings* found, void* user) {
  const struct KcContents* contents = (const struct KcContents*)user + index;
  const struct KcBuffer* buffer = &kBuffers[index];
  const size_t worst = (size_t)found->comparison.worst;
  findings_count += KcAnyFinding(found);
  if (found->margin_elements) {
    printf("%s: %.0f elements written outside it, the first at %.0f\n", buffer->name,
           (double)found->margin_elements, (double)found->margin_index);
  }
  if (found->changed)
    printf("%s: %.0f elements of this input changed\n", buffer->name, (double)found->changed);
  if (found->comparison.unwritten) {
    printf("%s: %.0f elements never written, the first at %.0f\n", buffer->name,
           (double)found->comparison.unwritten, (double)found->comparison.first_unwritten);
  } else if (found->comparison.wrong) {
    printf("%s: %.0f elements wrong; [%.0f] is %.9g, not in [%.9g, %.9g]\n", buffer->name,
           (double)found->comparison.wrong, (double)worst, KcLoad(buffer->type, data, worst),
           KcLoad(buffer->type, contents->low, worst), KcLoad(buffer->type, contents->high, worst));
  }
}

static void LeaveRefused(const struct KcRun* run) {
  char* log = run->step.phase == KC_BUILD ? KcBuildLog(run) : NULL;
  printf("%s%s returned %d\n", log ? log : "", run->step.call, run->step.code);
  if (KcEmulatorCount(run, KC_DEVICE_LACK_COUNT) > 0) Leave(CANNOT_TELL, "the emulator cannot run it");
  if (run->step.phase == KC_BUILD && !kFailure.in_build && !kFailure.predicted)
    Leave(CANNOT_TELL, "it no longer builds");
  Leave(STILL_THERE, "the driver refused it");
}

/* The failure was predicted from a profile, so a pass only counts on a device that is as short as the board.
 */
static void LeavePredicted(const struct KcRun* run, int is_alike) {
  cl_ulong has = 0, most_local = 0;
  if (kFailure.limit_query == CL_DEVICE_LOCAL_MEM_SIZE) {
    for (int i = 0; i < run->kernel_count; ++i) {
      cl_ulong local = 0;
      clGetKernelWorkGroupInfo(run->kernels[i], run->device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local, &local,
                               NULL);
      if (local > most_local) most_local = local;
    }
    printf("here the kernel takes %.0f bytes of local memory\n", (double)most_local);
    if (most_local > 0 && most_local <= kFailure.limit)
      Leave(GONE, "it runs, and now fits the board's limit");
  }
  if (kFailure.limit_query) {
    clGetDeviceInfo(run->device, kFailure.limit_query, sizeof has, &has, NULL);
    printf("to show the failure, the board's limit must be under %.0f; this device's is %.0f\n",
           (double)kFailure.needed, (double)has);
    is_alike = has <= kFailure.limit;
  }
  Leave(is_alike ? GONE : CANNOT_TELL,
        is_alike ? "it runs here" : "it runs here, but this is not such a board");
}

int main(int argc, char** argv) {
  static struct KcRun run;
  static struct KcContents contents[BUFFER_COUNT + 1];
  size_t size = 0;
  int is_alike = 0;
  setvbuf(stdout, NULL, _IOLBF, 0);
  printf("looking for: %s\n", kFailure.summary);
  const char* source = ReadWhole(argv[0], "kernel.cl", &size);
  if (kFailure.in_simulator) {
    /* Oclgrind tells of its findings in a log, and of none in its return codes. */
    setenv("OCLGRIND_DATA_RACES", "1", 1);
    setenv("OCLGRIND_UNINITIALIZED", "1", 1);
    setenv("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable", 1);
    setenv("OCLGRIND_LOG", "oclgrind.log", 1);
  }
  if (kFailure.emulated) {
    setenv(KC_EMULATOR_PROFILE, kFailure.emulated, 1);
    if (argc == 1) FindEmulator();
  }

  run.device = ChooseDevice(argc, argv, &is_alike);
  if (!run.device)
    Leave(CANNOT_TELL, "no such OpenCL device; usage: repro [PLATFORM [DEVICE]], counted from 0");
  PrintDevice(run.device);
  run.buffers = kBuffers;
  run.buffer_count = BUFFER_COUNT;
  run.launches = kLaunches;
  run.launch_count = LAUNCH_COUNT;
  run.before_call = BeforeCall;
  run.after_check = AfterCheck;
  run.user = contents;
  signal(SIGALRM, OnAlarm);
  if (kFailure.needed > kFailure.limit) signal(SIGABRT, OnAbort);
  if (!KcOpen(&run)) Leave(CANNOT_TELL, "the device could not be opened");
  run.exact_buffers = kFailure.in_simulator || run.emulated;
  /* Only the board can clear a prediction for certain, and only the emulator a finding of its own. */
  if (kFailure.emulated) is_alike = kFailure.predicted ? is_alike && !run.emulated : run.emulated;
  if (!KcBuild(&run, source, size, 0, kFailure.options) || !KcCreateKernels(&run)) LeaveRefused(&run);
  if (kLaunches[0].dimensions > 0) {
    if (!KcCreateBuffers(&run)) LeaveRefused(&run);
    for (int i = 0; i < BUFFER_COUNT; ++i) contents[i] = ContentsOf(argv[0], i);
    for (int turn = 0; turn < 3 && findings_count == 0; ++turn) {
      if (!KcRunRound(&run, contents, (enum KcPoison)((kFailure.poison + turn) % 3))) LeaveRefused(&run);
      findings_count += (int)KcEmulatorCount(&run, KC_DEVICE_FINDING_COUNT);
      if (kFailure.is_risk) findings_count += (int)KcEmulatorCount(&run, KC_DEVICE_RISK_COUNT);
    }
  }
  if (findings_count > 0) Leave(STILL_THERE, "the checks above failed");
  if (kFailure.in_simulator && is_alike) {
    fputs(ReadWhole(argv[0], "oclgrind.log", &size), stdout);
    if (size > 0) Leave(STILL_THERE, "Oclgrind reported the above");
  }
  if (kFailure.predicted) LeavePredicted(&run, is_alike);
  if (!KcReleaseKernelsAndBuffers(&run) || !KcReleaseProgram(&run)) LeaveRefused(&run);
  Leave(is_alike ? GONE : CANNOT_TELL,
        is_alike ? "the failure is gone" : "it runs here, but this is not the driver that failed");
  return CANNOT_TELL;
}
