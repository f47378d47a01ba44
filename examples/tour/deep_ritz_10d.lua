-- Deep Ritz for Laplace's equation in ten dimensions.
local ritz = require "ritz"
local integral, grad, dot = ritz.integral, ritz.grad, ritz.dot
local xs, sides, exact = { ritz.coords(10) }, {}, 0
for a = 1, 10, 2 do
  sides[a], sides[a + 1], exact = { 0, 1 }, { 0, 1 }, exact + xs[a] * xs[a + 1]
end
local cube = ritz.box(sides)

local u = ritz.network { 10, 24, 1, domain = cube, seed = 1 }
local energy = integral(dot(grad(u), grad(u)) / 2, cube:sobol(2048))
  + 2000 * integral((u - exact) ^ 2, cube:boundary():sobol(4096))
ritz.minimize(energy, u, { steps = 60 })

local miss = ritz.relative_error(u, exact, cube:sobol(20000))
print(("relative error %.1e"):format(miss))
assert(miss < 1e-3)
