// One output element of the normalizations that need no statistics of their input.

//== batch
static real element(${INPUT_PARAMETERS}, int i) {
  const int c = CHANNEL_OF(i);
  const real spread = sqrt(VARIANCE_LOAD(c) + EPSILON);
  return activate((X_LOAD(i) - MEAN_LOAD(c)) / spread * SCALE_LOAD(c) + BIAS_LOAD(c));
}

//== lrn
static real element(${INPUT_PARAMETERS}, int i) {
  const int c = i / PLANE % CHANNELS;
  real squares = 0;
  for (int k = max(c - (SIZE - 1) / 2, 0); k <= min(c + SIZE / 2, CHANNELS - 1); ++k) {
    const real value = X_LOAD(i + (k - c) * PLANE);
    squares += value * value;
  }
  return X_LOAD(i) / pow(BIAS + ALPHA_OVER_SIZE * squares, BETA);
}
