-- Problems for the long accuracy test and its benchmark. The first two, with their numbers of
-- points, are those of tests/bench/peers/accuracy_jax.py.
local ritz = require "ritz"
local sin, pi = ritz.sin, math.pi
local x, y = ritz.coords(2)

local sum_of_sines = 0
for _, coordinate in ipairs { ritz.coords(5) } do
  sum_of_sines = sum_of_sines + sin(pi * coordinate)
end

local problems = {
  { name = "poisson-2d", exact = sin(pi * x) * sin(pi * y), dim = 2, inside = 900, faces = 120 },
  { name = "poisson-5d", exact = sum_of_sines, dim = 5, inside = 3000, faces = 500 },
  {
    name = "exp-sin",
    exact = ritz.exp(x * y) * sin(3 * x + y ^ 2),
    dim = 2,
    inside = 900,
    faces = 120,
  },
}

-- Returns the loss, its network, and a function that measures the error at fresh points.
function problems.build(problem, seed, width)
  local sides = {}
  for a = 1, problem.dim do
    sides[a] = { 0, 1 }
  end
  ritz.seed(seed)
  local cube, exact = ritz.box(sides), problem.exact
  local net = ritz.network { problem.dim, width, 1 }
  local inside, faces, fresh =
    cube:random(problem.inside), cube:boundary():random(problem.faces), cube:random(10000)
  local loss = ritz.mean((ritz.lap(net) - ritz.lap(exact)(inside)) ^ 2, inside)
    + ritz.mean((net - exact(faces)) ^ 2, faces)
  return loss, net, function() return ritz.relative_error(net, exact, fresh) end
end

return problems
