#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))

kernel void a_barrier_for_the_sub_group(global int* y) {
  local int tile[32];
  for (int round = 0; round < 2; ++round) {
    tile[L] = I + round;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    y[I] += tile[L ^ 7] + tile[L & ~7];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  }
}

kernel void it_does_not_reach_other_sub_groups(global int* y) {
  local int tile[32];
  tile[L] = I;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = tile[L & 7];  // finds data-race: read-write race on local array tile
}

kernel void it_fences_only_what_it_names(global int* x, global int* y) {
  x[I] = 1;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = x[I ^ 1];  // finds data-race: read-write race on argument x
}

kernel void a_reduction_is_no_barrier(global int* y) {
  local int tile[32];
  tile[L] = I;
  const int sum = sub_group_reduce_add(I);
  y[I] = sum + tile[L ^ 1];  // finds data-race: read-write race on local array tile
}

kernel void a_reduction_for_some(global int* y) {
  if (L % 8 < 4) y[I] = sub_group_reduce_add(I);  // finds barrier-divergence: only part of a sub-group reaches a sub-group function
}

kernel void a_sub_group_barrier_for_some(global int* y) {
  if (L != 3) sub_group_barrier(CLK_LOCAL_MEM_FENCE);  // finds barrier-divergence: only part of a sub-group reaches a sub-group barrier
}

kernel void a_work_group_reduction_for_some(global int* y) {
  if (L < 8) y[I] = work_group_reduce_add(I);  // finds barrier-divergence: only part of a work-group reaches a work-group function
}

kernel void a_second_stage_in_one_sub_group(global int* y) {
  local int sums[4];
  const int sum = sub_group_reduce_add(I);
  if (get_sub_group_local_id() == 0) sums[get_sub_group_id()] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_sub_group_id() == 0) y[I] = sub_group_reduce_add(L < 4 ? sums[L] : 0);
}

kernel void a_reduction_of_the_active_work_items(global int* y) {
  if (L % 8 < 4) y[I] = sub_group_non_uniform_reduce_add(I);
}

kernel void a_broadcast_of_what_only_one_has_set(global int* y) {
  int value;
  if (get_sub_group_local_id() == 0) value = I;
  y[I] = sub_group_broadcast(value, 0);
}

kernel void a_reduction_of_what_only_one_has_set(global int* y) {
  int value;
  if (get_sub_group_local_id() == 0) value = I;
  y[I] = sub_group_reduce_add(value);  // finds uninitialized-read: uninitialized value is written to argument y
}

kernel void waiting_for_a_later_sub_group(global int* y) {
  local atomic_int turn;
  if (L == 0) atomic_init(&turn, 3);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_sub_group_local_id() == 0) {
    while (atomic_load(&turn) != get_sub_group_id()) {}
    y[get_group_id(0)] += 1;
    atomic_fetch_sub(&turn, 1);
  }
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void a_sum_in_alternate_rounds(global int* y) {
  for (int round = 0; round < 2; ++round) {
    if (round == (get_local_id(0) & 1))
      y[get_global_id(0)] = sub_group_reduce_add(1);  // finds barrier-divergence: work-items reach a group function in different rounds of a loop
  }
}

kernel void a_sub_group_releases_together(global atomic_int* done, global int* part, global int* y) {
  part[get_global_id(0)] = 1;
  sub_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
  if (get_sub_group_local_id() == 0 && atomic_fetch_add(done, 1) == 7) *y = part[3] + part[61];
}
