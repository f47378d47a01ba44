// A QR factorisation that reveals the rank, and stops there.
#pragma once

#include "base/status.h"

#include <stddef.h>

typedef struct {
  size_t rows, columns;
  double *a;      // by columns, followed by a right-hand side as one more column
  size_t *origin; // of each column, after pivoting
  size_t rank;
} rz_pivoted_qr;

// Overwrites the first `rank` rows with R and Q'b. What is left of each column is then no longer
// than `cutoff`. Entries below the diagonal of R become zero.
rz_status rz_factorize_pivoted(rz_pivoted_qr *qr, double cutoff);
