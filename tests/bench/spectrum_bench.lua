-- A spectrum of given values beside FFTW's bare transform, each the best of 100 runs.
local ritz = require "ritz"
local square = ritz.box { { 0, 1 }, { 0, 1 } }

for _, n in ipairs { 256, 1000, 1024 } do
  local values, own = ritz.sin(ritz.linspace(0, n * n - 1, n * n)), math.huge
  for _ = 1, 100 do
    local start = ritz.clock()
    ritz.spectrum(values, square, n)
    own = math.min(own, ritz.clock() - start)
  end
  local pipe <close> = assert(io.popen("../../build/release/tests/bare_fft " .. n))
  local bare = assert(pipe:read "n")
  local format = "spectrum %4d x %-4d Ritz %6.3f ms   FFTW %6.3f ms   %.2f of its time %s"
  local target = n == 1024 and (own <= 1.5 * bare and "(target 1.5: met)" or "(target 1.5: MISSED)")
  print(format:format(n, n, 1e3 * own, 1e3 * bare, own / bare, target or ""))
end
