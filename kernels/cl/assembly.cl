// One output element of concat, pad and gather.

//== concat
static real element(${INPUT_PARAMETERS}, int i) {
  const int row = i / ROW;
  const int column = i % ROW;
  ${PARTS}return 0;
}

//== concat_part
  if (column < ${END}) return ${X}_LOAD(row * ${LENGTH} + column - ${START});

//== pad_constant
// The position that stands in for `position` on an axis of this size; -1 for none.
static int source_of(int position, int size) { return position >= 0 && position < size ? position : -1; }

//== pad_edge
static int source_of(int position, int size) { return clamp(position, 0, size - 1); }

//== pad_wrap
static int source_of(int position, int size) { return (position % size + size) % size; }

//== pad_reflect
static int source_of(int position, int size) {
  const int period = max(2 * size - 2, 1);
  const int phase = (position < 0 ? -position : position) % period;
  return phase < size ? phase : period - phase;
}

//== pad
static real element(${INPUT_PARAMETERS}, int i) {
  int index = 0;
  int position;
  ${AXES}return X_LOAD(index);
}

//== pad_axis
  position = source_of(${POSITION} - ${BEFORE}, ${SIZE});
  if (position < 0) return VALUE;
  index += (position + ${CUT}) * ${STRIDE};

//== gather
static real element(${INPUT_PARAMETERS}, int i) {
  const int given = INDICES_LOAD(i / INNER % PICKS);
  // An index out of range is the model's fault, and must not become a stray read.
  const int index = clamp(given < 0 ? given + SIZE : given, 0, SIZE - 1);
  return X_LOAD((i / (PICKS * INNER) * SIZE + index) * INNER + i % INNER);
}
