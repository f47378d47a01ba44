-- Bratu's problem -u'' = lambda exp(u) has two solutions below lambda = 3.5138, and none above.
local ritz = require "ritz"
local d, x, unit = ritz.d, ritz.coords(1), ritz.interval(0, 1)
local V = ritz.chebyshev(unit, 60, { dirichlet = 0 })
local u, v, lambda = V:field(), V:test(), ritz.parameter(0)
local form = ritz.integral(d(u, x) * d(v, x) - lambda * ritz.exp(u) * v, unit)

local branches = { xlabel = "lambda", ylabel = "u(1/2)", style = "line+points" }
for i, start in ipairs { 0, 5 * ritz.sin(math.pi * x) } do
  local lambdas, peaks = ritz.linspace(0.5, 3.5, 16), {}
  u:assign(start)
  for k = 1, #lambdas do -- Newton's method starts from the solution before
    lambda:set(lambdas[k])
    ritz.solve(form, u)
    peaks[k] = u(0.5)
    local theta = 4 * math.log(math.exp(peaks[k] / 2) + math.sqrt(math.exp(peaks[k]) - 1))
    assert(math.abs(theta ^ 2 / (2 * math.exp(peaks[k])) - lambdas[k]) < 1e-10)
  end
  branches[i] = { lambdas, peaks, label = i == 1 and "stable" or "unstable" }
end
ritz.plot("bratu.png", branches)

lambda:set(4)
local solved, message = pcall(ritz.solve, form, u)
print(message)
assert(not solved)
