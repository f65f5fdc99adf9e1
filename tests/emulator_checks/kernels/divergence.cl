#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))

kernel void a_barrier_for_some(global int* y) {
  if (L < 16) barrier(CLK_LOCAL_MEM_FENCE);  // finds barrier-divergence: only part of a work-group reaches a barrier
}

kernel void an_early_return(global int* y) {
  if (I >= 60) return;
  barrier(CLK_LOCAL_MEM_FENCE);  // finds barrier-divergence: only part of a work-group reaches a barrier
  y[I] = 1;
}

kernel void a_barrier_in_each_branch(global int* y) {
  if (L & 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
  } else {
    barrier(CLK_LOCAL_MEM_FENCE);  // finds barrier-divergence: only part of a work-group reaches a barrier
  }
}

kernel void rounds_that_differ(global int* y) {
  for (int i = L; i < 40; i += 32) barrier(CLK_LOCAL_MEM_FENCE);  // finds barrier-divergence: only part of a work-group reaches a barrier
}

kernel void once_each_but_in_different_rounds(global int* y) {
  for (int i = 0; i < 2; ++i) {
    if (i == (L & 1)) barrier(CLK_LOCAL_MEM_FENCE);  // finds barrier-divergence: work-items reach a barrier in different rounds of a loop
  }
}

kernel void a_barrier_in_some_rounds(global int* y) {
  for (int i = 0; i < 4 + L; ++i) {
    for (int j = 0; j < L; ++j) y[I] += j;
    if (i == 1 || i == 3) barrier(CLK_LOCAL_MEM_FENCE);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void flags_that_differ(global int* y) {
  barrier(L & 1 ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);  // finds barrier-divergence: work-items pass different fence flags to a barrier
}

kernel void a_branch_that_whole_groups_take(global int* y) {
  if (get_group_id(0) == 1) return;
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = 1;
}

kernel void each_copies_from_its_own_place(global int* x, global int* y) {
  local int tile[8];
  event_t copied = async_work_group_copy(tile, x + (get_local_id(0) & 1), 1, 0);  // finds barrier-divergence: the work-items of one call give different arguments, where all must give the same
  wait_group_events(1, &copied);
}
