-- A string that starts with a displacement and a velocity.
local ritz = require "ritz"
local mean, d, sin, pi = ritz.mean, ritz.d, ritz.sin, math.pi
local x, t = ritz.coords(2)
local slab = ritz.box { { 0, 1 }, { 0, 2 } }

local u =
  ritz.network { 2, 40, 1, activation = "sin", domain = slab, init = { weights = 4 }, seed = 1 }
local start = slab:boundary({ t, "min" }):grid(50)
local loss = mean((d(u, t, t) - d(u, x, x)) ^ 2, slab:sobol(1000))
  + mean(u ^ 2, slab:boundary("xmin", "xmax"):grid(80))
  + mean((u - sin(pi * x)) ^ 2 + (d(u, t) - pi * sin(2 * pi * x)) ^ 2, start)
ritz.minimize(loss, u, { steps = 200 })

local exact = sin(pi * x) * ritz.cos(pi * t) + sin(2 * pi * x) * sin(2 * pi * t) / 2
local miss = ritz.relative_error(u, exact, slab)
print(("relative error %.1e"):format(miss))
assert(miss < 1e-10)

ritz.plot("wave.png", { u, domain = slab, ylabel = "t", zlabel = "u" })
