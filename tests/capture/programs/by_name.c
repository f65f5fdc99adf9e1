/* Opens a vendor's library by name, as frameworks do on boards: by_name LIBRARY MODULE WORDS... */
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char** words) {
  void* module = count > 2 && dlopen(words[1], RTLD_NOW | RTLD_GLOBAL) ? dlopen(words[2], RTLD_LAZY) : NULL;
  int (*run)(int, char**) = module ? (int (*)(int, char**))dlsym(module, "main") : NULL;
  if (run) return run(count - 2, words + 2);
  fprintf(stderr, "%s\n", dlerror());
  return 8;
}
