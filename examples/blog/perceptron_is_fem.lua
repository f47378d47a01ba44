-- Eq. 1: a perceptron whose first layer is fixed on a mesh is a finite element function, and
-- training its last layer is the finite element solve.
local ritz = require "ritz"
local integral, d = ritz.integral, ritz.d
local x, interval = ritz.coords(1), ritz.interval(-1, 1)
local f = -(4 * x ^ 3 - 6 * x) * ritz.exp(-x ^ 2)
local H = 50
local h = 2 / (H + 1)

local function form(u, v) return integral(d(u, x) * d(v, x) - f * v, interval) end
local function distance(u, w) return ritz.abs((u - w)(interval:grid(1001))):max() end

local V = ritz.lagrange(interval:mesh(H + 1), 1, { dirichlet = 0 })
local fem = V:field()
ritz.solve(form(fem, V:test()), fem)

-- The parameters are the weights, the biases, the output weights and the output bias.
local net = ritz.network { 1, H, 1, activation = "hat" }
local parameters = ritz.zeros(3 * H + 1)
for j = 1, H do
  parameters[j], parameters[H + j] = 1 / h, -(-1 + j * h) / h
end
net:set_parameters(parameters)
local hats = net:features()
local trained = hats:field()
ritz.minimize(integral(d(trained, x) ^ 2 / 2 - f * trained, interval), trained)

-- ReLUs span the same functions, but the last one must be told to vanish at the right end.
local relus = ritz.to_network(fem):features():field()
ritz.minimize(
  ritz.weak_loss(form(relus, V:test())) + integral(relus ^ 2, interval:boundary()),
  relus
)

for _, row in ipairs {
  { "hat perceptron, least energy", distance(trained, fem) },
  { "its weights against the nodal values", (trained:parameters() - fem:parameters()):norm() },
  { "ReLU perceptron, tested with hats", distance(relus, fem) },
  { "FEM to ReLU network", distance(ritz.to_network(fem), fem) },
  { "FEM to hat network", distance(ritz.to_network(fem, { activation = "hat" }), fem) },
  { "and back", distance(ritz.to_lagrange(ritz.to_network(fem)), fem) },
} do
  print(("%-38s %.1e"):format(row[1], row[2]))
  assert(row[2] < 1e-12)
end

ritz.plot("perceptron_is_fem.png", { title = "One function, two names", ylabel = "u",
  { fem, label = "P1 elements" }, { trained, label = "hat perceptron", style = "points" } })
