kernel void explicit_rounding_is_kept(global int* wrong) {
  CHECK(rint(UNKNOWN(1.5f)) == 2);
  CHECK(round(UNKNOWN(2.5f)) == 3 && round(UNKNOWN(-0.5f)) == -1);
  CHECK(convert_int_rte(UNKNOWN(2.75f)) == 3);
  CHECK(convert_float_rtp(UNKNOWN(0x1000001)) == 0x1000002);
  CHECK(fabs(exp(UNKNOWN(1.0f)) - M_E_F) < 5e-7f);
  ushort bits;
  vstore_half_rte(UNKNOWN(2051.5f), 0, (half*)&bits);
  CHECK(as_half(bits) == 2052.0h);
}
