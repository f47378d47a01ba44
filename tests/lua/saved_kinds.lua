-- A small field of every kind, by the name of its file in tests/fixtures/.
local meshes = require "meshes"
local ritz = require "ritz"
local x, y = ritz.coords(2)
local s, unit, square = ritz.coords(1), ritz.interval(0, 1), meshes.unit_box(2)

local function filled(V)
  local u = V:field()
  u:set_parameters(ritz.sin(ritz.linspace(1, 7, #V)))
  return u
end

local function network(options)
  options.seed = 1
  return ritz.network(options)
end

local kinds = {}

function kinds.network()
  return network { 2, 3, 3, 3, 1, domain = square, residual = true, scales = { 1, 4 } }
end

function kinds.fed_network()
  local net = network {
    2,
    3,
    2,
    inputs = { x * y, ritz.sin(y) },
    output_bias = false,
    activation = function(z) return ritz.exp(-z ^ 2) end,
  }
  net:freeze(1)
  return net
end

function kinds.lfp_network() return ritz.lfp_network { 2, 3, paired = false, seed = 1 } end
function kinds.parameter() return ritz.parameter(math.pi) end
function kinds.sine() return filled(ritz.sine(square, { 2, 3 })) end
function kinds.fourier() return filled(ritz.fourier(unit, 4)) end
function kinds.legendre()
  return filled(
    ritz.legendre(square, 3, { dirichlet = { xmin = y, ymax = ritz.parameter(2) * x } })
  )
end
function kinds.chebyshev()
  local V = ritz.chebyshev(square, 3, { dirichlet = y, periodic = x })
  return filled(V)
end
function kinds.span()
  return filled(ritz.span(ritz.ball({ 0, 0 }, 2) - ritz.ball({ 1.5, 0 }, 0.2), { 1, ritz.abs(x) }))
end
function kinds.features() return filled(network { 2, 4, 1 }:features()) end
function kinds.patches()
  return filled(ritz.random_features(square, 12, { patches = { 2, 3 }, seed = 1 }))
end

function kinds.grid()
  local sides = { ymin = x, [ritz.gt(y, 0.9)] = 2 }
  return filled(
    ritz.lagrange(square:mesh(2, { cell = "quad", grading = 2 }), 2, { dirichlet = sides })
  )
end

function kinds.mesh()
  local hole = ritz.ball({ 1, 1 }, 0.3)
  return filled(ritz.lagrange((square - hole):mesh(1), 3, { dirichlet = { [hole] = x } }))
end

function kinds.free_knots()
  local u =
    ritz.free_knots(ritz.lagrange(unit:mesh(3), 1, { dirichlet = { xmax = 2 } }):interpolate(s + 1))
  u:set_parameters(u:parameters() + ritz.linspace(0, 1, 6))
  return u
end

function kinds.expression()
  local net, u = network { 1, 3, 1 }, kinds.sine()
  return ritz.where(ritz.lt(x, 0.4), ritz.d(net, s):at(u), ritz.min(net:at(x * y), math.huge) / 3)
    ^ 2
end

-- Its values at some points inside every domain here.
local function values(u)
  local xs, ys = { 0, 0.13, 0.5, 0.9 }, { 0.2, 0.77, 0.5, 0 }
  u = pcall(function() return u + 0 end) and u or u[2]
  return require("ritz.core")._dimension(u) == 2 and u(xs, ys) or u(xs)
end

return { kinds = kinds, values = values }
