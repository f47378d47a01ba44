core_sources += files(
  'activation.c',
  'features.c',
  'feed.c',
  'initial.c',
  'jet.c',
  'kinks.c',
  'network.c',
  'offset.c',
  'patches.c',
  'plan.c',
)
