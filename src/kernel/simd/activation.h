// Activations. Each is evaluated once for its value and slope, from which all its higher
// derivatives follow by arithmetic. Callers pass constants, so the switches fold away.
#pragma once

#include "kernel/simd/tanh.h"

typedef struct {
  vec value, slope;
  const double *table; // of a tape: all derivatives, `plane` apart
  size_t plane;
} activated;

// Runs a statement with `activation` as a constant.
#define WITH_ACTIVATION(net, ...)                                                                  \
  switch ((net)->activation) {                                                                     \
    ACTIVATION_CASE(RZ_ACTIVATION_TANH, __VA_ARGS__)                                               \
    ACTIVATION_CASE(RZ_ACTIVATION_SIN, __VA_ARGS__)                                                \
    ACTIVATION_CASE(RZ_ACTIVATION_RELU, __VA_ARGS__)                                               \
    ACTIVATION_CASE(RZ_ACTIVATION_TAPE, __VA_ARGS__)                                               \
  }
#define ACTIVATION_CASE(id, ...)                                                                   \
  case id: {                                                                                       \
    const rz_activation activation = (id);                                                         \
    __VA_ARGS__;                                                                                   \
  } break;

INLINE activated activate(rz_activation activation, vec z) {
  activated a = {};
  switch (activation) {
  case RZ_ACTIVATION_SIN: vec_sincos(z, &a.value, &a.slope); break;
  case RZ_ACTIVATION_RELU:
    a.value = vec_relu(z);
    a.slope = indicator(z > 0);
    break;
  default: a.value = vec_tanh(z); a.slope = 1 - a.value * a.value;
  }
  return a;
}

// `order` is at most RZ_NET_MAX_ORDER + 1.
INLINE vec derivative(rz_activation activation, activated a, int order) {
  if (order < 2)
    return order ? a.slope : a.value;
  switch (activation) {
  case RZ_ACTIVATION_SIN: return (order & 2 ? -1.0 : 1.0) * (order & 1 ? a.slope : a.value);
  case RZ_ACTIVATION_RELU: return splat(0);
  case RZ_ACTIVATION_TAPE: return load(a.table + order * a.plane);
  default: {
    vec square = a.value * a.value;
    switch (order) {
    case 2: return -2 * a.value * a.slope;
    case 3: return a.slope * (6 * square - 2);
    case 4: return a.value * a.slope * (16 - 24 * square);
    default: return a.slope * (16 - 120 * square * a.slope);
    }
  }
  }
}
