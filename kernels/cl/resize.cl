// One output element of a resize.

// For each output position of each resized axis in turn: the offset of the element at or below its source,
// and the weights of that element and of the next.
__constant int offsets[] = {${OFFSETS}};
#if LINEAR
__constant real weights[] = {${WEIGHTS}};
__constant int steps[] = {${STEPS}};
#endif

static real element(${INPUT_PARAMETERS}, int i) {
  const int entries[] = {${ENTRIES}};
  int below = ${UNRESIZED};
  for (int axis = 0; axis < RESIZED_AXES; ++axis) below += offsets[entries[axis]];
#if LINEAR
  real sum = 0;
  for (int corner = 0; corner < 1 << RESIZED_AXES; ++corner) {
    int index = below;
    real weight = 1;
    for (int axis = 0; axis < RESIZED_AXES; ++axis) {
      const int above = corner >> axis & 1;
      index += above * steps[axis];
      weight *= weights[2 * entries[axis] + above];
    }
    // Past the last element there is no next one, and its weight is 0.
    if (weight != 0) sum += weight * X_LOAD(index);
  }
  return sum;
#else
  return X_LOAD(below);
#endif
}
