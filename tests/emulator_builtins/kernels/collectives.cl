// Sub-groups are 8 wide, in groups of 32.
kernel void sums_and_scans(global int* wrong) {
  const int lane = get_sub_group_local_id();
  CHECK(sub_group_reduce_add(lane) == 28);
  CHECK(sub_group_reduce_min((char)(lane - 3)) == -3 && sub_group_reduce_max((uchar)(lane - 3)) == 255);
  CHECK(sub_group_scan_inclusive_add(0.5h) == 0.5h * (lane + 1));
  CHECK(sub_group_scan_exclusive_min(1.0f) == (lane == 0 ? INFINITY : 1));
  CHECK(sub_group_clustered_reduce_add(lane, 4) == (lane < 4 ? 6 : 22));
  CHECK(work_group_scan_exclusive_add(2L) == 2 * get_local_id(0));
  CHECK(work_group_broadcast(get_local_id(0), 17) == 17);
  CHECK(work_group_any(get_local_id(0) == 31) && !work_group_all(lane));
}

kernel void votes(global int* wrong) {
  const int lane = get_sub_group_local_id();
  const uint4 odd = sub_group_ballot(lane % 2);
  CHECK(all(odd == (uint4)(0xaa, 0, 0, 0)));
  CHECK(sub_group_ballot_exclusive_scan(odd) == lane / 2 && sub_group_ballot_find_msb(odd) == 7);
  CHECK(get_sub_group_gt_mask().x == (0xfe << lane & 0xff));
  if (lane >= 3) {
    const int elected = sub_group_elect(), sum = sub_group_non_uniform_reduce_add(lane);
    CHECK(elected == (lane == 3) && sum == 25);
  }
}

kernel void shuffles(global int* wrong) {
  const int lane = get_sub_group_local_id();
  CHECK(all(sub_group_broadcast((float3)(lane, 1, -lane), 5) == (float3)(5, 1, -5)));
  CHECK(sub_group_rotate(lane, -1) == (lane + 7) % 8);
  CHECK(intel_sub_group_shuffle_down(lane, lane + 8, 3) == lane + 3);
  CHECK(intel_sub_group_shuffle_up(lane - 8, lane, 3) == lane - 3);
  CHECK(qcom_sub_group_shuffle_xor(lane, 5, CLK_SUB_GROUP_SHUFFLE_WIDTH_WAVE_SIZE_QCOM, -1) == (lane ^ 5));
  CHECK(qcom_sub_group_shuffle_xor(lane, 5, CLK_SUB_GROUP_SHUFFLE_WIDTH_W4_QCOM, -1) == -1);
}

__attribute__((reqd_work_group_size(12, 1, 1)))
kernel void a_short_sub_group_reads_a_whole_ballot(global int* wrong) {
  CHECK(sub_group_ballot_find_msb((uint4)0x180) == 7 && sub_group_ballot_bit_count((uint4)~0u) == 8);
}
