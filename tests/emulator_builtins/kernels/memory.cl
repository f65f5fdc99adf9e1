// Each buffer and image holds 256 ints that count from 0.
kernel void vectors(global int* wrong, global const int* x) {
  CHECK(all(vload3(UNKNOWN(84), x + 1) == (int3)(253, 254, 255)));
  const int lane = get_sub_group_local_id();
  CHECK(all(intel_sub_group_block_read2((global const uint*)x) == (uint2)(lane, lane + 8)));
  ushort8 bits = 0;
  vstorea_half3_rtz((float3)(1, 2, 1e9f), UNKNOWN(1), (half*)&bits);
  CHECK(all(bits.hi == (ushort4)(0x3c00, 0x4000, 0x7bff, 0)));
  CHECK(all(vload_half2(2, (half*)&bits) == (float2)(1, 2)));
}

kernel void copies(global int* wrong, global const int* x, local int* shared) {
  event_t copied = async_work_group_strided_copy(shared, x, 50, 5, 0);
  wait_group_events(1, &copied);
  CHECK(shared[49 - get_local_id(0)] == 5 * (49 - get_local_id(0)));
}

kernel void atomics(global int* wrong, global atomic_int* x) {
  const int i = get_global_id(0);
  int expected = -1;
  CHECK(!atomic_compare_exchange_strong(x + i, &expected, 7) && expected == i);
  CHECK(atomic_compare_exchange_weak_explicit(x + i, &expected, 7, memory_order_relaxed, memory_order_relaxed));
  CHECK(atomic_fetch_min(x + i, -2) == 7 && atomic_max((global uint*)(x + i), 5u) == -2u);
  CHECK(atomic_load(x + i) == -2);
}

kernel void images(global int* wrong, read_only image2d_t image) {
  const sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  CHECK(all(get_image_dim(image) == 8) && get_image_channel_order(image) == CLK_RGBA);
  CHECK(all(as_int4(read_imagef(image, edge, (int2)(9, 1))) == (int4)(60, 61, 62, 63)));
  CHECK(all(read_imageh(image, (int2)0) == 0.0h));
}
