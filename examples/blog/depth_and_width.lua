-- Depth against width, at an equal number of parameters, as the dimension grows. The target is a
-- function of a sum of squares, which one hidden layer cannot compose.
local ritz = require "ritz"

local PARAMETERS, STEPS = 400, 80
local dims, depths = { 2, 4, 8 }, { 1, 2, 3 }

local function widest(dim, depth) -- the network of this depth that fits the budget
  for width = PARAMETERS, 1, -1 do
    if (dim + 2) * width + (depth - 1) * (width + 1) * width < PARAMETERS then
      local layers = { dim, seed = 1 }
      for l = 1, depth do
        layers[l + 1] = width
      end
      layers[depth + 2] = 1
      return ritz.network(layers)
    end
  end
end

local figure = { log = "y", style = "line+points", xlabel = "dimension", ylabel = "relative error" }
for _, depth in ipairs(depths) do
  figure[depth] = { dims, {}, label = depth .. " hidden" }
end
print "dimension  error with 1, 2 and 3 hidden layers"
for i, dim in ipairs(dims) do
  local sides, square = {}, 0
  for a, x in ipairs { ritz.coords(dim) } do
    sides[a], square = { -1, 1 }, square + x ^ 2
  end
  local cube, target = ritz.box(sides), ritz.cos(4 * square / math.sqrt(dim))
  local line = ("%9d"):format(dim)
  for _, depth in ipairs(depths) do
    local net = widest(dim, depth)
    ritz.minimize(ritz.mean((net - target) ^ 2, cube:sobol(3000)), net, { steps = STEPS })
    figure[depth][2][i] = ritz.relative_error(net, target, cube:random(5000, { seed = 1 }))
    line = ("%s  %.1e"):format(line, figure[depth][2][i])
  end
  print(line)
end
assert(figure[3][2][3] < figure[1][2][3] / 10) -- in 8-D

ritz.plot("depth_and_width.png", figure)
