// Seconds for FFTW's own best real transform of an n by n array, on one thread or all.
#include <fftw3.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static double best_time(int n, int threads, double *values, fftw_complex *coefficients) {
  fftw_plan_with_nthreads(threads);
  fftw_plan plan = fftw_plan_dft_r2c_2d(n, n, values, coefficients, FFTW_MEASURE);
  for (size_t i = 0; i < (size_t)n * n; i++)
    values[i] = sin((double)i);
  double best = INFINITY;
  for (int run = 0; run < 100; run++) {
    double start = omp_get_wtime();
    fftw_execute(plan);
    best = fmin(best, omp_get_wtime() - start);
  }
  fftw_destroy_plan(plan);
  return best;
}

int main(int argc, char **argv) {
  int n = argc == 2 ? (int)strtol(argv[1], nullptr, 10) : 0;
  if (n < 2 || !fftw_init_threads())
    return EXIT_FAILURE;
  double *values = fftw_alloc_real((size_t)n * n);
  fftw_complex *coefficients = fftw_alloc_complex((size_t)n * (n / 2 + 1));
  printf("%.4e\n", fmin(best_time(n, 1, values, coefficients),
                        best_time(n, omp_get_max_threads(), values, coefficients)));
  fftw_free(values);
  fftw_free(coefficients);
  return EXIT_SUCCESS;
}
