kernel void saturation_turns_nan_into_zero(global int* wrong) {
  CHECK(convert_int_sat(UNKNOWN(NAN)) == 0);
  CHECK(convert_ulong_sat_rtp(UNKNOWN((half)NAN)) == 0);
  CHECK(all(convert_long2_sat(UNKNOWN((double2)(NAN, 1e30))) == (long2)(0, LONG_MAX)));
}

kernel void rounding_to_half(global int* wrong) {
  CHECK(convert_half_rtz(UNKNOWN(1e9f)) == HALF_MAX);
  CHECK(convert_half_rtp(UNKNOWN(-1e9f)) == -HALF_MAX);
  CHECK(as_ushort(convert_half_rtn(UNKNOWN(-1e-30))) == 0x8001);
  CHECK(convert_half_rtp(UNKNOWN(2049)) == 2050.0h);
  CHECK(convert_half(UNKNOWN(2049.0 + 0x1p-30)) == 2050.0h);  // Through float it would be a tie.
}

kernel void half_functions(global int* wrong) {
  half whole;
  CHECK(fract(UNKNOWN(-0x1p-20h), &whole) == 0x1.ffcp-1h && whole == -1.0h);
  CHECK(as_ushort(nextafter(UNKNOWN(0.0h), -1.0h)) == 0x8001);
  CHECK(all(isnormal(UNKNOWN((half2)(0x1p-15h, 1))) == (short2)(0, -1)));
  CHECK(all(select((half2)1, (half2)2, UNKNOWN((short2)(1, -1))) == (half2)(1, 2)));
}

kernel void functions_with_two_results(global int* wrong) {
  int second;
  CHECK(frexp(UNKNOWN(0x1p-140f), &second) == 0.5f && second == -139);
  CHECK(remquo(UNKNOWN(-229.0f), 1.0f, &second) == 0 && second == -101);
  CHECK(lgamma_r(UNKNOWN(-0.5), &second) > 1 && second == -1);
  CHECK(ldexp(UNKNOWN(1.0f), -140) == 0x1p-140f);
}

kernel void powers_at_the_ends_of_the_range(global int* wrong) {
  CHECK(powr(UNKNOWN(DBL_MAX), -DBL_MAX) == 0 && isnan(powr(UNKNOWN(0.0f), 0.0f)));
  CHECK(rootn(UNKNOWN(-0x1.000002p-126f), 1) == -0x1.000002p-126f && isnan(rootn(UNKNOWN(-4.0f), 2)));
}

kernel void integer_functions(global int* wrong) {
  CHECK(arm_dot(UNKNOWN((char4)(-1, 2, 3, 4)), (char4)(5, 6, 7, -8)) == -4);
  CHECK(arm_dot_acc(UNKNOWN((ushort2)(65535, 1)), (ushort2)(2, 3), 4u) == 131077);
  CHECK(arm_dot_acc_sat(UNKNOWN((char4)127), (char4)-128, INT_MIN + 5) == INT_MIN);
  CHECK(qcom_dot8_acc(UNKNOWN(0xffu), 0xffu, 1) == -254);
  CHECK(qcom_udot8_acc(UNKNOWN(0xffu), 0xffu, 1u) == 65026);
  CHECK(bitfield_extract_signed(UNKNOWN(0x0f0), 4, 4) == -1);
  CHECK(bitfield_insert(UNKNOWN(0u), ~0u, 0, 32) == ~0u);
  CHECK(bitfield_insert(UNKNOWN(5u), ~0u, 32, 0) == 5);
}

kernel void unused_lanes_may_be_uninitialized(global int* wrong) {
  float4 partly;
  partly.xy = UNKNOWN((float2)(0, 4));
  CHECK(exp(partly).x == 1 && sqrt(partly).y == 2 && cbrt(2 * partly).y == 2);
  CHECK(all(shuffle2(partly, partly, UNKNOWN((uint2)(5, 8))) == (float2)(4, 0)));
}
