-- The tangent kernel K = J J' sets the pace of gradient descent: the error along an eigenvector
-- falls at a rate proportional to its eigenvalue. For a network's output the eigenvalues fall fast
-- as the eigenvectors oscillate more, which is the frequency principle (section 2.5). The residual
-- of Eq. 2.12 takes two derivatives, which favour high frequencies: the fall is slower, but stays.
local ritz = require "ritz"
local x = ritz.coords(1)
local f = -(4 * x ^ 3 - 6 * x) * ritz.exp(-x ^ 2) -- Eq. 3.5
local n, count = 200, 16
local xs, index = ritz.linspace(-1, 1, n), ritz.linspace(1, count, count)

local function sign_changes(vector)
  local changes = 0
  for i = 2, #vector do changes = changes + (vector[i - 1] * vector[i] < 0 and 1 or 0) end
  return changes
end

local spectrum = { title = "Eigenvalues", xlabel = "index", ylabel = "eigenvalue / the largest",
  log = "y", style = "line+points" }
local panels = { spectrum }
print "                eigenvalue / the largest    sign changes of"
print "kernel    seed      4th      8th     16th    eigenvectors 1, 4, 8, 16"
for seed = 1, 3 do
  local net, last = ritz.network { 1, 500, 1, activation = "tanh", seed = seed }, {}
  for i, name in ipairs { "output", "residual" } do
    local e = name == "output" and net or ritz.lap(net) + f
    local modes, values = ritz.eigen(ritz.ntk(e, ritz.points(xs))), {}
    for k = 1, count do values[k] = modes.values[k] / modes.values[1] end
    local function changes(k) return sign_changes(modes.vectors[k]) end
    print(("%-9s %4d %8.1e %8.1e %8.1e %5d %2d %2d %2d"):format(name, seed,
      values[4], values[8], values[16], changes(1), changes(4), changes(8), changes(16)))
    assert(values[16] < 1e-4 and changes(1) < changes(4) and changes(4) < changes(8))
    last[name] = values[16]

    if seed == 1 then
      spectrum[i] = { index, values, label = name }
      panels[i + 1] = { title = "Eigenvectors, " .. name, xlabel = "x", yrange = { -0.25, 0.3 } }
      for j, k in ipairs { 1, 4, 8 } do
        panels[i + 1][j] = { xs, modes.vectors[k], label = "number " .. k }
      end
    end
  end
  assert(last.residual > 100 * last.output)
end

ritz.plot("tangent_kernel.png", { title = "Tangent kernels of 500 tanh neurons at the start",
  panels = panels })
