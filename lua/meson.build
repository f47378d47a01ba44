lua_files = files(
  'ritz/calculus.lua',
  'ritz/check.lua',
  'ritz/init.lua',
  'ritz/plot/axes.lua',
  'ritz/plot/files.lua',
  'ritz/plot/gnuplot.lua',
  'ritz/plot/init.lua',
  'ritz/plot/layers.lua',
  'ritz/plot/sample.lua',
  'ritz/plot/script.lua',
  'ritz/plot/spec.lua',
)
