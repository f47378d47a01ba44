-- Helmholtz's equation on a plate with a hole: values outside, an impedance on the hole.
local ritz = require "ritz"
local mean, lap, dn = ritz.mean, ritz.lap, ritz.dn
local x, y = ritz.coords(2)
local square, hole, k = ritz.box { { -1, 1 }, { -1, 1 } }, ritz.ball({ 0.2, 0 }, 0.4), 9
local plate = square - hole
local exact = ritz.sin(k * (0.6 * x + 0.8 * y)) + ritz.cos(k * x) + x * y
local f = lap(exact) + k ^ 2 * exact

local u = ritz.network { 2, 60, 1, activation = "sin", init = { weights = k / 2 }, seed = 1 }
local loss = mean((lap(u) + k ^ 2 * u - f) ^ 2 / k ^ 4, plate:sobol(1200))
  + mean((u - exact) ^ 2, plate:boundary(square):grid(50))
  + mean((dn(u - exact) / k + u - exact) ^ 2, plate:boundary(hole):grid(80))
ritz.minimize(loss, u, { steps = 200 })

local miss = ritz.relative_error(u, exact, plate)
print(("relative error %.1e"):format(miss))
assert(miss < 1e-6)

ritz.plot("helmholtz.png", { u, domain = plate, zlabel = "u" })
