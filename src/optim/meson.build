core_sources += files(
  'adam.c',
  'damped.c',
  'gauss_newton.c',
  'gd.c',
  'lbfgs.c',
  'line_search.c',
  'optimizer.c',
  'quasi_newton.c',
  'ssbroyden.c',
)
