// The scatters. The updates are applied to a copy of the data in `real`, so that a half is rounded once.

//== copy
__kernel void ${KERNEL}(${PARAMETERS}) {
  const int i = get_global_id(0);
  if (i < COUNT) updated[i] = DATA_LOAD(i);
}

//== update
// Only updates of one lane can meet in an element. A work-item applies a lane's in order, so none races.
__kernel void ${KERNEL}(${PARAMETERS}) {
  const int sizes[] = {${SIZES}};
  const int strides[] = {${STRIDES}};
  const int lane = get_global_id(0);
  for (int pick = 0; lane < LANES && pick < PICKS; ++pick) {
    const int update = (lane / INNER * PICKS + pick) * INNER + lane % INNER;
    int target = ${LANE_START};
    for (int axis = 0; axis < INDEXED_AXES; ++axis) {
      const int given = INDICES_LOAD(${FIRST_INDEX} + axis);
      // An index out of range is the model's fault, and must not become a stray write.
      target += clamp(given < 0 ? given + sizes[axis] : given, 0, sizes[axis] - 1) * strides[axis];
    }
    updated[target] = ${VALUE};
  }
}
