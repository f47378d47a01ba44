// tanh is the one elementary function in the inner loop of most networks. Inlined and as a single
// quotient it is several times quicker than SLEEF's, at the same accuracy.
#pragma once

#include "kernel/simd/vector.h"

// With x = y + k ln(2) / 2 and Pade's tanh(y) = p / q, the addition theorem gives
// tanh(x) = (m (p + q) + p) / (m (p + q) + q), where m = (2^k - 1) / 2.
INLINE vec vec_tanh(vec x) {
  typedef unsigned long long bits __attribute__((vector_size(sizeof(vec))));
  const double half_ln2 = 0.34657359027997265471, shifter = 0x1.8p52 + 1022;
  x = vec_clamp(x, 20);
  const vec shifted = x * (1 / half_ln2) + shifter; // k + 1022 in its lowest bits
  const vec y = x - (shifted - shifter) * half_ln2, square = y * y;
  const vec p = y * (10395 + square * (1260 + square * 21));
  const vec q = 10395 + square * (4725 + square * (210 + square));
  const vec m = (vec)((bits)shifted << 52) - 0.5, sum = p + q;
  return (m * sum + p) / (m * sum + q);
}
