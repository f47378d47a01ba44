core_sources += files(
  'dispatch.c',
  'map.c',
)

simd_sources = files(
  'simd/deep.c',
  'simd/product.c',
  'simd/reverse.c',
  'simd/shallow.c',
  'simd/table.c',
  'simd/tape.c',
  'simd/transpose.c',
  'simd/update.c',
)
