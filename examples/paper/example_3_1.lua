-- Example 3.1 and figures 2 and 3: -u'' = f on (-1, 1), with f known at five points only.
-- Ritz-Galerkin tends to the broken line of Eq. 3.2; a sin network stays smooth at any width.
local ritz = require "ritz"
local integral, mean, d, sin, pi = ritz.integral, ritz.mean, ritz.d, ritz.sin, math.pi
local x, interval = ritz.coords(1), ritz.interval(-1, 1)

local samples = ritz.points { -0.8, -0.35, 0.1, 0.45, 0.9 } -- the paper does not list its own
local f = (-(4 * x ^ 3 - 6 * x) * ritz.exp(-x ^ 2))(samples) -- Eq. 3.5
local limit = ritz.green(interval, samples, f / #samples) -- Eq. 3.2
local function distance(u) return ritz.abs((u - limit)(interval:grid(2001))):max() end
local function hf(u) return ritz.high_frequency_share(u, interval) end

local function galerkin(m, phase) -- Eq. 2.8 in the basis sin(k phase)
  local basis = {}
  for k = 1, m do basis[k] = sin(k * phase) end
  local V = ritz.span(interval, basis)
  local u, v = V:field(), V:test()
  ritz.solve(integral(d(u, x) * d(v, x), interval) - mean(f * v, samples), u)
  return u
end

local function train(m, scale, seed) -- Eq. 2.12; scale is the deviation of the initial w and b
  local net = ritz.network { 1, m, 1, activation = "sin", seed = seed,
    init = { weights = scale, biases = scale } }
  local loss = mean((d(net, x, x) + f) ^ 2, samples) + 10 * integral(net ^ 2, interval:boundary())
  ritz.minimize(loss, net, { optimizer = ritz.adam { lr = 1e-4 }, target = 1e-4 })
  return net
end

local figure_2, figure_3 = {}, {}
print "        distance to Eq. 3.2        HF    HF of networks, seeds 1 to 3"
print "  m     printed    complete  complete    initial scale 1            initial scale 10"
for i, m in ipairs { 5, 10, 50, 500 } do
  -- The printed basis holds only odd functions, so it misses the even part of the limit.
  local printed, complete = galerkin(m, pi * x), galerkin(m, pi * (x + 1) / 2)
  figure_2[i] = { title = "m = " .. m, { printed, label = "sin(kπx), as printed" },
    { complete, label = "sin(kπ(x+1)/2)" }, { limit, label = "Eq. 3.2", dashed = true } }
  io.write(("%3d %11.2e %11.2e %9.4f"):format(m, distance(printed), distance(complete),
    hf(complete)))
  local shares = {}
  for j, scale in ipairs { 1, 10 } do
    local panel = { title = ("m = %d, initial scale %d"):format(m, scale) }
    shares[scale], figure_3[4 * (j - 1) + i] = ritz.zeros(3), panel
    for seed = 1, 3 do
      local net = train(m, scale, seed)
      shares[scale][seed], panel[seed] = hf(net), { net, label = "seed " .. seed }
    end
    io.write(("    %.1e %.1e %.1e"):format(table.unpack(shares[scale]:table())))
  end
  print()
  assert(shares[1]:max() < 1.1e-4) -- no rougher than the solution for all of f, which has 1e-4
  if m == 500 then
    assert(math.abs(distance(printed) - 0.029) < 1e-3 and distance(complete) < 2e-4)
    assert(math.abs(hf(complete) - 0.072) < 1e-3 and shares[10]:min() > hf(complete))
  end
end
print "The networks are smooth from scale 1. From scale 10 the widest are rougher than Galerkin."

ritz.plot("figure_2.png", { title = "Figure 2: spectral Ritz-Galerkin solutions, 5 samples",
  domain = interval, ylabel = "u", yrange = { -0.15, 0.15 }, panels = figure_2 })
ritz.plot("figure_3.png", { title = "Figure 3: sin networks, from small and from large weights",
  domain = interval, ylabel = "u", columns = 4, panels = figure_3 })
