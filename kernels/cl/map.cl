// The kernel of operators whose output elements are each computed alone, and its ways to store them.

//== kernel
// A work-item stands in for VIRTUAL_THREADS threads, a work-group apart.
__kernel void ${KERNEL}(${PARAMETERS}) {
#pragma unroll
  for (int thread = 0; thread < VIRTUAL_THREADS; ++thread) {
    const int first = (((int)get_group_id(0) * VIRTUAL_THREADS + thread) * WG_X + (int)get_local_id(0)) * ${LANES};
    if (first >= ${PLACES}) return;
    ${TYPE} values[${LANES}];
#pragma unroll
    for (int lane = 0; lane < ${LANES}; ++lane) {
      const int place = first + lane;
      const int i = ${INDEX};
      values[lane] = 0;
      if (${VALID}) values[lane] = ${ELEMENT};
    }
    ${STORE}
  }
}

//== scalar
    for (int lane = 0; lane < ${LANES}; ++lane) ${STORE};

//== vector
    if (first + ${LANES} <= ${PLACES}) {
      ${VSTORE}(${VALUES}, 0, ${NAME} + first);
    } else {
      for (int lane = 0; first + lane < ${PLACES}; ++lane) ${STORE};
    }

//== texel
    PUT_TEXEL(first, values);
