core_sources += files(
  'element.c',
  'knots.c',
  'lagrange.c',
  'periodic.c',
  'polynomial.c',
  'space.c',
  'span.c',
  'tensor.c',
  'tensor_grid.c',
  'tensor_scattered.c',
  'tensor_transform.c',
  'trigonometric.c',
)
