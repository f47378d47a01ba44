-- Example 3.3: f is known at 25 points only.
local ritz = require "ritz"
local integral, mean, grad, dot, lap = ritz.integral, ritz.mean, ritz.grad, ritz.dot, ritz.lap
local pi, sin = math.pi, ritz.sin
local x, y = ritz.coords(2)

local square = ritz.box { { 0, 1 }, { 0, 1 } }
local h = { 0.1, 0.25, 0.5, 0.8, 0.9 }
local samples = ritz.grid(h, h)
local f = (2 * pi ^ 2 * sin(pi * x) * sin(pi * y))(samples)

local V = ritz.legendre(square, 200, { dirichlet = 0 })
local u, v = V:field(), V:test()
ritz.solve(integral(dot(grad(u), grad(v)), square) - mean(f * v, samples), u)

local net = ritz.network { 2, 200, 1, activation = "sin", seed = 1 }
local loss = mean((lap(net) + f) ^ 2, samples) + 10 * integral(net ^ 2, square:boundary():grid(100))
ritz.minimize(loss, net, { optimizer = ritz.adam { lr = 1e-3 }, steps = 20000 })

print(u(0.5, 0.5), net(0.5, 0.5))
ritz.plot("profile.png", { along = { { 0, 0.5 }, { 1, 0.5 } },
  { u, label = "Legendre" }, { net, label = "network" } })

assert(math.abs(u(0.5, 0.5) - 1.0471957672271193) < 1e-10 and math.abs(net(0.5, 0.5) - 1) < 0.05)
