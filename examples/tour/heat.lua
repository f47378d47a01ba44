-- The heat equation in a disc, with time as a third coordinate.
local ritz = require "ritz"
local mean, d, lap = ritz.mean, ritz.d, ritz.lap
local x, y, t = ritz.coords(3)
local disc = ritz.ball({ 0, 0 }, 1)
local cylinder = ritz.product(disc, ritz.interval(0, 0.5))
local exact = ritz.exp(-((x - 0.3) ^ 2 + y ^ 2) / (4 * t + 1)) / (4 * t + 1) -- a spreading drop

local u = ritz.network { 3, 14, 14, 1, domain = cylinder, seed = 1 }
local report = ritz.minimize({
  equation = mean((d(u, t) - lap(u, x, y)) ^ 2, cylinder:sobol(1500)),
  wall = mean((u - exact) ^ 2, cylinder:boundary(disc):sobol(400)),
  start = mean((u - exact) ^ 2, cylinder:boundary({ t, "min" }):sobol(400)),
}, u, { steps = 150 })

local miss = ritz.relative_error(u, exact, cylinder)
print(("relative error %.1e"):format(miss))
assert(miss < 1e-5)

local history, steps = { log = "y", xlabel = "step", ylabel = "loss" }, #report.history
for i, name in ipairs { "equation", "wall", "start" } do
  history[i] = { ritz.linspace(0, steps - 1, steps), report.terms[name], label = name }
end
local X, Y = ritz.coords(2)
ritz.plot(
  "heat.png",
  { panels = { { u:at(X, Y, 0.1), domain = disc, title = "t = 0.1" }, history } }
)
