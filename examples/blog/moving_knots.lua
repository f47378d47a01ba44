-- Training the first layer is adapting the mesh. The energy is cut at the kinks wherever they are,
-- and its gradient includes what moving them adds, which automatic differentiation misses.
local ritz = require "ritz"
local integral, d = ritz.integral, ritz.d
local x, interval = ritz.coords(1), ritz.interval(-1, 1)
local exact = ritz.tanh(20 * x)

local function energy(u) return integral(d(u, x) ^ 2 / 2 + d(exact, x, x) * u, interval) end
local function energy_error(u) return ritz.relative_error(d(u, x), d(exact, x), interval) end

-- Minimises the loss, and returns a panel of the knots at each step.
local function train(loss, u, title)
  local knots, steps = {}, {}
  ritz.minimize(loss, u, { callback = function(step)
    for _, knot in ipairs(u:knots(interval)) do
      knots[#knots + 1], steps[#steps + 1] = knot, step + 1
    end
  end })
  return { { knots, steps }, style = "dots", title = title, log = "y", ylabel = "step" }
end

local uniform = ritz.lagrange(interval:mesh(17), 1, { dirichlet = exact }):field() -- 16 knots
ritz.minimize(energy(uniform), uniform)
local adapted = ritz.free_knots(uniform)
local mesh_history = train(energy(adapted), adapted, "Nodes of the mesh")

local errors, net, net_history = {}, nil, nil
for seed = 1, 5 do
  net = ritz.network { 1, 16, 1, activation = "relu", seed = seed }
  local loss = energy(net) + 1e4 * integral((net - exact) ^ 2, interval:boundary())
  net_history, errors[seed] = train(loss, net, "Kinks of the ReLU network"), energy_error(net)
end
table.sort(errors)

print(("relative energy error: uniform %.3f, adapted mesh %.3f, ReLU network %.3f (median)"):format(
  energy_error(uniform), energy_error(adapted), errors[3]))
assert(math.abs(energy_error(uniform) - 0.33) < 0.005)
assert(energy_error(adapted) < 0.07 and errors[3] < 0.1)

ritz.plot("moving_knots.png", { panels = { mesh_history, net_history,
  { { exact, label = "exact" }, { uniform, label = "uniform" }, { adapted, label = "adapted" },
    { net, label = "ReLU", dashed = true }, xrange = { -0.3, 0.3 }, title = "Solutions" },
} })
