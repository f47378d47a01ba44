-- An inverse problem: from 40 noisy readings of u, find the conductivity k(x) and the rate c in
-- -(k u')' + c u = f. Both ends' fluxes are known.
local ritz = require "ritz"
local mean, d = ritz.mean, ritz.d
local x, rod = ritz.coords(1), ritz.interval(0, 1)
local true_k, true_c, true_u = 1 + ritz.sin(3 * x) / 2, 2.5, ritz.exp(x) + x ^ 2
local f = -d(true_k * d(true_u, x), x) + true_c * true_u
local sensors = rod:grid(40)
local readings = true_u(sensors) + 1e-5 * ritz.sin(1e4 * x(sensors))

local u = ritz.network { 1, 6, 1, domain = rod, seed = 1 }
local log_k, c = ritz.network { 1, 6, 1, domain = rod, seed = 2 }, ritz.parameter(1)
local k = ritz.exp(log_k)
local loss = mean((-d(k * d(u, x), x) + c * u - f) ^ 2, rod:grid(100))
  + mean((k * d(u, x) - true_k * d(true_u, x)) ^ 2, rod:boundary())
  + 100 * mean((u - readings) ^ 2, sensors)
ritz.minimize(loss, { u, log_k, c }, { steps = 100 })

local miss = ritz.relative_error(k, true_k, rod)
print(("c = %.5f; relative error of k %.1e"):format(c:value(), miss))
assert(math.abs(c:value() - true_c) < 1e-3 and miss < 1e-3)

ritz.plot("inverse.png", { domain = rod, ylabel = "k",
  { true_k, label = "true" }, { k, label = "found", style = "points" } })
