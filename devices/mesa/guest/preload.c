/* What Mesa needs besides its drm-shim, to run from a folder and with no GPU. */
#define _GNU_SOURCE /* NOLINT: for RTLD_NEXT. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-identifier-naming): these names are libc's and libdrm's. */

/* Mesa reads libclc from a fixed place. */
int open64(const char* path, int flags, int mode) {
  int (*const next)(const char*, int, ...) = (int (*)(const char*, int, ...))dlsym(RTLD_NEXT, "open64");
  const char* root = getenv("KCHECK_MESA_ROOT");
  char moved[4096];
  if (root == NULL || strstr(path, "/clc/") == NULL || strncmp(path, "/usr/", 5) != 0)
    return next(path, flags, mode);
  snprintf(moved, sizeof moved, "%s%s", root, path);
  return next(moved, flags, mode);
}

/* The shim gives Panfrost no fence, and a kernel with a constant table waits for one. */
int drmSyncobjExportSyncFile(int device, unsigned handle, int* fence) {
  (void)device, (void)handle;
  *fence = open64("/dev/null", 0, 0);
  return 0;
}

/* NOLINTEND(readability-identifier-naming) */
