// How operations and expressions are written in scripts.
#pragma once

#include "expr/node.h"

typedef struct {
  const char *name;
  rz_op op;
} rz_function;

// The operations that are written as calls. Ends with a null name.
extern const rz_function rz_functions[];

// Writes the formula, cut short with "..." if it does not fit. `size` is at least 8.
void rz_expr_format(const rz_expr *e, char *text, size_t size);
