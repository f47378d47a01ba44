-- Default options on five problems that played no part in choosing them. Medians over five seeds.
local ritz = require "ritz"
local integral, mean, grad, dot = ritz.integral, ritz.mean, ritz.grad, ritz.dot
local lap, d, sin, cos, exp, pi = ritz.lap, ritz.d, ritz.sin, ritz.cos, ritz.exp, math.pi
local s = ritz.coords(1)
local x, y = ritz.coords(2)

local function squared(e, over, count) return mean(e ^ 2, over:random(count)) end

-- Each returns the loss, the network, the solution, the exact one and the domain.
local problems = {}

problems["beam on an elastic bed"] = function()
  local D, u = ritz.interval(0, 3), ritz.network { 1, 30, 1 }
  local exact = 1 + exp(-s) * cos(s)
  local ends = mean((u - exact) ^ 2 + d(u - exact, s) ^ 2, D:boundary())
  return squared(d(u, s, s, s, s) + 4 * u - 4, D, 300) + ends, u, u, exact, D
end

problems["Fisher's travelling wave"] = function()
  local D, u = ritz.box { { -10, 10 }, { 0, 2 } }, ritz.network { 2, 12, 12, 1 }
  local exact = 1 / (1 + exp(x / math.sqrt(6) - 5 * y / 6)) ^ 2
  local known = squared(u - exact, D:boundary("xmin", "xmax", "ymin"), 200)
  return squared(d(u, y) - lap(u, x) - u * (1 - u), D, 1000) + known, u, u, exact, D
end

problems["Stokes flow"] = function()
  local D, net = ritz.box { { 0, 1 }, { 0, 1 } }, ritz.network { 2, 50, 3 }
  local u, v, p, stream = net[1], net[2], net[3], sin(pi * x) ^ 2 * sin(pi * y) ^ 2
  local exact, pressure = { d(stream, y), -d(stream, x) }, cos(pi * x) * y
  local momentum = grad(p - pressure) - { lap(u - exact[1]), lap(v - exact[2]) }
  local loss = mean(dot(momentum, momentum) + ritz.div { u, v } ^ 2, D:random(600))
  return loss + mean(u ^ 2 + v ^ 2, D:boundary():random(200)), net, u, exact[1], D
end

problems["Robin energy, varying k"] = function()
  local D, u = ritz.box { { 0, 2 }, { 0, 1 } }, ritz.network { 2, 40, 1 }
  local exact, k = ritz.log(2 + x ^ 2 + y), 1 + x * y / 2
  local inside = integral(k * dot(grad(u), grad(u)) / 2 + ritz.div(k * grad(exact)) * u, D)
  local robin = integral(u ^ 2 / 2 - (k * ritz.dn(exact) + exact) * u, D:boundary())
  return inside + robin, u, u, exact, D
end

problems["3-D advection-reaction"] = function()
  local a, b, c = ritz.coords(3)
  local D, u = ritz.box { { 0, 1 }, { 0, 1 }, { 0, 1 } }, ritz.network { 3, 80, 1 }
  local exact = 300 * exp(a - b) * sin(2 * c + a * b)
  local miss = u - exact
  local residual = -0.1 * lap(miss) + dot({ 1, c, -b }, grad(miss)) + (u ^ 2 - exact ^ 2) / 1000
  return squared(residual, D, 2000) + squared(miss, D:boundary(), 600), u, u, exact, D
end

local names = {}
for name in pairs(problems) do
  names[#names + 1] = name
end
table.sort(names)

for _, name in ipairs(names) do
  local errors, times = {}, {}
  for seed = 1, 5 do
    ritz.seed(seed)
    local loss, net, u, exact, D = problems[name]()
    times[seed] = ritz.minimize(loss, net).seconds
    errors[seed] = ritz.relative_error(u, exact, D:sobol(8192))
  end
  table.sort(errors)
  table.sort(times)
  print(("%-25s error %.1e (worst %.1e) in %.1f s"):format(name, errors[3], errors[5], times[3]))
end
