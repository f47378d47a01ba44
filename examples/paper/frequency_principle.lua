-- Section 2.5: a wide ReLU network (Eq. 2.16) trained on five values follows the flow 2.19 to the
-- limit 2.20, both fixed by Gamma (2.22) at its start. Gamma's term B/xi^2 alone gives the broken
-- line, and A/xi^4 alone the natural cubic spline (section 4.1).
local ritz = require "ritz"

local xs = { -0.8, -0.35, 0.1, 0.45, 0.9 }
local ys = ritz.array { 0.03, -0.06, 0.05, 0.01, -0.04 } -- small, so that training stays linear
local samples, between = ritz.points(xs), ritz.interval(-0.8, 0.9)
local line = ritz.lfp_limit(xs, ys, { A = 0, B = 1 })
local spline = ritz.lfp_limit(xs, ys, { A = 1, B = 0 })
local function distance(u, v) -- the largest, as a share of the largest value of the data
  return ritz.abs((u - v)(between:grid(200))):max() / ritz.abs(ys):max()
end

-- A network's kernel is a mean over random neurons. B's part of it is the noisier and needs more.
local panels, data = {}, { xs, ys, style = "points", label = "data" }
print "                                            distance of the network from the"
print "case          width  seed       A        B    flow   limit    line  spline"
for i, case in ipairs {
  { name = "B dominates", width = 80000, weights = 10, output = 10, steps = 20, near = line },
  { name = "both count", width = 10000, weights = 1, output = 0.15, steps = 300 },
  { name = "A dominates", width = 2000, weights = 1, output = 0.02, steps = 1000, near = spline },
} do
  for seed = 1, 3 do
    local m = case.width
    local net = ritz.lfp_network { 1, m, weights = case.weights, output = case.output, seed = seed }
    local gamma = ritz.lfp_gamma(net)
    local lr = #xs / ritz.eigen(ritz.ntk(net, samples)).values[1] -- half the stability limit
    local loss, descent = ritz.mean((net - ys) ^ 2 / 2, samples), ritz.gd { lr = lr } -- Eq. 2.17

    ritz.minimize(loss, net, { optimizer = descent, steps = case.steps })
    local early, flow = net:copy(), ritz.lfp_flow(xs, ys, gamma)(lr * case.steps * m)
    ritz.minimize(loss, net, { optimizer = descent, target = 1e-7 })
    local limit = ritz.lfp_limit(xs, ys, gamma)

    print(("%-12s %6d %5d %7.3g %8.2g %7.3f %7.3f %7.3f %7.3f"):format(case.name, m, seed,
      gamma.A, gamma.B, distance(early, flow), distance(net, limit), distance(net, line),
      distance(net, spline)))
    assert(distance(early, flow) < 0.1 and distance(net, limit) < 0.15)
    assert(distance(net, case.near or limit) < 0.15 and distance(line, spline) > 0.35)
    if seed == 1 then
      panels[i] = { title = ("%s: step %d"):format(case.name, case.steps),
        { early, label = "network" }, { flow, label = "Eq. 2.19", dashed = true }, data }
      panels[i + 3] = { title = case.name .. ": trained",
        { net, label = "network" }, { limit, label = "Eq. 2.20", dashed = true }, data,
        { case.near or line, label = case.near == spline and "cubic spline" or "broken line",
          dashed = true } }
    end
  end
end

ritz.plot("frequency_principle.png", { title = "Wide ReLU networks and their predicted course",
  domain = between, ylabel = "u", yrange = { -0.07, 0.09 }, samples = 400, columns = 3,
  panels = panels })
