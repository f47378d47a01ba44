-- Example 3.2 and figures 4 and 5: -u'' = f on (-1, 1), with f known at ten points only.
-- Hats and ReLUs span the same functions, but a wide ReLU network stopped early is smoother.
local ritz = require "ritz"
local integral, mean, d, relu = ritz.integral, ritz.mean, ritz.d, ritz.relu
local x, interval = ritz.coords(1), ritz.interval(-1, 1)

local samples = ritz.points { -0.92, -0.71, -0.55, -0.28, -0.13, 0.07, 0.33, 0.48, 0.66, 0.87 }
local f = (-(4 * x ^ 3 - 6 * x) * ritz.exp(-x ^ 2))(samples) -- Eq. 3.5
local limit = ritz.green(interval, samples, f / #samples) -- Eq. 3.2
local function distance(u, v) return ritz.abs((u - v)(interval:grid(2001))):max() end
local function hf(u) return ritz.high_frequency_share(u, interval) end

local hat, h = ritz.lagrange(interval:mesh(4), 1, { dirichlet = 0 }):field(), 0.5
hat:set_parameters { 0, 1, 0 }
assert(distance(hat, (relu(x + h) - 2 * relu(x) + relu(x - h)) / h) < 1e-14) -- three ReLUs

local function galerkin(m) -- Eq. 2.8 with m hats
  local V = ritz.lagrange(interval:mesh(m + 1), 1, { dirichlet = 0 })
  local u, v = V:field(), V:test()
  ritz.solve(integral(d(u, x) * d(v, x), interval) - mean(f * v, samples), u)
  return u
end

local function train(net, steps) -- Eq. 2.13, which has no minimum on fixed points
  local energy = mean(d(net, x) ^ 2 / 2 - f * net, samples)
  local loss = energy + 10 * integral(net ^ 2, interval:boundary())
  ritz.minimize(loss, net, { optimizer = ritz.gd { lr = 2e-5 }, steps = steps })
  return net:copy()
end

local figure_4, figure_5 = {}, {}
print "      P1: distance            HF of networks, seeds 1 to 3"
print "  m     to Eq. 3.2      HF    20,000 steps           100,000 steps"
for i, m in ipairs { 5, 10, 50, 500 } do
  local u, early, late = galerkin(m), ritz.zeros(3), ritz.zeros(3)
  local title = "m = " .. m
  figure_4[i] = { title = title, { u, label = "P1" }, { limit, label = "Eq. 3.2", dashed = true } }
  figure_5[i] = { title = title .. ", 20,000 steps" }
  figure_5[i + 4] = { title = title .. ", 100,000 steps" }
  for seed = 1, 3 do
    local net = ritz.network { 1, m, 1, activation = "relu", init = { output = 0.1 }, seed = seed }
    local first, second = train(net, 20000), train(net, 80000)
    early[seed], late[seed] = hf(first), hf(second)
    figure_5[i][seed] = { first, label = "seed " .. seed }
    figure_5[i + 4][seed] = { second, label = "seed " .. seed }
  end
  print(("%3d %14.2e %7.4f    %.4f %.4f %.4f   %.4f %.4f %.4f"):format(m, distance(u, limit),
    hf(u), early[1], early[2], early[3], late[1], late[2], late[3]))
  if m == 500 then
    assert(distance(u, limit) < 3e-4 and math.abs(hf(u) - 0.029) < 1e-3)
    assert(early:max() < hf(u) / 2 and (late / early):min() > 3 and late:mean() > hf(u))
  end
end
print "The claim holds for m = 500 stopped early. Trained on, that network is rougher than P1;"
print "with 50 neurons the two are alike, and with 5 or 10 the network is far from trained."

ritz.plot("figure_4.png", { title = "Figure 4: finite element solutions, 10 samples",
  ylabel = "u", yrange = { -0.15, 0.15 }, panels = figure_4 })
ritz.plot("figure_5.png", { title = "Figure 5: ReLU networks, stopped early and trained on",
  domain = interval, ylabel = "u", yrange = { -0.45, 0.45 }, columns = 4, panels = figure_5 })
