/* Reproduces one failure of the kernel in kernel.cl. It needs only OpenCL:

       cc repro.c -o repro -lOpenCL -lm && ./repro [PLATFORM [DEVICE]]

   The numbers count from 0; without them it looks for the device that failed. It exits 1, or dies with the
   driver, while the failure is there; 0 when it is gone; and 125 when it cannot tell, as `git bisect run`
   wants. Search for "This job" to see the buffers and launches. */
#define _XOPEN_SOURCE 700
#define CL_TARGET_OPENCL_VERSION 120
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
