#include "bind/progress.h"

#include <stdio.h>

static bool showing;

void rz_progress_show(const rz_progress *progress) {
  const double left = progress->seconds_left;
  const double unit = left < 100 ? 1 : left < 6000 ? 60 : 3600;
  fprintf(stderr, "\rstep %zu  loss %.3e  %.0f s so far, up to %.0f %s left\033[K", progress->step,
          progress->loss, progress->seconds, left / unit,
          unit == 1    ? "s"
          : unit == 60 ? "min"
                       : "h");
  showing = true;
}

void rz_progress_clear() {
  if (showing)
    fputs("\r\033[K", stderr);
  showing = false;
}
