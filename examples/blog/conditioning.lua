-- Compact support gives sparse, well-conditioned matrices. Hats are not orthogonal, as the post
-- says, but they stay nearly so; ReLUs span the same functions and become collinear.
local ritz = require "ritz"
local interval = ritz.interval(-1, 1)

local function gram(V)
  local u = V:field()
  return ritz.matrix(ritz.integral(u * V:test(), interval), u)
end

-- H neurons of slope 1 / reach, centred on evenly spaced knots.
local function neurons(activation, H, reach)
  local net, h = ritz.network { 1, H, 1, activation = activation }, 2 / (H + 1)
  local parameters = net:parameters()
  for j = 1, H do
    parameters[j], parameters[H + j] = 1 / (reach or h), (1 - j * h) / (reach or h)
  end
  net:set_parameters(parameters)
  return net:features()
end

local sizes, bases = { 5, 10, 20, 50, 100, 200, 500 }, { "hat", "relu", "tanh" }
local growth, panels = { log = "xy", style = "line+points", xlabel = "H", ylabel = "condition" }, {}
local conditions, ranks = {}, {}
for b, activation in ipairs(bases) do
  local reach, own = activation == "tanh" and 0.25 or nil, {}
  for i, H in ipairs(sizes) do
    local mass = gram(neurons(activation, H, reach))
    own[i], ranks[activation] = ritz.condition(mass), ritz.rank(mass)
  end
  conditions[activation], growth[b] = own[#own], { sizes, own, label = activation }
  panels[b] = ritz.sparsity(gram(neurons(activation, 30, reach)), activation .. ", H = 30")
  print(("%-5s H = 500: condition %.2g, rank %d"):format(activation, own[#own], ranks[activation]))
end
assert(conditions.hat < 3 and conditions.relu > 1e11 and ranks.relu == 500 and ranks.tanh < 60)

local mass = gram(neurons("hat", 10))
print(("cosine between neighbouring hats: %.4f"):format(mass[1][2] / mass[1][1]))
assert(math.abs(mass[1][2] / mass[1][1] - 1 / 4) < 1e-13)

panels[4] = growth
ritz.plot("conditioning.png", { title = "Gram matrices", panels = panels })
