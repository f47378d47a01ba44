-- With the first layer fixed at random, a linear equation is one least-squares problem. This is the
-- Poisson problem of Chen, Chi, E and Yang's random feature method.
local ritz = require "ritz"
local lap, cos, pi = ritz.lap, ritz.cos, math.pi
local x, y = ritz.coords(2)
local square = ritz.box { { 0, 1 }, { 0, 1 } }

local function g(s) return 1.5 * cos(pi * s + 2 * pi / 5) + 2 * cos(2 * pi * s - pi / 5) end
local exact = -g(x) * g(y)

local function poisson(u) return lap(u) - lap(exact) end
local function cubic(u) return lap(u) - u ^ 3 - (lap(exact) - exact ^ 3) end

local panels = {}
print "features                     rank  steps  largest error"
for _, case in ipairs {
  { "1600 sines", poisson, 2e-11, 1600 },
  { "1600 tanh", poisson, 2e-11, 1600, { activation = "tanh" } },
  { "100 sines on 4 x 4 patches", poisson, 1e-8, 1600, { patches = 4 } },
  { "400 sines, cubic reaction", cubic, 1e-9, 400 },
} do
  local name, equation, goal, count, options = table.unpack(case)
  local u = ritz.random_features(square, count, options):field()
  local report = ritz.collocate({ { equation(u), square }, { u - exact, square:boundary() } }, u)
  local largest = ritz.abs((u - exact)(square:grid(101))):max()
  print(("%-27s %5d %6d  %.1e"):format(name, report.rank, report.steps, largest))
  assert(largest < goal)
  panels[#panels + 1] = { u - exact, title = name, zlabel = "error", samples = 101 }
end

ritz.plot("extreme_learning.png", { panels = panels, size = { 1100, 800 } })
