core_sources += files(
  'shells.c',
  'smooth.c',
  'spectrum.c',
)
