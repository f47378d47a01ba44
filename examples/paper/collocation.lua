-- Section 4.2 and figure 9: Legendre collocation (Eq. 4.2) at n = 5 points, with m >= n functions.
-- Gradient descent tends to the solution nearest to its start, measured in the coefficients. So the
-- start and the scaling of the basis decide how smooth the result is; no network is needed.
local ritz = require "ritz"
local x, interval = ritz.coords(1), ritz.interval(-1, 1)

local samples = ritz.points { -1, -0.5, 0, 0.5, 1 }
local f = -(4 * x ^ 3 - 6 * x) * ritz.exp(-x ^ 2) -- Eq. 3.5
local exact = x * ritz.exp(-x ^ 2) - x / math.exp(1)
local function residual(u) return ritz.d(u, x, x) + f end
local function hf(u) return ritz.high_frequency_share(u, interval) end
local function largest(u) return ritz.abs(u(interval:grid(2001))):max() end

local function collocate(V, start, options) -- without options: the limit of gradient descent
  local u = V:field()
  u:set_parameters(start)
  return u, ritz.minimize(ritz.mean(residual(u) ^ 2, samples), u, options).loss
end

local function scaled_legendre(m) -- (P(k) - P(k+2)) / (k+1)^4 for k = 0 .. m - 1
  local P, basis = { [0] = 1, x }, {}
  for k = 1, m do
    P[k + 1] = ((2 * k + 1) * x * P[k] - k * P[k - 1]) / (k + 1)
    basis[k] = (P[k - 1] - P[k + 1]) / k ^ 4
  end
  return ritz.span(interval, basis)
end

math.randomseed(1)
local panels, reference = {}, { exact, label = "solution for all of f", dashed = true }
print "     stability  loss after   largest |u|          HF of the limit, with a"
print "  m      limit  20,000 steps  descent    limit     zero start  random start  scaled basis"
for i, m in ipairs { 5, 10, 50, 500 } do
  local V, zero, noise = ritz.legendre(interval, m, { dirichlet = 0 }), ritz.zeros(m), {}
  for k = 1, m do noise[k] = 0.1 * (math.random() - 0.5) end
  local stable = #samples / ritz.singular_values(ritz.jacobian(residual(V:field()), samples))[1] ^ 2
  local descent, loss = collocate(V, zero, { optimizer = ritz.gd { lr = stable / 2 }, steps = 2e4 })
  local limit, scaled = collocate(V, zero), collocate(scaled_legendre(m), zero)
  local noisy = collocate(V, noise)
  print(("%3d %10.1e %11.1e %10.1e %9.1e %13.1e %13.1e %13.1e"):format(m, stable, loss,
    largest(descent), largest(limit), hf(limit), hf(noisy), hf(scaled)))
  panels[i] = { title = ("m = %d, from zero"):format(m), { descent, label = "20,000 steps" },
    { limit, label = "limit", dashed = true } }
  panels[i + 4] = { title = ("m = %d, other limits"):format(m), yrange = { -0.3, 0.3 },
    { noisy, label = "from a random start" }, { scaled, label = "scaled basis" }, reference }

  assert(math.abs(largest(limit) / ({ 0.211, 0.023, 1.1e-3, 1.2e-5 })[i] - 1) < 0.05)
  assert(ritz.relative_error(scaled, exact, interval) < 0.15 and hf(scaled) < 1e-3)
  local _, refusal = pcall(collocate, V, zero, { optimizer = ritz.gd { lr = 1.01 * stable } })
  assert(refusal:find "stability limit")
  assert(m > 10 or largest(descent - limit) < 1e-3 * largest(limit))
  assert(m < 50 or hf(noisy) > 0.5)
end
print "From m = 50 on, the stable step is so small that descent is still far from its limit."

ritz.plot("figure_9.png", { title = "Figure 9: Legendre collocation at 5 points",
  domain = interval, ylabel = "u", columns = 4, panels = panels })
