-- Figure 1 and Eq. 2.7: a hat function is 1 at its own node, 0 at the others, and linear between.
local ritz = require "ritz"
local integral = ritz.integral

local interval, square = ritz.interval(0, 1), ritz.box { { 0, 1 }, { 0, 1 } }
local line = ritz.lagrange(interval:mesh(6), 1, { dirichlet = 0 })
local plane = ritz.lagrange(square:mesh(4), 1, { dirichlet = 0 })

local function hat(V, k) -- the field whose only coefficient is the k-th
  local phi, c = V:field(), ritz.zeros(#V)
  c[k] = 1
  phi:set_parameters(c)
  return phi
end

local function cosine(u, v, domain) -- of the angle between two functions, in L2
  local function product(p, q) return integral(p * q, domain):value() end
  return product(u, v) / math.sqrt(product(u, u) * product(v, v))
end

local curves = { title = "The five hats of 6 cells", ylabel = "φ" }
local nodes = ritz.linspace(0, 1, 7)
print "hat   node  integral  cosine with hat 1"
for k = 1, #line do
  local phi = hat(line, k)
  local area, overlap = integral(phi, interval):value(), cosine(phi, hat(line, 1), interval)
  print(("%3d %6.3f %9.4f %9.4f"):format(k, nodes[k + 1], area, overlap))
  curves[k] = { phi, label = "φ" .. k }
  for j = 0, 6 do
    assert(math.abs(phi(nodes[j + 1]) - (j == k and 1 or 0)) < 1e-14) -- Eq. 2.7
  end
  assert(math.abs(area - 1 / 6) < 1e-14)
  assert(math.abs(overlap - (({ 1, 1 / 4 })[k] or 0)) < 1e-14) -- neighbours are not orthogonal
end

-- In 2-D the hat is a pyramid over the six triangles that meet at its node, of volume h^2.
local pyramid = hat(plane, 5)
assert(pyramid(0.5, 0.5) == 1 and math.abs(pyramid(square:grid(5)):sum() - 1) < 1e-14)
assert(math.abs(integral(pyramid, square):value() - 1 / 16) < 1e-14)

ritz.plot("figure_1.png", { title = "Figure 1: hat functions", panels = {
  curves,
  { pyramid, title = "The central hat of 4 × 4 cells", style = "surface", zlabel = "φ" },
  { pyramid, title = "The same from above", zlabel = "φ" },
} })
