-- Burgers' equation, whose solution steepens into a shock. The points follow the residual.
local ritz = require "ritz"
local d, sin, pi = ritz.d, ritz.sin, math.pi
local x, t = ritz.coords(2)
local slab, nu = ritz.box { { -1, 1 }, { 0, 1 } }, 0.01 / pi

local net = ritz.network { 2, 10, 10, 10, 10, 1, domain = slab, seed = 1 }
local u = -sin(pi * x) + t * (1 - x ^ 2) * net -- the initial and boundary values hold exactly
local residual = d(u, t) + u * d(u, x) - nu * d(u, x, x)
local points = slab:random(3000, { focus = residual, resample = 5, seed = 1 })
ritz.minimize(ritz.mean(residual ^ 2, points), net, { steps = 120 })

-- The Cole-Hopf solution, by the trapezoid rule.
local above, below = 0, 0
for z = -14, 14, 0.2 do
  local y = x - ritz.sqrt(4 * nu * t) * z
  local weight = ritz.exp(-ritz.cos(pi * y) / (2 * pi * nu) - z ^ 2)
  above, below = above - sin(pi * y) * weight, below + weight
end
local miss = ritz.relative_error(u, above / below, slab:grid { 256, 100 })
print(("relative error %.1e"):format(miss))
assert(miss < 6.7e-4)

ritz.plot("burgers.png", { ylabel = "t", panels = {
  { u, domain = slab, title = "Burgers' equation", zlabel = "u" },
  { { x(points), t(points) }, style = "dots", title = "The last points" },
} })
