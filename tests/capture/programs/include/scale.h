#pragma once
#include "../include/scale.h"
#define SCALE(value, factor) (exp(value) * (factor) + BIAS)
