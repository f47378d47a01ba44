// The interpreter of tapes: one loop over the block for each instruction.
#include "kernel/simd/vector.h"

#include "base/size.h"

#include <stdlib.h>

INLINE vec integer_power(vec base, int exponent) {
  vec result = splat(1);
  for (int bits = abs(exponent); bits; bits >>= 1) {
    if (bits & 1)
      result *= base;
    base *= base;
  }
  return exponent < 0 ? 1 / result : result;
}

// Comparisons alone would turn a NaN into an ordinary number.
INLINE vec keep_nan(vec source, vec result) {
  return choose(vec_abs(source) >= 0, result, source);
}

// SLEEF's overflows beyond the root of the largest number. Out there it is a logarithm.
INLINE vec inverse_sinh(vec x) {
  const vec far = choose(vec_abs(x) > 0x1p500, UNARY(log, u10, vec_abs(x)) + M_LN2, splat(0));
  return choose(far > 0, choose(x < 0, -far, far), UNARY(asinh, u10, x));
}

#define A load(a + i)
#define B load(b + i)
#define C load(c + i)
#define CASE(op, formula)                                                                          \
  case op:                                                                                         \
    for (size_t i = 0; i < length; i += LANES)                                                     \
      store(result + i, formula);                                                                  \
    break

void PER_ISA(rz_run_tape)(const rz_instruction *tape, size_t count, double *registers,
                          size_t stride, size_t length) {
  length = rz_round_up(length, LANES);
  for (const rz_instruction *step = tape; step < tape + count; step++) {
    double *result = registers + step->result * stride;
    const double *a = registers + step->operands[0] * stride;
    const double *b = registers + step->operands[1] * stride;
    const double *c = registers + step->operands[2] * stride;
    double value = step->value;
    switch (step->op) {
      CASE(RZ_CONSTANT, splat(value));
      CASE(RZ_CELLWISE, A);
      CASE(RZ_SIN, UNARY(sin, u10, A));
      CASE(RZ_COS, UNARY(cos, u10, A));
      CASE(RZ_TAN, UNARY(tan, u10, A));
      CASE(RZ_ASIN, UNARY(asin, u10, A));
      CASE(RZ_ACOS, UNARY(acos, u10, A));
      CASE(RZ_ATAN, UNARY(atan, u10, A));
      CASE(RZ_SINH, UNARY(sinh, u10, A));
      CASE(RZ_COSH, UNARY(cosh, u10, A));
      CASE(RZ_ASINH, inverse_sinh(A));
      CASE(RZ_TANH, UNARY(tanh, u10, A));
      CASE(RZ_EXP, UNARY(exp, u10, A));
      CASE(RZ_LOG, UNARY(log, u10, A));
      CASE(RZ_ERF, UNARY(erf, u10, A));
      CASE(RZ_SQRT, vec_sqrt(A));
      CASE(RZ_ABS, vec_abs(A));
      CASE(RZ_RELU, vec_relu(A));
      CASE(RZ_SIGN, keep_nan(A, indicator(A > 0) - indicator(A < 0)));
      CASE(RZ_ADD, A + B);
      CASE(RZ_SUBTRACT, A - B);
      CASE(RZ_MULTIPLY, A * B);
      CASE(RZ_DIVIDE, A / B);
      CASE(RZ_POWER, BINARY(pow, u10, A, B));
      CASE(RZ_INTEGER_POWER, integer_power(A, (int)value));
      CASE(RZ_ATAN2, BINARY(atan2, u10, A, B));
      CASE(RZ_MIN, keep_nan(A, choose(A <= B, A, B)));
      CASE(RZ_MAX, keep_nan(A, choose(A >= B, A, B)));
      CASE(RZ_LESS, keep_nan(A, keep_nan(B, indicator(A < B))));
      CASE(RZ_LESS_EQUAL, keep_nan(A, keep_nan(B, indicator(A <= B))));
      CASE(RZ_WHERE, keep_nan(A, choose(A != 0, B, C)));
    default: break; // the other leaves are loaded before the tape runs
    }
  }
}
