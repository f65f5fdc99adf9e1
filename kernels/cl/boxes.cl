// One coordinate of a box. A box is its corners: x1, y1, x2, y2.

//== prior_box
// Half the width and half the height of each anchor.
__constant float half_sizes[2 * ANCHORS] = {HALF_SIZES};

static real element(int i) {
  const int axis = i % 2;
  const int cell = i / (4 * ANCHORS);
  const real centre = axis == 0 ? (cell % WIDTH + 0.5f) / WIDTH : (cell / WIDTH + 0.5f) / HEIGHT;
  const real reach = half_sizes[i / 4 % ANCHORS * 2 + axis];
  const real corner = i % 4 < 2 ? centre - reach : centre + reach;
  return CLIP && corner < 0 ? 0 : CLIP && corner > 1 ? 1 : corner;
}

//== box_decode
__constant real variances[4] = {VARIANCES};

static real element(${INPUT_PARAMETERS}, int i) {
  const int axis = i % 2;
  const int box = i / 4;
  const real low = PRIORS_LOAD(box % BOXES * 4 + axis);
  const real high = PRIORS_LOAD(box % BOXES * 4 + axis + 2);
  const real centre = (low + high) / 2 + OFFSETS_LOAD(box * 4 + axis) * variances[axis] * (high - low);
  const real reach = (high - low) * exp(OFFSETS_LOAD(box * 4 + axis + 2) * variances[axis + 2]) / 2;
  const real corner = i % 4 < 2 ? centre - reach : centre + reach;
  return CLIP && corner < 0 ? 0 : CLIP && corner > 1 ? 1 : corner;
}
