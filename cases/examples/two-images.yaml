# What is left of an image convolution that gives wrong numbers on Mesa's Rusticl with llvmpipe: one helper, called
# with two images. The kernel is right, and passes on pocl and on the emulator.
tests:
  - name: two-images
    knobs: {HELPER: [0, 1]}
    expect: {device: mesa-llvmpipe, when: HELPER == 1, status: fail, cause: wrong-result}
    code: |
      constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

      float lane(read_only image2d_t image, int2 at, int which) {
        const float4 texel = read_imagef(image, nearest, at);
        return which == 0 ? texel.x : which == 1 ? texel.y : which == 2 ? texel.z : texel.w;
      }

      kernel void add(read_only image2d_t a, read_only image2d_t b, global float* y) {
        const int2 at = (int2)(get_global_id(0), 0);
      #if HELPER
        y[at.x] = lane(a, at, at.x / 8) + lane(b, at, at.x / 8);
      #else
        y[at.x] = read_imagef(a, nearest, at).x + read_imagef(b, nearest, at).x;
      #endif
      }
    global: [4]
    args:
      - {in: a, shape: [1, 4, 1], image: true, fill: 1}
      - {in: b, shape: [1, 4, 1], image: true, fill: [10, 20, 30, 40]}
      - {out: y, shape: [1, 4, 1]}
    reference: {op: add}
