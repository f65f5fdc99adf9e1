#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))

global int counts[4];
global int* global pointer = counts + 1;

kernel void a_pointer_in_a_program_variable(global int* y) {
  y[I] = pointer[2];
  y[I] = pointer[3];  // finds out-of-bounds: read outside global array counts
}

kernel void a_program_variable(global int* y) {
  if (I < 2) counts[0] = I + 1;  // finds data-race: write-write race on global array counts
}

kernel void any_address_space(global int* y) {
  local int tile[32];
  int mine[1], nothing;
  int* place = I % 3 == 0 ? (int*)(y + I) : I % 3 == 1 ? (int*)(tile + L) : (int*)mine;
  if (to_global(place) == 0) *place = nothing;
  *place = nothing;  // finds uninitialized-read: uninitialized value of nothing is written to argument y
}

kernel void release_and_acquire(global atomic_int* flag, global int* x, global int* y) {
  if (I == 0) {
    x[0] = 5;
    atomic_store_explicit(flag, 1, memory_order_release);
  }
  if (I == 40 && atomic_load_explicit(flag, memory_order_acquire) == 1) y[0] = x[0];
}

kernel void a_write_after_the_release(global atomic_int* flag, global int* x, global int* y) {
  if (I == 0) {
    atomic_store_explicit(flag, 1, memory_order_release);
    x[0] = 5;
  }
  if (I == 40 && atomic_load(flag) == 1) y[0] = x[0];  // finds data-race: read-write race on argument x between work-groups
}

kernel void relaxed_atomics_order_nothing(global atomic_int* flag, global int* x, global int* y) {
  if (I == 0) {
    x[0] = 5;
    atomic_store_explicit(flag, 1, memory_order_relaxed);
  }
  if (I == 40 && atomic_load(flag) == 1) y[0] = x[0];  // finds data-race: read-write race on argument x between work-groups
}

kernel void a_fence_for_the_group_alone(global atomic_int* flag, global int* x, global int* y) {
  if (I == 0) {
    x[0] = x[1] = 5;
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_work_group);
    atomic_store_explicit(flag, 1, memory_order_relaxed);
  }
  if (I == 8 && atomic_load(flag) == 1) y[1] = x[1];
  if (I == 40 && atomic_load(flag) == 1) y[0] = x[0];  // finds data-race: read-write race on argument x between work-groups
}

kernel void a_counter_for_each_group(global atomic_int* count) {
  atomic_fetch_add_explicit(count + get_group_id(0), 1, memory_order_relaxed, memory_scope_work_group);
  atomic_fetch_add_explicit(count + 2, 1, memory_order_relaxed, memory_scope_device);
}

kernel void a_counter_of_too_narrow_a_scope(global atomic_int* count) {
  atomic_fetch_add_explicit(count, 1, memory_order_relaxed, memory_scope_work_group);  // finds data-race: write-write race on argument count between work-groups
}

kernel void an_image_that_is_read_and_written(read_write image2d_t x) {
  write_imagef(x, (int2)(I % 8, I / 8), 1.0f);
  work_group_barrier(CLK_IMAGE_MEM_FENCE);
  const float4 other = read_imagef(x, (int2)(I % 8 ^ 1, I / 8));
  if (L == 31) write_imagef(x, (int2)(I % 8, I / 8), other);  // finds data-race: read-write race on image x
}

kernel void a_block(global int* x, global int* y) {
  const int first = I;
  int (^at)(int) = ^(int i) {
    return x[first + i];  // finds out-of-bounds: read outside argument x
  };
  y[I] = at(193);
}

kernel void handed_over_by_relaxed_atomics(global atomic_int* done, global int* part, global int* y) {
  if (get_local_id(0) == 0) part[get_group_id(0)] = 5;
  work_group_barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0 && atomic_fetch_add_explicit(done, 1, memory_order_relaxed) == 1)
    *y = part[1 - get_group_id(0)];  // finds risk of data-race: read-write race on argument part between work-groups, ordered only by relaxed atomics, which need release and acquire order
}

kernel void an_image_under_its_own_fence(read_write image2d_t tile, global float4* y) {
  const int at = get_global_id(0);
  write_imagef(tile, (int2)(at % 8, at / 8), (float4)(1));
  work_group_barrier(CLK_IMAGE_MEM_FENCE);
  y[at] = read_imagef(tile, (int2)(7 - at % 8, at / 8));
}

kernel void an_image_under_the_global_fence(read_write image2d_t tile, global float4* y) {
  const int at = get_global_id(0);
  write_imagef(tile, (int2)(at % 8, at / 8), (float4)(1));
  work_group_barrier(CLK_GLOBAL_MEM_FENCE);
  y[at] = read_imagef(tile, (int2)(7 - at % 8, at / 8));  // finds risk of data-race: read-write race on image tile, ordered only by a barrier that lacks CLK_IMAGE_MEM_FENCE
}

kernel void its_own_pixel_with_no_fence(read_write image2d_t image, global float* y) {
  write_imagef(image, (int2)(I % 8, I / 8), 9.0f);
  y[I] = read_imagef(image, (int2)(I % 8, I / 8)).x;  // finds data-race: image image is read after a write with no CLK_IMAGE_MEM_FENCE
}

kernel void its_own_pixel_after_a_fence(read_write image2d_t image, global float* y) {
  write_imagef(image, (int2)(I % 8, I / 8), read_imagef(image, (int2)(I % 8, I / 8)) + 1.0f);
  atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
  y[I] = read_imagef(image, (int2)(I % 8, I / 8)).x;
}

kernel void a_local_argument_as_a_wider_type(local float* tile, global float* y) {
  if (get_local_id(0) < 8) ((local float4*)tile)[get_local_id(0)] = 1.0f;  // finds risk of misaligned-access: local argument tile is not declared with the alignment that is used
}

kernel void a_stored_pointer_that_strayed_far(global int* x, global int* y) {
  global int* kept[2] = {x + 32768, y};
  *kept[I > 63] = 1;  // finds out-of-bounds: write outside argument x
}
