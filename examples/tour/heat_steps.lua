-- The heat equation by Crank-Nicolson steps. Only the first solve factorises the matrix.
local ritz = require "ritz"
local grad, dot = ritz.grad, ritz.dot
local x, y = ritz.coords(2)
local square, t, dt = ritz.box { { -1, 1 }, { -1, 1 } }, ritz.parameter(0), 1e-3
local exact = ritz.exp(-((x - 0.3) ^ 2 + y ^ 2) / (4 * t + 0.2)) / (20 * t + 1) -- a spreading drop

local V = ritz.lagrange(square:mesh(32), 2, { dirichlet = exact })
local u, v, old = V:field(), V:test(), V:interpolate(exact)
local form = ritz.integral((u - old) / dt * v + dot(grad(u + old), grad(v)) / 2, square)
for step = 1, 100 do
  t:set(step * dt)
  assert(ritz.solve(form, u).reused == (step > 1))
  old:assign(u)
end

local miss = ritz.relative_error(u, exact, square)
print(("relative error %.1e at t = %g"):format(miss, t:value()))
assert(miss < 1e-4)
ritz.plot(
  "heat_steps.png",
  { { u, label = "t = 0.1", style = "contour" }, { u - exact, label = "error" } }
)
