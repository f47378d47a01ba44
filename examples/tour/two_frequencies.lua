-- A plain network learns low frequencies first, and here never the high one. A multi-scale
-- network (MscaleDNN) and Fourier features learn both.
local ritz = require "ritz"
local d, sin, pi = ritz.d, ritz.sin, math.pi
local x, interval = ritz.coords(1), ritz.interval(-1, 1)
local exact = sin(pi * x) + 0.1 * sin(50 * pi * x)

local waves, panels = ritz.fourier_features(1, 64, { scale = 10, seed = 1 }), {}
print "network           errors of the amplitudes at pi and 50 pi"
for i, case in ipairs {
  { "plain", { 1, 64, 8, 1 } },
  { "multi-scale", { 1, 64, 8, 1, activation = "sin", scales = { 1, 2, 4, 8, 16, 32, 64, 128 } } },
  { "Fourier features", { 128, 6, 1, inputs = waves } },
} do
  case[2].seed = 1
  local net = ritz.network(case[2])
  local u = (1 - x ^ 2) * net
  ritz.minimize(ritz.mean(d(u - exact, x, x) ^ 2, interval:grid(1000)), net, { steps = 100 })
  local amplitude = ritz.spectrum(u - exact, interval, 512).amplitude
  print(("%-17s %.1e  %.1e"):format(case[1], amplitude[2], amplitude[51]))
  assert((math.max(amplitude[2], amplitude[51] / 0.1) < 1e-3) == (i > 1))
  panels[i] =
    { { exact, label = "exact" }, { u, label = "network", dashed = true }, title = case[1] }
end
ritz.plot("two_frequencies.png", { domain = interval, panels = panels })
