"""Blurs and fades two pictures 100 times, and blends them once on the way. Rusticl miscompiles the blend."""

import numpy as np
import pyopencl as cl

SIDE = 128
SOURCE = """
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
#define AT (int2)(get_global_id(0), get_global_id(1))

float lane(read_only image2d_t image, int2 at, int which) {
  const float4 texel = read_imagef(image, nearest, at);
  return which == 0 ? texel.x : which == 1 ? texel.y : which == 2 ? texel.z : texel.w;
}
kernel void blur(read_only image2d_t from, write_only image2d_t to) {
  float4 sum = 0;
  for (int i = 0; i < 9; ++i) sum += read_imagef(from, nearest, AT + (int2)(i % 3 - 1, i / 3 - 1));
  write_imagef(to, AT, sum / 9);
}
kernel void fade(read_only image2d_t from, write_only image2d_t to) {
  write_imagef(to, AT, pow(read_imagef(from, nearest, AT), 1.01f));
}
kernel void blend(read_only image2d_t a, read_only image2d_t b, global float* y) {
  const int2 at = AT;
  y[at.y * get_global_size(0) + at.x] = lane(a, at, at.x % 4) + lane(b, at, at.x % 4);
}
"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build()
blur, fade, blend = program.blur, program.fade, program.blend
random = np.random.default_rng(1)
flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
texel = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
first, second, scratch = (
    cl.create_image(context, flags, texel, (SIDE, SIDE), hostbuf=random.random((SIDE, SIDE, 4), np.float32))
    for _ in range(3)
)
blended = np.empty((SIDE, SIDE), np.float32)
output = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, blended.nbytes)
for step in range(100):
    for picture in first, second:
        blur(queue, blended.shape, None, picture, scratch)
        fade(queue, blended.shape, None, scratch, picture)
    if step == 60:
        blend(queue, blended.shape, None, first, second, output)
cl.enqueue_copy(queue, blended, output)
print(blended.sum())
