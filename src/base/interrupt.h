// Ctrl-C. Long loops poll; the host says how to tell that a request is pending.
#pragma once

#include "base/status.h"

// `pending` is called from any thread. nullptr turns polling off.
void rz_interrupt_watch(bool (*pending)(void *context), void *context);

rz_status rz_interrupt_poll();
