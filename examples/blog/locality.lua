-- How far does one local change of the data move the solution in one step of gradient descent?
-- Hats pass it to their neighbours only. A tanh network moves everywhere, even in the past.
local ritz = require "ritz"
local integral, d = ritz.integral, ritz.d

-- The step that a unit source at one point adds, scaled to a largest size of 1.
local function response(u, point, probes)
  local function step(source)
    local moved = u:copy()
    local loss = integral(ritz.dot(ritz.grad(moved), ritz.grad(moved)) / 2, probes)
      - source * ritz.mean(moved, point)
    moved:set_parameters(moved:parameters() - 1e-6 * loss:gradient(moved))
    return moved
  end
  local change = step(1) - step(0)
  return change / ritz.abs(change(probes)):max()
end

local function largest(e, box) return ritz.abs(e(ritz.box(box):grid(101))):max() end

local interval, spot = ritz.interval(0, 1), ritz.points { 0.32 }
local hats = response(ritz.lagrange(interval:mesh(20), 1):field(), spot, interval:grid(201))
local tanh =
  response(ritz.network { 1, 20, 1, domain = interval, seed = 1 }, spot, interval:grid(201))
local far = { { 0.6, 1 } }
print(("beyond x = 0.6:  hats %.2f, tanh %.2f"):format(largest(hats, far), largest(tanh, far)))
assert(largest(hats, far) == 0 and largest(tanh, far) > 0.1)

-- The heat equation, with a pulse at t = 0.62. Nothing should change before it.
local x, t = ritz.coords(2)
local slab = ritz.box { { 0, 1 }, { 0, 1 } }
local pulse = ritz.relu(1 - ((x - 0.52) ^ 2 + (t - 0.62) ^ 2) / 0.03 ^ 2) ^ 2
local v, points = ritz.lagrange(slab:mesh(20, { cell = "quad" }), 1):test(), slab:grid(101)

local function heat_response(u)
  local function step(source)
    local moved = u:copy()
    local form = d(moved, t) * v + 0.1 * d(moved, x) * d(v, x) - source * pulse * v
    local gradient = ritz.weak_loss(integral(form, points)):gradient(moved)
    moved:set_parameters(moved:parameters() - 1e-3 * gradient)
    return moved
  end
  local change = step(1) - step(0)
  return change / ritz.abs(change(points)):max()
end

local elements = heat_response(ritz.lagrange(slab:mesh(20, { cell = "quad" }), 1):field())
local network = heat_response(ritz.network { 2, 40, 1, domain = slab, seed = 1 })
local past = { { 0, 1 }, { 0, 0.4 } }
print(
  ("before t = 0.4:  hats %.2f, tanh %.2f"):format(largest(elements, past), largest(network, past))
)
assert(largest(elements, past) == 0 and largest(network, past) > 0.1)

ritz.plot("locality.png", { size = { 1500, 420 }, panels = {
  { { hats, label = "hats" }, { tanh, label = "tanh" }, title = "A source at 0.32" },
  { elements, title = "A pulse at t = 0.62: hats", ylabel = "t", zlabel = "change" },
  { network, domain = slab, title = "The same: tanh", ylabel = "t", zlabel = "change" },
} })
