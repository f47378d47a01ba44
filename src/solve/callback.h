// The script's function that watches an iteration.
#pragma once

#include "base/status.h"

#include <stddef.h>

typedef struct {
  // Optional. It may change any field.
  rz_status (*function)(void *context, size_t step, double measure, bool *stop);
  void *context;
  size_t every;
} rz_callback;

// True once for each step that is due. *next starts at 0, and the steps rise one at a time.
static inline bool rz_callback_is_due(const rz_callback *callback, size_t step, size_t *next) {
  if (!callback->function || step != *next)
    return false;
  *next += callback->every;
  return true;
}
