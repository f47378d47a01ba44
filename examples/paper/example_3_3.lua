-- Example 3.3 and figures 6 to 8: -lap(u) = f on the unit square, with f known at 25 points only.
-- As m grows, Ritz-Galerkin solutions grow a spike at each sample; networks stay far smoother.
local ritz = require "ritz"
local integral, mean, grad, dot, lap = ritz.integral, ritz.mean, ritz.grad, ritz.dot, ritz.lap
local pi, sin = math.pi, ritz.sin
local x, y = ritz.coords(2)

local square = ritz.box { { 0, 1 }, { 0, 1 } }
local h = { 0.1, 0.25, 0.5, 0.8, 0.9 }
local samples = ritz.grid(h, h)
local f = (2 * pi ^ 2 * sin(pi * x) * sin(pi * y))(samples)

local function galerkin(V) -- Eq. 2.8
  local u, v = V:field(), V:test()
  ritz.solve(integral(dot(grad(u), grad(v)), square) - mean(f * v, samples), u)
  return u
end

local function train(activation, m, seed, steps, density)
  local net = ritz.network { 2, m, 1, activation = activation, seed = seed }
  local loss = mean(density(net), samples) + 10 * integral(net ^ 2, square:boundary():grid(10))
  ritz.minimize(loss, net, { optimizer = ritz.adam { lr = 1e-3 }, steps = steps })
  return net
end
local function residual(u) return (lap(u) + f) ^ 2 end -- Eq. 2.12
local function energy(u) return dot(grad(u), grad(u)) / 2 - f * u end -- Eq. 2.13

local solve = { -- m counts functions or interior nodes in each direction, or neurons
  Legendre = function(m) return galerkin(ritz.legendre(square, m, { dirichlet = 0 })) end,
  P1 = function(m) return galerkin(ritz.lagrange(square:mesh(m + 1), 1, { dirichlet = 0 })) end,
  ReLU = function(m, seed) return train("relu", m, seed, 5000, energy) end,
  sin = function(m, seed) return train("sin", m, seed, 20000, residual) end,
}

-- The peak is u at the central sample; the spike is its height over four points 0.02 away.
local around = ritz.points({ 0.48, 0.52, 0.5, 0.5 }, { 0.5, 0.5, 0.48, 0.52 })
local surfaces, profiles, peak, spike = {}, {}, {}, {}
print "method      m    peak   spike    peak   spike    peak   spike   (seeds 1 to 3)"
for _, method in ipairs { "Legendre", "P1", "ReLU", "sin" } do
  profiles[method], peak[method], spike[method] = { title = method }, {}, {}
  for _, m in ipairs { 5, 50, 100, 200 } do
    io.write(("%-8s %4d"):format(method, m))
    for seed = 1, (method == "ReLU" or method == "sin") and 3 or 1 do
      local u = solve[method](m, seed)
      local top, height = u(0.5, 0.5), u(0.5, 0.5) - u(around):mean()
      io.write((" %7.4f %7.4f"):format(top, height))
      table.insert(peak[method], top)
      table.insert(spike[method], height)
      if seed == 1 then
        table.insert(surfaces, { u, title = ("%s, m = %d"):format(method, m) })
        table.insert(profiles[method], { u, label = "m = " .. m })
      end
    end
    print()
  end
end
print "ReLU networks do grow a spike, though a lower one; with m = 5 most seeds barely train."

ritz.plot("figure_6.png", { title = "Figure 6: Ritz-Galerkin solutions", domain = square,
  style = "surface", zlabel = "u", zrange = { -0.1, 1.2 }, columns = 4,
  panels = { table.unpack(surfaces, 1, 8) } })
ritz.plot("figure_7.png", { title = "Figure 7: Ritz-Galerkin solutions at y = 0.5",
  along = { { 0, 0.5 }, { 1, 0.5 } }, ylabel = "u", yrange = { 0, 1.1 }, size = { 1300, 520 },
  panels = { profiles.Legendre, profiles.P1 } })
ritz.plot("figure_8.png", { title = "Figure 8: network solutions, seed 1", domain = square,
  style = "surface", zlabel = "u", zrange = { -0.1, 1.2 }, columns = 4,
  panels = { table.unpack(surfaces, 9, 16) } })

local function near(got, want, within) return ritz.abs(ritz.array(got) - want):max() < within end
assert(near(peak.Legendre, { 0.60332376, 0.88104425, 0.96324402, 1.04719577 }, 1e-8))
assert(near(peak.P1, { 0.74605772, 0.86741025, 0.95332594, 1.03980462 }, 1e-8))
assert(near(spike.Legendre, { 0.001, 0.076, 0.18, 0.25 }, 0.005))
assert(near(peak.sin, 1, 0.05) and near(spike.sin, 0.002, 2e-4)) -- those of sin(pi x) sin(pi y)
-- On fixed points Eq. 2.13 has no minimum, so ReLU results depend on the seed and the step count.
assert(near(spike.ReLU, 0, 0.1) and near({ table.unpack(peak.ReLU, 4) }, 1.15, 0.4))
