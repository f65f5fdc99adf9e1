/* Where the library is there, the ICD loader is told to load it alone. */
static int OfferEmulator(const char* folder, const char* within) {
  char path[8192];
  if (!folder) return 0;
  snprintf(path, sizeof path, "%s/%s" KC_EMULATOR_LIBRARY, folder, within);
  if (access(path, R_OK) != 0) return 0;
  setenv("OCL_ICD_VENDORS", path, 1);   /* For ocl-icd. */
  setenv("OCL_ICD_FILENAMES", path, 1); /* For Khronos's loader. */
  return 1;
}

static int OfferNotedEmulator(const char* base, const char* cache) {
  char text[4096];
  if (!base) return 0;
  snprintf(text, sizeof text, "%s/%s/" KC_EMULATOR_NOTE, base, cache);
  FILE* note = fopen(text, "r");
  const int found = note && fgets(text, sizeof text, note) && OfferEmulator(text, "");
  if (note) fclose(note);
  return found;
}

/* It lies by the kcheck on PATH; and any kcheck that has run it notes its folder in the cache. */
static void FindEmulator(void) {
  const char* chosen = getenv("OCL_ICD_VENDORS");
  char* folders = strdup(getenv("PATH") ? getenv("PATH") : "");
  int found = chosen && strstr(chosen, KC_EMULATOR_LIBRARY);
  for (char* folder = folders ? strtok(folders, ":") : NULL; folder && !found; folder = strtok(NULL, ":")) {
    char name[4096];
    snprintf(name, sizeof name, "%s/kcheck", folder);
    char* program = realpath(name, NULL);
    if (program) *strrchr(program, '/') = 0;
    found = OfferEmulator(program, "") || OfferEmulator(program, "../libexec/kcheck/");
    free(program);
  }
  free(folders);
  if (!found && !OfferNotedEmulator(getenv("XDG_CACHE_HOME"), "kcheck") &&
      !OfferNotedEmulator(getenv("HOME"), ".cache/kcheck"))
    puts(
        "kcheck's emulator was not found: put kcheck on PATH, or set OCL_ICD_VENDORS "
        "to " KC_EMULATOR_LIBRARY);
}
