-- The error estimates of section 2.2, as measured slopes. Linear elements gain a factor h in the H1
-- norm, however smooth u is. A spectral method gains m^-s, with s set by the smoothness of u.
local ritz = require "ritz"
local integral, d = ritz.integral, ritz.d
local x, interval = ritz.coords(1), ritz.interval(-1, 1)
local fine = interval:gauss(4000) -- a fixed rule, since some of the solutions have a weak kink

local smooth = x * ritz.exp(-x ^ 2) - x / math.exp(1) -- the solution for Eq. 3.5
local function rough(p) return 1 - ritz.abs(x) ^ p end -- in H^s for all s < p + 1/2
local function hats(m) return ritz.lagrange(interval:mesh(m), 1, { dirichlet = 0 }) end
local function legendre(m) return ritz.legendre(interval, m, { dirichlet = 0 }) end

local function error_of(V, exact, norm, over) -- of Eq. 2.6, with (f, v) written as (exact', v')
  local u, v = V:field(), V:test()
  ritz.solve(integral(d(u - exact, x) * d(v, x), over), u)
  return ritz.relative_error(u, exact, over, { norm = norm })
end

local sizes = { 4, 8, 16, 32, 64, 128 }
local elements = { title = "Linear elements, smooth u", xlabel = "cells" }
local spectral = { title = "Legendre, L2 norm", xlabel = "functions m" }
print "space     case           error at 128   slope  theory"
for _, case in ipairs {
  { space = hats, exact = smooth, norm = "h1", label = "H1 norm", theory = -1 },
  { space = hats, exact = smooth, norm = "l2", label = "L2 norm", theory = -2 },
  { space = legendre, exact = rough(3), label = "u = 1 - |x|^3", theory = -3.5 },
  { space = legendre, exact = rough(5), label = "u = 1 - |x|^5", theory = -5.5 },
  { space = legendre, exact = smooth, label = "smooth u" },
} do
  local errors, is_spectral = {}, case.space == legendre
  for i, m in ipairs(sizes) do
    errors[i] = error_of(case.space(m), case.exact, case.norm, is_spectral and fine or interval)
  end
  table.insert(is_spectral and spectral or elements, { sizes, errors, label = case.label })
  local name = is_spectral and "Legendre" or "P1"
  local row = ("%-9s %-14s %12.2e"):format(name, case.label, errors[6])
  if case.theory then
    local slope = math.log(errors[6] / errors[5], 2)
    print(row .. (" %7.2f %7.1f"):format(slope, case.theory))
    assert(math.abs(slope / case.theory - 1) < 0.02)
  else
    print(row .. "   faster than any power, down to rounding")
    assert(errors[3] < 1e-8 and errors[4] < 1e-13)
  end
end

ritz.plot("convergence_rates.png", { title = "Section 2.2: rates of convergence", log = "xy",
  style = "line+points", ylabel = "relative error", size = { 1300, 520 },
  panels = { elements, spectral } })
