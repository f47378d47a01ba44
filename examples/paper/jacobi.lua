-- Section 1: relaxation removes the high frequencies of the error first, a network the low ones.
-- Plain Jacobi is the exception: it is as slow on the highest mode of the grid as on the lowest.
local ritz = require "ritz"
local integral, d, sin, pi = ritz.integral, ritz.d, ritz.sin, math.pi
local x, unit = ritz.coords(1), ritz.interval(0, 1)

-- -u'' = f on 16 cells, whose grid has the modes sin(k pi x) for k = 1 to 15.
local cells, modes, exact = 16, { 1, 4, 8, 15 }, 0
for _, k in ipairs(modes) do exact = exact + sin(k * pi * x) / k end
local f = -d(exact, x, x)
local function track(u)
  return ritz.tracker(u, exact, unit, { transform = "sine", samples = cells })
end

local function relax(method, damping)
  local V = ritz.lagrange(unit:mesh(cells), 1, { dirichlet = 0 })
  local u, v = V:field(), V:test()
  local tracker = track(u)
  ritz.solve(integral(d(u, x) * d(v, x) - f * v, unit), u,
    { method = method, damping = damping, steps = 300, callback = tracker })
  return tracker
end

local function train(seed) -- the energy 2.2, over functions that vanish at both ends
  local net = ritz.network { 1, 100, 1, activation = "tanh", domain = unit, seed = seed }
  local u = x * (1 - x) * net
  local tracker = track(u)
  ritz.minimize(integral(d(u, x) ^ 2 / 2 - f * u, unit:gauss(64)), net,
    { optimizer = ritz.adam { lr = 1e-3 }, steps = 9000, callback = tracker, every = 10 })
  return tracker
end

local panels = {}
print "                   steps until the error stays under 10% in the mode"
print "method              k = 1      4      8     15"
local function show(name, tracker)
  local steps = tracker:converged()
  print(("%-18s %6.0f %6.0f %6.0f %6.0f"):format(name, table.unpack(steps)))
  table.insert(panels, tracker:panel { title = name, ylabel = "frequency k/2", log = "xz",
    zrange = { 0.01, 1 } })
  return steps
end

-- A sweep of Jacobi multiplies mode k by 1 - damping (1 - cos(k pi / cells)).
for _, case in ipairs { { "Jacobi", 1 }, { "Jacobi, damped 2/3", 2 / 3 } } do
  local steps = show(case[1], relax("jacobi", case[2]))
  for i, k in ipairs(modes) do
    local factor = math.abs(1 - case[2] * (1 - math.cos(k * pi / cells)))
    assert(steps[i] == math.ceil(math.log(0.1) / math.log(factor)))
  end
end
local steps = show("Gauss-Seidel", relax "gauss_seidel")
assert(steps[1] > steps[2] and steps[2] > steps[3] and steps[3] > steps[4])
for seed = 1, 3 do
  steps = show("network, seed " .. seed, train(seed))
  assert(steps[1] < steps[2] and steps[2] < steps[3] and steps[3] < steps[4])
end

ritz.plot("jacobi.png", { title = "The error by frequency: relaxation above, networks below",
  size = { 1600, 800 }, columns = 3, panels = panels })
