// Transposes by square tiles in registers.
#include "kernel/simd/vector.h"

#if RZ_LANES == 8
#define FIRST_HALVES 0, 8, 1, 9, 2, 10, 3, 11
#define SECOND_HALVES 4, 12, 5, 13, 6, 14, 7, 15
#elif RZ_LANES == 4
#define FIRST_HALVES 0, 4, 1, 5
#define SECOND_HALVES 2, 6, 3, 7
#else
#define FIRST_HALVES 0, 2
#define SECOND_HALVES 1, 3
#endif

// As many perfect shuffles as the lanes have bits.
INLINE void transpose_tile(vec tile[LANES]) {
  UNROLL for (int round = 1; round < LANES; round *= 2) {
    vec old[LANES];
    memcpy(old, tile, sizeof old);
    UNROLL for (size_t i = 0; i < LANES / 2; i++) {
      tile[2 * i] = __builtin_shufflevector(old[i], old[i + LANES / 2], FIRST_HALVES);
      tile[2 * i + 1] = __builtin_shufflevector(old[i], old[i + LANES / 2], SECOND_HALVES);
    }
  }
}

void PER_ISA(rz_transpose)(size_t rows, size_t columns, size_t stride, const double *from,
                           double *to) {
  for (size_t row = 0; row < rows; row += LANES)
    for (size_t column = 0; column < columns; column += LANES) {
      vec tile[LANES];
      UNROLL for (size_t i = 0; i < LANES; i++) {
        tile[i] = row + i < rows ? load(from + (row + i) * columns + column) : splat(0);
      }
      transpose_tile(tile);
      UNROLL for (size_t j = 0; j < LANES; j++) {
        store(to + (column + j) * stride + row, tile[j]);
      }
    }
}
