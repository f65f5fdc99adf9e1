/* Calls CLBlast as an application would. With any argument, it calls more and larger routines. */
#include <clblast_c.h>

#include "helpers.h"

int main(int count, char** words) {
  (void)words;
  const size_t n = 61;
  OpenDevice(CL_DEVICE_TYPE_ALL);
  cl_mem a = FloatBuffer(n * n, 1), x = FloatBuffer(2 * n, 2), y = FloatBuffer(2 * n, 3),
         sum = FloatBuffer(1, 4);
  Check(CLBlastSaxpy(n, 0.3f, x, 0, 1, y, 0, 2, &queue, NULL));
  Check(CLBlastSdot(n, sum, 0, x, 0, 1, y, 0, 1, &queue, NULL));
  PrintFirst(sum);
  if (count == 1) return 0;

  const CLBlastLayout rows = CLBlastLayoutRowMajor;
  const CLBlastTranspose as_is = CLBlastTransposeNo, turned = CLBlastTransposeYes;
  const cl_float2 turn = {{0.6f, 0.8f}};
  Check(CLBlastCaxpy(n, turn, x, 0, 1, y, 0, 1, &queue, NULL));
  Check(CLBlastSgemv(rows, as_is, n, n, 1.5f, a, 0, n, x, 0, 1, 0.5f, y, 0, 1, &queue, NULL));
  Check(CLBlastSnrm2(n, sum, 0, y, 0, 1, &queue, NULL));
  Check(CLBlastiSamax(n, sum, 0, y, 0, 1, &queue, NULL));
  for (size_t m = n; m < 1000; m *= 15) {
    cl_mem left = FloatBuffer(m * m, 5), right = FloatBuffer(m * m, 6), c = FloatBuffer(m * m, 7);
    Check(
        CLBlastSgemm(rows, as_is, turned, m, m, m, 1, left, 0, m, right, 0, m, 0.5f, c, 0, m, &queue, NULL));
    PrintFirst(c);
  }
  return 0;
}
