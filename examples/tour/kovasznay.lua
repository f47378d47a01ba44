-- Kovasznay's flow behind a grid: the steady Navier-Stokes equations, with three outputs.
local ritz = require "ritz"
local mean, grad, dot, lap, d = ritz.mean, ritz.grad, ritz.dot, ritz.lap, ritz.d
local x, y = ritz.coords(2)
local box, nu, pi = ritz.box { { -0.5, 1 }, { -0.5, 1.5 } }, 1 / 40, math.pi
local rate = 1 / (2 * nu) - math.sqrt(1 / (4 * nu ^ 2) + 4 * pi ^ 2)
local decay = ritz.exp(rate * x)
local exact = { 1 - decay * ritz.cos(2 * pi * y), rate / (2 * pi) * decay * ritz.sin(2 * pi * y),
  (1 - decay ^ 2) / 2 }

local net = ritz.network { 2, 16, 16, 3, domain = box, seed = 1 }
local u, v, p = net[1], net[2], net[3]
local function momentum(w, along) return dot({ u, v }, grad(w)) + d(p, along) - nu * lap(w) end
local loss = mean(momentum(u, x) ^ 2 + momentum(v, y) ^ 2 + ritz.div { u, v } ^ 2, box:sobol(800))
  + mean((u - exact[1]) ^ 2 + (v - exact[2]) ^ 2, box:boundary():grid(50))
  + p:at(0, 0) ^ 2 -- the pressure is fixed only up to a constant
ritz.minimize(loss, net, { steps = 150 })

local panels = {}
for i, name in ipairs { "u", "v", "p" } do
  local miss = ritz.relative_error(net[i], exact[i], box)
  print(("%s: relative error %.1e"):format(name, miss))
  assert(miss < 1e-4)
  panels[i] = { net[i], title = name }
end
ritz.plot("kovasznay.png", { domain = box, panels = panels })
