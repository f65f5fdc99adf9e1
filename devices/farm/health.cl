// A board is trusted only while it builds and runs this.
kernel void kcheck_health(global int* y) {
  const int i = get_global_id(0);
  y[i] = 3 * i + 1;
}
