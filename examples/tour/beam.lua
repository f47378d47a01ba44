-- A beam that is clamped at both ends, under an even load: u'''' = 1.
local ritz = require "ritz"
local d, x, span = ritz.d, ritz.coords(1), ritz.interval(0, 1)

local u = ritz.network { 1, 20, 1, domain = span, seed = 1 }
local loss = ritz.mean((d(u, x, x, x, x) - 1) ^ 2, span:grid(60))
  + ritz.mean(u ^ 2 + d(u, x) ^ 2, span:boundary())
ritz.minimize(loss, u)

print(("deflection in the middle: 1 / %.9f"):format(1 / u(0.5)))
assert(math.abs(384 * u(0.5) - 1) < 1e-8)

ritz.plot("beam.png", { u, domain = span, ylabel = "deflection" })
