-- Deep Ritz (E and Yu) on a square with a slit, where u = sqrt(r) sin(theta / 2) is singular.
local ritz = require "ritz"
local integral, grad, dot = ritz.integral, ritz.grad, ritz.dot
local x, y = ritz.coords(2)
local slit =
  ritz.polygon { { 0, 0 }, { 1, 0 }, { 1, 1 }, { -1, 1 }, { -1, -1 }, { 1, -1 }, { 1, 0 } }
local exact = ritz.sqrt(ritz.relu(ritz.sqrt(x ^ 2 + y ^ 2) - x) / 2)

local u = ritz.network { 2, 10, 10, 10, 10, 10, 1, residual = true, seed = 1 }
local energy = integral(dot(grad(u), grad(u)) / 2, slit:random(256, { resample = 1, seed = 1 }))
  + 100 * integral((u - exact) ^ 2, slit:boundary():random(256, { resample = 1, seed = 2 }))
local steps = 20000
local optimizer = ritz.adam { lr = ritz.cosine_schedule { lr = 2e-2, steps = steps } }
ritz.minimize(energy, u, { optimizer = optimizer, steps = steps })

local miss = ritz.relative_error(u, exact, slit:sobol(20000))
print(("relative error %.1e"):format(miss))
assert(miss < 1e-2)

ritz.plot("deep_ritz_slit.png", { domain = slit, panels = {
  { u, title = "Deep Ritz", zlabel = "u" }, { u - exact, title = "Error" },
} })
