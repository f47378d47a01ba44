-- Two problems with published errors: Burgers' equation, and Deep Ritz in ten dimensions.
local ritz = require "ritz"
local integral, grad, dot, d, sin, pi =
  ritz.integral, ritz.grad, ritz.dot, ritz.d, ritz.sin, math.pi

-- Trains for three seeds, and prints the median time until each goal is first met, and the median
-- error at the end. Measuring the error does not count.
local function race(name, goals, seconds, build)
  local times, errors = {}, {}
  for seed = 1, 3 do
    local loss, net, measure = build(seed)
    local started = ritz.clock()
    local function watch()
      local now = ritz.clock()
      errors[seed] = measure()
      for i, goal in ipairs(goals) do
        times[i] = times[i] or { math.huge, math.huge, math.huge }
        times[i][seed] =
          math.min(times[i][seed], errors[seed] <= goal and now - started or math.huge)
      end
      started = started + ritz.clock() - now
    end
    ritz.minimize(loss, net, { seconds = seconds, callback = watch })
  end
  table.sort(errors)
  for i, goal in ipairs(goals) do
    table.sort(times[i])
    print(("%s: %.1e after %.1f s"):format(name, goal, times[i][2]))
  end
  print(
    ("%s: %.1e at the end, after %d s (worst seed %.1e)"):format(
      name,
      errors[2],
      seconds,
      errors[3]
    )
  )
end

local x, t = ritz.coords(2)
local slab, nu = ritz.box { { -1, 1 }, { 0, 1 } }, 0.01 / pi
local grid, above, below = ritz.grid(ritz.linspace(-1, 1, 256), ritz.linspace(0, 0.99, 100)), 0, 0
for z = -16, 16, 0.08 do
  local y = x - ritz.sqrt(4 * nu * t) * z
  local weight = ritz.exp(-ritz.cos(pi * y) / (2 * pi * nu) - z ^ 2)
  above, below = above - sin(pi * y) * weight, below + weight
end
local cole_hopf = (above / below)(grid)

race("Burgers", { 6.7e-4, 1e-7 }, 30, function(seed)
  local net = ritz.network { 2, 12, 12, 12, 12, 12, 12, 1, domain = slab, seed = seed }
  local u = -sin(pi * x) + t * (1 - x ^ 2) * net
  local residual = d(u, t) + u * d(u, x) - nu * d(u, x, x)
  local points = slab:random(12000, { focus = residual, resample = 25, seed = seed })
  return ritz.mean(residual ^ 2, points),
    net,
    function() return (u(grid) - cole_hopf):norm() / cole_hopf:norm() end
end)

local xs, sides, exact = { ritz.coords(10) }, {}, 0
for a = 1, 10, 2 do
  sides[a], sides[a + 1], exact = { 0, 1 }, { 0, 1 }, exact + xs[a] * xs[a + 1]
end
local cube = ritz.box(sides)
local probes = cube:random(20000, { seed = 9 })

race("Deep Ritz", { 1e-3 }, 3, function(seed)
  local u = ritz.network { 10, 24, 1, domain = cube, seed = seed }
  local energy = integral(dot(grad(u), grad(u)) / 2, cube:sobol(2048))
    + 2000 * integral((u - exact) ^ 2, cube:boundary():sobol(4096))
  return energy, u, function() return ritz.relative_error(u, exact, probes) end
end)
