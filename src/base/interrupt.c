#include "base/interrupt.h"

static bool (*is_pending)(void *);
static void *watched;

void rz_interrupt_watch(bool (*pending)(void *context), void *context) {
  is_pending = pending;
  watched = context;
}

rz_status rz_interrupt_poll() {
  return is_pending && is_pending(watched) ? RZ_FAIL_AS(RZ_INTERRUPTED, "interrupted") : RZ_OK;
}
