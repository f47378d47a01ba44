-- Eq. 2.6 and 2.8: the load (f, v) integrated exactly, by Gauss's rule and by Monte Carlo.
-- Eq. 2.8 weighs a sample by 1/n, where the integral needs |domain|/n. On (-1, 1) that halves u.
local ritz = require "ritz"
local integral, mean, d = ritz.integral, ritz.mean, ritz.d
local x, interval = ritz.coords(1), ritz.interval(-1, 1)

local f = -(4 * x ^ 3 - 6 * x) * ritz.exp(-x ^ 2) -- Eq. 3.5
local exact = x * ritz.exp(-x ^ 2) - x / math.exp(1)
local V = ritz.legendre(interval, 30, { dirichlet = 0 })

local function galerkin(rule, over) -- the rule is `mean` or `integral`
  local u, v = V:field(), V:test()
  ritz.solve(integral(d(u, x) * d(v, x), interval) - rule(f * v, over), u)
  return u
end
local function error_of(u) return ritz.relative_error(u, exact, interval) end

local function monte_carlo(rule, n) -- the root mean square error of 20 draws
  local errors = ritz.zeros(20)
  for seed = 1, #errors do
    errors[seed] = error_of(galerkin(rule, interval:random(n, { seed = seed })))
  end
  return math.sqrt((errors ^ 2):mean())
end

local counts, printed, weighted, gauss = { 4, 8, 16, 32, 64, 256, 1024, 4096 }, {}, {}, {}
print "relative L2 errors\n   n   Eq. 2.8   with the measure      Gauss"
for i, n in ipairs(counts) do
  printed[i], weighted[i] = monte_carlo(mean, n), monte_carlo(integral, n)
  gauss[i] = error_of(galerkin(integral, interval:gauss(n)))
  print(("%4d %9.4f %18.4f %10.1e"):format(n, printed[i], weighted[i], gauss[i]))
end
local exact_load = error_of(galerkin(integral, interval)) -- Eq. 2.6
local slope = math.log(weighted[8] / weighted[3]) / math.log(counts[8] / counts[3])
print(("Eq. 2.6: %.1e. Slope of Monte Carlo with the measure: %.2f"):format(exact_load, slope))

local many = interval:random(4096, { seed = 1 })
ritz.plot("right_hand_sides.png", { size = { 1300, 520 }, panels = {
  { title = "Solutions from 4,096 random samples", ylabel = "u",
    { galerkin(mean, many), label = "weights 1/n (Eq. 2.8)" },
    { galerkin(integral, many), label = "weights 2/n" },
    { exact, label = "exact", dashed = true } },
  { title = "Errors with 30 Legendre functions", xlabel = "samples n", ylabel = "relative L2 error",
    log = "xy", style = "line+points", yrange = { 1e-4, 10 },
    { counts, printed, label = "weights 1/n (Eq. 2.8)" },
    { counts, weighted, label = "weights 2/n" }, { counts, gauss, label = "Gauss" } },
} })

assert(exact_load < 1e-13 and gauss[4] < 1e-13)
assert(math.abs(slope + 0.5) < 0.1 and math.abs(printed[8] - 0.5) < 0.02)
assert(ritz.relative_error(2 * galerkin(mean, many), galerkin(integral, many), interval) < 1e-13)
