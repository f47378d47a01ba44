-- Theorem 3.1: with n samples fixed and m growing, Eq. 2.8 tends to the solution for n point loads
-- f_i / n. In 1-D that is a broken line (Eq. 3.2). In 2-D (Eq. 3.3) it is infinite at each sample,
-- where the computed peak grows as f_i ln(m) / (2 pi n).
local ritz = require "ritz"
local integral, mean, grad, dot = ritz.integral, ritz.mean, ritz.grad, ritz.dot
local sin, pi = ritz.sin, math.pi
local sizes = ritz.array { 4, 9, 19, 39, 79, 159 }

local function study(domain, samples, data, rules) -- the solutions, and their L2 distances
  local limit = ritz.green(domain, samples, data / #samples)
  local result = { limit = limit, distance = {}, u = {} }
  for i = 1, #sizes do
    local V = ritz.sine(domain, sizes[i])
    local u, v = V:field(), V:test()
    ritz.solve(integral(dot(grad(u), grad(v)), domain) - mean(data * v, samples), u)
    local squared = 0
    for _, rule in ipairs(rules) do squared = squared + integral((u - limit) ^ 2, rule) end
    result.u[i], result.distance[i] = u, math.sqrt(squared:value())
  end
  return result
end

local s, interval = ritz.coords(1), ritz.interval(-1, 1)
local five = ritz.points { -0.8, -0.35, 0.1, 0.45, 0.9 }
local f = -(4 * s ^ 3 - 6 * s) * ritz.exp(-s ^ 2) -- Eq. 3.5
local line = study(interval, five, f(five), { interval:gauss(2000) })

local x, y = ritz.coords(2)
local square, h = ritz.box { { 0, 1 }, { 0, 1 } }, { 0.1, 0.25, 0.5, 0.8, 0.9 }
local grid, cuts, rules = ritz.grid(h, h), { 0, 0.1, 0.25, 0.5, 0.8, 0.9, 1 }, {}
for i = 1, 6 do -- Gauss points crowd into corners, so cut the square at the singularities
  for j = 1, 6 do
    table.insert(rules, ritz.box({ { cuts[i], cuts[i + 1] }, { cuts[j], cuts[j + 1] } }):gauss(50))
  end
end
local plane = study(square, grid, (2 * pi ^ 2 * sin(pi * x) * sin(pi * y))(grid), rules)

local peak = ritz.zeros(#sizes)
print "               L2 distance\n  m        1-D        2-D   2-D peak"
for i, m in ipairs(sizes:table()) do
  peak[i] = plane.u[i](0.5, 0.5)
  print(("%3d %10.2e %10.2e %10.4f"):format(m, line.distance[i], plane.distance[i], peak[i]))
end
local span = math.log(sizes[6] / sizes[3])
local function slope(distance) return math.log(distance[6] / distance[3]) / span end
local growth = (peak[6] - peak[3]) / span
print(("slopes: %.2f (theory -1.5) and %.2f (-1); the peak gains %.4f ln m (pi/25 = %.4f)")
  :format(slope(line.distance), slope(plane.distance), growth, pi / 25))

ritz.plot("theorem_3_1.png", { title = "Theorem 3.1, with m sines in each direction", panels = {
  { title = "1-D", ylabel = "u", { line.u[2], label = "m = 9" }, { line.u[4], label = "m = 39" },
    { line.limit, label = "Eq. 3.2", dashed = true } },
  { title = "2-D, at y = 0.5", along = { { 0, 0.5 }, { 1, 0.5 } }, ylabel = "u",
    { plane.u[3], label = "m = 19" }, { plane.u[6], label = "m = 159" },
    { plane.limit, label = "Eq. 3.3", dashed = true }, yrange = { 0, 1.5 } },
  { title = "Distance from the limit", xlabel = "m", ylabel = "L2 distance", log = "xy",
    style = "line+points", { sizes, line.distance, label = "1-D" },
    { sizes, plane.distance, label = "2-D" } },
  { title = "The 2-D peak", xlabel = "m", ylabel = "u(0.5, 0.5)", log = "x",
    { sizes, peak, style = "points", label = "computed" },
    { sizes, peak[6] + pi / 25 * ritz.log(sizes / sizes[6]), label = "slope π/25" } },
} })

assert(math.abs(slope(line.distance) + 1.5) < 0.1 and math.abs(slope(plane.distance) + 1) < 0.15)
assert(math.abs(growth / (pi / 25) - 1) < 0.03 and plane.limit(0.5, 0.5) == math.huge)
