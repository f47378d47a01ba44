-- The Allen-Cahn equation. The network's inputs make it periodic in x.
local ritz = require "ritz"
local d, cos, pi = ritz.d, ritz.cos, math.pi
local x, t = ritz.coords(2)
local slab, eps = ritz.box { { -1, 1 }, { 0, 1 } }, 0.005

local function start(s) return 0.5 * cos(pi * s) + 0.2 * ritz.sin(2 * pi * s) end
local function reaction(u) return 5 * (u - u ^ 3) end

local inputs = { cos(pi * x), ritz.sin(pi * x), 2 * t - 1 }
local net = ritz.network { 3, 12, 12, 12, 1, inputs = inputs, init = { output = 0.1 }, seed = 1 }
local u = start(x) + t * net
local residual = d(u, t) - eps * d(u, x, x) - reaction(u)
ritz.minimize(ritz.mean(residual ^ 2, slab:sobol(2500)), net, { steps = 200 })

-- An independent solution: differences on 400 points, and Euler's method.
local n, steps = 400, 2000
local xs = ritz.linspace(-1, 1 - 2 / n, n)
local w = start(xs):table()
for _ = 1, steps do
  local old = w
  w = {}
  for i = 1, n do
    local bend = (old[(i - 2) % n + 1] - 2 * old[i] + old[i % n + 1]) * (n / 2) ^ 2
    w[i] = old[i] + (eps * bend + reaction(old[i])) / steps
  end
end
local miss = (u(xs, 1) - w):norm() / ritz.array(w):norm()
print(("relative distance from finite differences at t = 1: %.1e"):format(miss))
assert(miss < 1e-3 and math.abs(u(-1, 0.5) - u(1, 0.5)) < 1e-13)

ritz.plot("allen_cahn.png", { u, domain = slab, ylabel = "t", zlabel = "u" })
