/* A library that is linked with this never destroys its static objects. A program may exit while another of
   its threads is in a build or a launch, which would then use what the exit had freed. */
int __wrap___cxa_atexit(void (*destroy)(void*), void* object, void* library) {
  (void)destroy;
  (void)object;
  (void)library;
  return 0;
}
