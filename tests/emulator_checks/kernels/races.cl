#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))

kernel void an_exchange(global int* y) {
  local int tile[32];
  tile[L] = I;
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = tile[31 - L];
}

kernel void no_barrier_before_a_read(global int* y) {
  local int tile[32];
  tile[L] = I;
  y[I] = tile[max(L - 1, 0)];  // finds data-race: read-write race on local array tile
}

kernel void no_barrier_before_the_next_write(global int* y) {
  local int tile[32];
  int sum = 0;
  for (int round = 0; round < 2; ++round) {
    tile[L] = I + round;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i <= L; ++i) sum += tile[L - i];  // finds data-race: read-write race on local array tile
  }
  y[I] = sum;
}

kernel void the_last_of_many_readers_writes(global int* y) {
  local int shared;
  if (L == 0) shared = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = shared;
  if (L == 31) shared = 2;  // finds data-race: read-write race on local variable shared
}

kernel void a_global_fence_for_local_memory(global int* y) {
  local int tile[32];
  tile[L] = I;
  barrier(CLK_GLOBAL_MEM_FENCE);
  y[I] = tile[31 - L];  // finds data-race: read-write race on local array tile
}

kernel void a_local_fence_for_global_memory(global int* x, global int* y) {
  x[I] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = x[I ^ 1];  // finds data-race: read-write race on argument x
}

kernel void a_global_fence(global int* x, global int* y) {
  x[I] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  y[I] = x[I ^ 1];
}

kernel void a_fence_is_no_barrier(global int* y) {
  local int tile[32];
  tile[L] = I;
  mem_fence(CLK_LOCAL_MEM_FENCE);
  y[I] = tile[0];  // finds data-race: read-write race on local array tile
}

kernel void a_barrier_does_not_reach_other_groups(global int* x, global int* y) {
  x[I] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  y[I] = x[L];  // finds data-race: read-write race on argument x between work-groups
}

kernel void a_later_group_writes_what_both_read(global int* x, global int* y) {
  y[I] = x[0];
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (I == 63) x[0] = 5;  // finds data-race: read-write race on argument x between work-groups
}

kernel void different_values(global int* y) {
  y[I / 2] = I;  // finds data-race: write-write race on argument y
}

kernel void different_values_from_two_groups(global int* y) {
  y[L] = I;  // finds data-race: write-write race on argument y between work-groups
}

kernel void equal_values(global int* y) {
  local int flag;
  flag = 7;
  barrier(CLK_LOCAL_MEM_FENCE);
  y[0] = flag;
}

kernel void equal_values_and_then_another(global int* y) {
  if (I < 32) y[0] = 1;
  if (I == 31) y[0] = 2;  // finds data-race: write-write race on argument y
}

kernel void a_flag_cleared_with_no_barrier(global int* y) {
  local int found;
  if (L == 0) found = 0;
  found = 1;  // finds data-race: write-write race on local variable found
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = found;
}

kernel void a_flag_cleared_by_one_group(global int* y) {
  if (I == 0) y[0] = 0;
  barrier(CLK_GLOBAL_MEM_FENCE);
  y[0] = 1;  // finds data-race: write-write race on argument y between work-groups
}

kernel void a_flag_cleared_before_a_barrier(global int* y) {
  local int found;
  if (L == 0) found = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  found = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = found;
}

kernel void an_equal_value_after_another(global int* y) {
  for (int j = 0; j < 2; ++j)
    if (I == 9) y[0] = j;  // finds data-race: write-write race on argument y
  if (I == 3) y[0] = 1;
}

kernel void neighbouring_bytes(global char* y) { y[I] += 1; }

kernel void a_byte_of_anothers_word(global int* y) {
  if (I == 0) y[0] = 1;
  if (I == 1) ((global char*)y)[2] = 9;  // finds data-race: write-write race on argument y
}

kernel void lanes_of_one_vector(global int4* y) {
  if (I % 3 == 0) y[I / 3].x += 1;
  if (I % 3 == 1) y[I / 3].y = I;
  if (I % 3 == 2) y[I / 3].zw = (int2)(I, y[I / 3].z);
}

kernel void lanes_that_are_chosen_at_run_time(global int4* y, global int3* z) {
  local float8 rows[4];
  rows[L / 8][L % 8] = L;
  y[I / 4][I % 4] += rows[L / 8][L % 8];
  z[I / 3][I % 3] = z[I / 3][I % 3] + 1;
}

kernel void the_same_chosen_lane(global int4* y, global int4* z, global int* w) {
  y[I / 4][I % 2] = I;  // finds data-race: write-write race on argument y
  if (I == 0) z[0][I + 2] = 7;
  if (I == 1) w[0] = z[0][I + 1];  // finds data-race: read-write race on argument z
}

kernel void the_same_lane(global int4* y) {
  y[I / 2].y = I;  // finds data-race: write-write race on argument y
}

kernel void in_place(global int* x) {
  for (int i = 0; i < 3; ++i) x[I] = x[I] * 2 + 1;
}

kernel void atomics(global int* y) {
  local int count;
  if (L == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&count);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(y, count);
}

kernel void atomics_without_a_barrier_before(global int* y) {
  local int count;
  if (L == 0) count = 0;
  atomic_inc(&count);  // finds data-race: write-write race on local variable count
}

kernel void atomics_without_a_barrier_after(global int* y) {
  local int count;
  if (L == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&count);
  if (L == 31) y[I] = count;  // finds data-race: read-write race on local variable count
}

kernel void a_compare_and_swap_loop(volatile global int* y) {
  int seen;
  do {
    seen = y[I & 1];
  } while (atomic_cmpxchg(&y[I & 1], seen, seen + 2) != seen);
}

kernel void the_last_group_sums_up(global int* count, global int* parts, global int* y) {
  local int last;
  if (L == 0) {
    parts[get_group_id(0)] = I;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    last = atomic_inc(count) == 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (last) y[L] = parts[0] + parts[1];
}

kernel void the_last_group_sums_up_without_a_fence(global int* count, global int* parts, global int* y) {
  if (L != 0) return;
  parts[get_group_id(0)] = I;
  if (atomic_inc(count) == 1) y[0] = parts[0];  // finds data-race: read-write race on argument parts between work-groups
}

kernel void the_last_group_sums_up_after_a_local_fence(global int* count, global int* parts, global int* y) {
  if (L != 0) return;
  parts[get_group_id(0)] = I;
  mem_fence(CLK_LOCAL_MEM_FENCE);
  if (atomic_inc(count) == 1) y[0] = parts[0];  // finds data-race: read-write race on argument parts between work-groups
}

kernel void the_flag_of_another_part(global int* flags, global int* parts, global int* y) {
  if (I < 2) {
    parts[I] = 5;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(&flags[I], -1);
  }
  if (I != 32 || atomic_or(&flags[1], 0) != -1) return;
  y[1] = parts[1];
  y[0] = parts[0];  // finds data-race: read-write race on argument parts between work-groups
}

kernel void a_flag_that_is_passed_on(global int* flags, global int* parts, global int* y) {
  if (I == 0) parts[0] = 5;
  if (I == 0 || (I == 1 && atomic_or(&flags[0], 0) == -1)) {
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(&flags[I], -1);
  }
  if (I == 32 && atomic_or(&flags[1], 0) == -1) y[0] = parts[0];
}

kernel void a_lock(global int* lock, global int* y) {
  if (L != 0) return;
  while (atomic_cmpxchg(lock, 0, 1) != 0) {}
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  y[0] += 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_xchg(lock, 0);
}

kernel void swapped_pointers(global int* y, local int* from, local int* to) {
  from[L] = 1;
  for (int step = 1; step < 32; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    to[L] = from[L] + (L >= step ? from[L - step] : 0);
    local int* was = from;
    from = to;
    to = was;
  }
  y[I] = from[max(L - 1, 0)];  // finds data-race: read-write race on local argument to
}

kernel void an_awaited_copy(global int* x, global int* y) {
  local int tile[32];
  event_t copied = async_work_group_copy(tile, x, 32, 0);
  wait_group_events(1, &copied);
  y[I] = tile[31 - L];
}

kernel void a_copy_that_is_used_too_soon(global int* x, global int* y) {
  local int tile[32];
  event_t copied = async_work_group_copy(tile, x, 32, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = tile[L];  // finds data-race: read-write race on local array tile
  wait_group_events(1, &copied);
}

kernel void waiting_for_a_copy_is_no_barrier(global int* x, global int* y) {
  local int tile[32], other[32];
  event_t copied = async_work_group_copy(tile, x, 32, 0);
  other[L] = I;
  wait_group_events(1, &copied);
  y[I] = tile[L] + other[31 - L];  // finds data-race: read-write race on local array other
}

kernel void a_copy_of_what_was_just_written(global int* y) {
  local int tile[32];
  tile[L] = I;
  event_t copied = async_work_group_copy(y + I - L, tile, 32, 0);  // finds data-race: read-write race on local array tile
  wait_group_events(1, &copied);
}

kernel void two_tiles_in_turn(global int* x, global int* y) {
  local int tiles[2][32];
  event_t copied[2];
  copied[0] = async_work_group_copy(tiles[0], x, 32, 0);
  int sum = 0;
  for (int step = 0; step < 4; ++step) {
    if (step < 3) copied[~step & 1] = async_work_group_copy(tiles[~step & 1], x + 32 * step + 32, 32, 0);
    wait_group_events(1, &copied[step & 1]);
    sum += tiles[step & 1][31 - L];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  y[I] = sum;
}

kernel void the_wait_for_another_copy(global int* x, global int* y) {
  local int first[32], second[32], third[32];
  event_t both = async_work_group_copy(first, x, 32, 0);
  event_t other = async_work_group_copy(second, x, 32, 0);
  async_work_group_copy(third, x, 32, both);
  wait_group_events(1, &both);
  y[I] = first[L] + third[L];
  y[I] += second[L];  // finds data-race: read-write race on local array second
  wait_group_events(1, &other);
}

kernel void a_source_that_is_read_meanwhile(global int* y) {
  local int tile[32];
  tile[L] = I;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int before = tile[L];
  event_t copied = async_work_group_copy(y + I - L, tile, 32, 0);
  const int during = tile[L];
  wait_group_events(1, &copied);
  tile[L] = before + during;
  y[I] += 1;
}

kernel void a_source_that_is_changed_meanwhile(global int* y) {
  local int tile[32];
  tile[L] = I;
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t copied = async_work_group_copy(y + I - L, tile, 32, 0);
  tile[L] += 1;  // finds data-race: read-write race on local array tile
  wait_group_events(1, &copied);
}

kernel void a_copy_with_no_wait(global int* y) {
  local int tile[32];
  tile[L] = I;
  barrier(CLK_LOCAL_MEM_FENCE);
  async_work_group_copy(y + I - L, tile, 32, 0);  // finds data-race: an asynchronous copy is never waited for
}

kernel void a_pixel_from_two_work_items(write_only image2d_t y) {
  write_imagef(y, (int2)(I % 8 / 2, I / 8), (float)I);  // finds data-race: write-write race on image y
}

kernel void a_swap_that_never_tries_again(global int* y) {
  const int seen = *y;  // finds data-race: read-write race on argument y
  atomic_cmpxchg(y, seen, seen + 1);
}

kernel void a_swap_that_fails_is_a_read(global int* x, global int* y) {
  y[I] = I < 32 ? x[5] : atomic_cmpxchg(&x[5], 0, 1);
}

kernel void a_race_that_only_another_order_has(global int* least, global int* y) {
  if (atomic_min(&least[100], I) > I) *y = I;  // finds data-race: write-write race on argument y
}

kernel void overwritten_after_a_local_barrier(global int* y) {
  const int theirs = y[I ^ 1];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = theirs;  // finds risk of data-race: read-write race on argument y, ordered only by a barrier that lacks CLK_GLOBAL_MEM_FENCE
}

kernel void also_read_after_that_barrier(global int* x, global int* y) {
  y[I] = x[I / 32];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] += x[I / 32];
  if (I % 32 == 31) x[I / 32] = 9;  // finds data-race: read-write race on argument x
}

kernel void each_fences_and_one_counts(global int* done, global int* part, global int* y) {
  part[I] = 1;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (I % 32 == 0 && atomic_inc(done) == 1) *y = part[7] + part[40];
}

kernel void a_read_fence_publishes_nothing(global int* x, global int* y) {
  x[I] = 1;
  read_mem_fence(CLK_GLOBAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = x[I ^ 1];  // finds data-race: read-write race on argument x
}

kernel void a_poll_of_the_group_before(volatile global int* ready, global int* count, global int* y) {
  if (I == 0) ready[9] = 0;
  while (I == 32 && ready[9] != 0) continue;  // finds data-race: read-write race on argument ready between work-groups
  y[I] = atomic_inc(count);
}
