// Moving a tensor between its row-major form and the form that a mobile runtime keeps it in.

//== float_texels
static void write_texel(__write_only image2d_t image, int2 position, const real* values) {
  write_imagef(image, position, vload4(0, values));
}

//== half_texels
// A driver may round either way when it writes a half image, so the values are rounded first.
static void write_texel(__write_only image2d_t image, int2 position, const real* values) {
  ushort4 bits;
  vstore_half4_rte(convert_float4(vload4(0, values)), 0, (half*)&bits);
  write_imagef(image, position, vload_half4(0, (const half*)&bits));
}

//== read_lane
__constant sampler_t texel_sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

static real read_lane(__read_only image2d_t image, int2 position, int lane) {
  const float4 texel = read_imagef(image, texel_sampler, position);
  return (real)(lane == 0 ? texel.x : lane == 1 ? texel.y : lane == 2 ? texel.z : texel.w);
}

//== pack
__kernel void ${KERNEL}(${PARAMETERS}) {
  const int item = get_global_id(0);
  const int n = item / (${BLOCKS} * ${SIZE});
  const int c = item / ${SIZE} % ${BLOCKS} * ${T}_LANES;
  const int s = item % ${SIZE};
  if (n >= ${BATCH}) return;
  real values[${T}_LANES];
  for (int lane = 0; lane < ${T}_LANES; ++lane) {
    values[lane] = c + lane < ${CHANNELS} ? ${NAME}_plain[(n * ${CHANNELS} + c + lane) * ${SIZE} + s] : 0;
  }
  ${T}_PUT(n, c, s, values);
}

//== unpack
__kernel void ${KERNEL}(${PARAMETERS}) {
  const int i = get_global_id(0);
  if (i < ${BATCH} * ${CHANNELS} * ${SIZE}) ${NAME}_plain[i] = ${T}_LOAD(i);
}
