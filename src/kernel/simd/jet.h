// A jet through an activation, forward and back, for one point. Rows are components.
#pragma once

#include "kernel/simd/activation.h"

typedef struct {
  double *slope;    // of the activation, in the place of the preactivation's value
  const double *in; // the preactivation's jet; its first row is not read
  double *out;      // the activation's jet; its first row is already known
  size_t stride;
  double *table; // of a tape
  size_t plane;
} jet_rows;

INLINE activated recall(rz_activation activation, jet_rows rows, size_t j) {
  if (activation == RZ_ACTIVATION_TAPE)
    return (activated){load(rows.table + j), load(rows.table + rows.plane + j), rows.table + j,
                       rows.plane};
  const vec value = load(rows.out + j);
  return (activated){value,
                     activation == RZ_ACTIVATION_TANH ? 1 - value * value : load(rows.slope + j)};
}

typedef struct {
  size_t slopes;
  bool laplacian, even, others;
} jet_shape;

INLINE bool has_others(const rz_jet *jet) {
  return jet->first_other < jet->components;
}

// Runs a statement with `shape` set, to a constant where it is a common one.
#define WITH_SHAPE(jet, statement)                                                                 \
  switch (has_others(jet) ? -1 : 4 * (int)(jet)->slopes + (jet)->laplacian + (jet)->even) {        \
    SHAPE_CASE(case 0, statement, 0, false, false, false)                                          \
    SHAPE_CASE(case 6, statement, 1, true, true, false)                                            \
    SHAPE_CASE(case 8, statement, 2, false, false, false)                                          \
    SHAPE_CASE(case 9, statement, 2, true, false, false)                                           \
    SHAPE_CASE(case 10, statement, 2, true, true, false)                                           \
    SHAPE_CASE(case 13, statement, 3, true, false, false)                                          \
  default:                                                                                         \
    switch ((jet)->even && !has_others(jet) ? 1 : 0) {                                             \
      SHAPE_CASE(case 1, statement, (jet)->slopes, true, true, false)                              \
      SHAPE_CASE(default, statement, (jet)->slopes, (jet)->laplacian, false, has_others(jet))      \
    }                                                                                              \
  }
#define SHAPE_CASE(label, statement, ...)                                                          \
  label: {                                                                                         \
    const jet_shape shape = {__VA_ARGS__};                                                         \
    statement;                                                                                     \
  } break;

INLINE void push_jet(rz_activation activation, jet_shape shape, const rz_jet *jet, jet_rows rows) {
  const size_t stride = rows.stride, slopes = shape.slopes;
  const double *weights = jet->weights;
  for (size_t j = 0; j < stride; j += LANES) {
    const double *in = rows.in + j;
    double *out = rows.out + j;
    const activated a = recall(activation, rows, j);
    if (activation == RZ_ACTIVATION_TAPE)
      store(out, a.value);
    vec squares = {};
    for (size_t c = 1; c <= slopes; c++) {
      vec z = load(in + c * stride);
      store(out + c * stride, a.slope * z);
      if (shape.laplacian)
        squares += (shape.even ? z : weights[c - 1] * z) * z;
    }
    if (shape.laplacian) {
      size_t at = (slopes + 1) * stride;
      store(out + at, a.slope * load(in + at) + derivative(activation, a, 2) *
                                                    (shape.even ? weights[0] * squares : squares));
    }
  }
}

// Turns derivatives of the loss by the activation's jet into those by the preactivation's. Since
// tanh' = 1 - tanh^2, its own jet serves in the place of the preactivation's, which is then not
// kept.
// If `unseeded`, the derivatives by the slopes count as zero and are not read.
INLINE void pull_jet(rz_activation activation, jet_shape shape, const rz_jet *jet, jet_rows rows,
                     bool unseeded, double *adjoints) {
  const bool in_place = activation == RZ_ACTIVATION_TANH && !shape.others;
  const size_t stride = rows.stride, slopes = shape.slopes;
  const double *weights = jet->weights;
  for (size_t j = 0; j < stride; j += LANES) {
    const double *in = (in_place ? rows.out : rows.in) + j;
    double *adjoint = adjoints + j;
    const activated a = recall(activation, rows, j);
    const vec second = !slopes ? splat(0) : in_place ? -2 * a.value : derivative(activation, a, 2);
    vec by_laplacian = {}, mixed = {}, squares = {};
    if (shape.laplacian) {
      size_t at = (slopes + 1) * stride;
      by_laplacian = load(adjoint + at);
      mixed = by_laplacian * load(in + at);
      store(adjoint + at, by_laplacian * a.slope);
    }
    by_laplacian *= shape.even ? 2 * weights[0] : 2;
    const vec bend = by_laplacian * second;
    for (size_t c = 1; c <= slopes; c++) {
      vec z = load(in + c * stride), result = {};
      if (!unseeded) {
        const vec seed = load(adjoint + c * stride);
        result = seed * a.slope;
        mixed += seed * z;
      }
      if (shape.laplacian) {
        vec weighted = shape.even ? z : weights[c - 1] * z;
        squares += weighted * z;
        result += bend * weighted;
      }
      store(adjoint + c * stride, result);
    }
    vec by_value = load(adjoint) * a.slope;
    if (slopes)
      by_value += second * mixed;
    if (shape.laplacian)
      by_value +=
          (in_place ? -by_laplacian : derivative(activation, a, 3) / 2 * by_laplacian) * squares;

    store(adjoint, by_value);
  }
}
