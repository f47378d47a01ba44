-- Any trial function goes with any test function. As the test functions narrow to deltas, the
-- weak form tends to collocation, provided that each residual is squared before they are summed.
local ritz = require "ritz"
local integral, d = ritz.integral, ritz.d
local x, interval = ritz.coords(1), ritz.interval(-1, 1)
local exact = ritz.sin(2 * math.pi * x) * ritz.exp(x)
local f = -d(exact, x, x)

local trial, centres = ritz.legendre(interval, 10, { dirichlet = 0 }), ritz.linspace(-0.9, 0.9, 16)
local collocated = trial:field()
ritz.minimize(ritz.mean((d(collocated, x, x) + f) ^ 2, ritz.points(centres)), collocated)

local widths, distances = { 0.1, 0.05, 0.02, 0.01, 0.005, 0.002 }, {}
print "half-width  distance from collocation"
for i, width in ipairs(widths) do
  local bumps = {}
  for j, centre in ipairs(centres) do
    bumps[j] = ritz.relu(1 - ritz.abs(x - centre) / width) / width
  end
  local u, v = trial:field(), ritz.span(interval, bumps):test()
  ritz.solve(integral(d(u, x) * d(v, x) - f * v, interval), u) -- 16 equations for 10 unknowns
  distances[i] = ritz.relative_error(u, collocated, interval)
  print(("%10.3f  %.2e"):format(width, distances[i]))
end
local order = math.log(distances[4] / distances[6]) / math.log(widths[4] / widths[6])
assert(math.abs(order - 2) < 0.05)

-- The same freedom for a deep network is a variational PINN. It needs one derivative only.
local net = ritz.network { 1, 12, 12, 1, seed = 1 }
local u, v = (1 - x ^ 2) * net, ritz.legendre(interval, 40, { dirichlet = 0 }):test()
ritz.minimize(ritz.weak_loss(integral(d(u, x) * d(v, x) - f * v, interval)), net, { steps = 200 })
local miss = ritz.relative_error(u, exact, interval)
print(("variational PINN with 40 test functions: error %.1e"):format(miss))
assert(miss < 1e-6)

ritz.plot("test_functions.png", { panels = {
  { { widths, distances }, style = "line+points", log = "xy", title = "Hats tend to deltas",
    xlabel = "half-width of the test functions", ylabel = "distance from collocation" },
  { u - exact, domain = interval, title = "Variational PINN", ylabel = "error" },
} })
