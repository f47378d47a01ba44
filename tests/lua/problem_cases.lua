-- Problems with known solutions, and what each method must do with them.
local ritz = require "ritz"
local sin, cos, exp, pi = ritz.sin, ritz.cos, ritz.exp, math.pi

local cases =
  { methods = { "fem", "legendre", "sine", "collocation", "elm", "pinn", "deep_ritz", "vpinn" } }

-- The relative L2 error to reach on a smooth problem in 1-D or 2-D; elsewhere it is 1e-3.
local TARGETS =
  { legendre = 1e-10, collocation = 1e-10, elm = 1e-8, fem = 1e-6, pinn = 1e-6, vpinn = 1e-4 }

function cases.target(case, method)
  return not case.rough and #case.options.domain:bounds() < 3 and TARGETS[method] or 1e-3
end

-- Finds f and the boundary data from the solution. `sides` maps a side to its kind of condition.
local function add(name, domain, exact, options, sides, refusing)
  local k, dim = options.diffusion or 1, #domain:bounds()
  options.domain = domain
  options.f = options.f
    or (options.reaction or 0) * exact
      - ritz.div(k * ritz.grad(exact))
      + ritz.dot(options.advection or ritz.zeros(dim), ritz.grad(exact))
  options.dirichlet, options.neumann, options.robin = not sides and exact or {}, {}, {}
  for side, kind in pairs(sides or {}) do
    local flux = k * ritz.dn(exact)
    options[kind][side] = kind == "dirichlet" and exact
      or kind == "neumann" and flux
      or { alpha = 2, g = flux + 2 * exact }
  end
  local case = { name = name, exact = exact, options = options, refuses = {} }
  for method in (refusing or ""):gmatch "%S+" do
    case.refuses[method] = true
  end
  cases[#cases + 1] = case
  return case
end

local s, unit = ritz.coords(1), ritz.interval(0, 1)
add("1-D, Dirichlet", ritz.interval(-1, 1), s * exp(-s ^ 2) + 1, {})
add(
  "1-D, Neumann and Robin",
  unit,
  cos(3 * s) + s,
  { diffusion = 1 + s ^ 2, reaction = 1 },
  { xmin = "neumann", xmax = "robin" },
  "sine"
)
add("1-D, advection", unit, exp(10 * (s - 1)) + s, { advection = { 10 } }, nil, "deep_ritz")
add("1-D, length 1e-3, size 1e6", ritz.interval(0, 1e-3), 1e6 * exp(sin(3e3 * s)), {})
add(
  "1-D, length 1e3, size 1e-6",
  ritz.interval(5e3, 6e3),
  1e-6 * cos(s / 200),
  {},
  { xmin = "dirichlet", xmax = "neumann" },
  "sine"
)
add("1-D, oscillatory", ritz.interval(-1, 1), sin(pi * s) + 0.1 * sin(50 * pi * s), {})
local left = ritz.lt(s, 0.3)
local bent = ritz.where(left, 10 * s - 5 * s ^ 2, 2.295 + s - s ^ 2 / 2)
add(
  "1-D, jump in k",
  unit,
  bent,
  { diffusion = ritz.where(left, 1, 10), f = 10 },
  nil,
  "collocation elm pinn"
).rough =
  true

local x, y = ritz.coords(2)
local square = ritz.box { { 0, 1 }, { 0, 1 } }
add("2-D, Dirichlet", square, exp(x * y) * sin(3 * x + y ^ 2), {})
add(
  "2-D, every condition",
  ritz.box { { 0, 2 }, { 0, 1 } },
  cos(2 * x + 1) * (1 + cos(pi * y / 2)),
  { diffusion = 2 + x * y, reaction = x },
  { xmin = "dirichlet", xmax = "robin", ymax = "neumann" },
  "sine"
)
add(
  "2-D, advection, length 1e3, size 1e6",
  ritz.box { { 0, 1e3 }, { 0, 1e3 } },
  1e6 * sin(x / 300) * exp(y / 900),
  { advection = { 5e-3, -x / 1e5 } },
  nil,
  "deep_ritz"
)
add(
  "2-D, length 1e-3, size 1e-6",
  ritz.box { { 0, 1e-3 }, { 0, 1e-3 } },
  1e-6 * sin(2e3 * pi * x) * sin(1e3 * pi * y),
  {}
)
local outer, hole = ritz.ball({ 0, 0 }, 1), ritz.ball({ 0.2, 0 }, 0.3)
add(
  "2-D, disc with a hole",
  outer - hole,
  exp(x) * cos(2 * y),
  {},
  { [outer] = "dirichlet", [hole] = "neumann" },
  "legendre sine"
)

local a, b, c = ritz.coords(3)
add(
  "3-D, Dirichlet",
  ritz.box { { 0, 1 }, { 0, 1 }, { 0, 1 } },
  sin(2 * a + b) * exp(b * c),
  { reaction = 1 }
)

-- The error and the report, or nil and the message.
function cases.run(case, method)
  ritz.seed(1)
  local p = ritz.problem(case.options)
  local solved, u, report = pcall(p.solve, p, { method = method })
  if not solved then
    return nil, u
  end
  return ritz.relative_error(u, case.exact, case.options.domain:random(20000)), report
end

return cases
