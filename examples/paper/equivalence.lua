-- Section 2.4: over a fixed basis, minimising the loss 2.13 is solving Eq. 2.8 with the stiffness
-- integral also taken at the n samples. That matrix has rank at most n (in d dimensions, d n), so
-- the equivalence ends at m = n: past it the system is singular and the loss has no minimum.
-- Well before that, the sampled system drifts away from Eq. 2.8 itself.
local ritz = require "ritz"
local integral, mean, d = ritz.integral, ritz.mean, ritz.d
local x, interval = ritz.coords(1), ritz.interval(-1, 1)

local samples = ritz.points { -0.92, -0.71, -0.55, -0.28, -0.13, 0.07, 0.33, 0.48, 0.66, 0.87 }
local f = (-(4 * x ^ 3 - 6 * x) * ritz.exp(-x ^ 2))(samples) -- Eq. 3.5
local n, panels = #samples, {}

print "  m  rank   residual of the minimiser in the sampled system"
for _, m in ipairs { 3, 5, 8, 10, 11, 50 } do
  local V = ritz.legendre(interval, m, { dirichlet = 0 })
  local minimiser, sampled, galerkin, v = V:field(), V:field(), V:field(), V:test()
  local loss = mean(d(minimiser, x) ^ 2 / 2 - f * minimiser, samples) -- Eq. 2.14
  local system = mean(d(sampled, x) * d(v, x) - f * v, samples)

  -- The system's matrix is J'J / n, for the slopes J of the basis at the samples.
  local J = ritz.jacobian(d(sampled, x), samples)
  local values, rank = ritz.singular_values(J), 0
  for k = 1, #values do rank = rank + (values[k] > 1e-10 * values[1] and 1 or 0) end
  assert(rank == math.min(m, n))

  if m <= n then
    ritz.minimize(loss, minimiser)
    ritz.solve(system, sampled)
    local left = ritz.matmul(ritz.matmul(J, minimiser:parameters()), J) / n
    local right = ritz.matmul(f, ritz.jacobian(sampled, samples)) / n
    print(("%3d %5d   %.0e"):format(m, rank, (left - right):norm()))
    assert((left - right):norm() < 1e-11)
    assert(ritz.relative_error(minimiser, sampled, interval) < 1e-9)

    -- Eq. 2.8 integrates the left side over a length of 2, where the loss takes its mean.
    ritz.solve(integral(d(galerkin, x) * d(v, x), interval) - mean(f * v, samples), galerkin)
    table.insert(panels, { title = "m = " .. m, { minimiser, label = "minimiser of Eq. 2.14" },
      { sampled, label = "sampled system", style = "points" },
      { 2 * galerkin, label = "2 × Eq. 2.8", dashed = true } })
  else
    local _, unbounded = pcall(ritz.minimize, loss, minimiser)
    local _, singular = pcall(ritz.solve, system, sampled)
    assert(unbounded:find "unbounded" and singular:find "singular")
    print(("%3d %5d   the loss is unbounded and the system singular"):format(m, rank))
  end
end

ritz.plot("equivalence.png", { title = "Section 2.4: m Legendre functions, 10 samples",
  ylabel = "u", panels = panels })
