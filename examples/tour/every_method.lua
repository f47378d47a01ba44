-- One problem, solved by every method.
local ritz = require "ritz"
local x, y = ritz.coords(2)
local exact = ritz.exp(ritz.sin(6 * x)) * ritz.cos(math.pi * y) + x
local square = ritz.box { { 0, 1 }, { 0, 1 } }
local p = ritz.problem { domain = square, f = -ritz.lap(exact), dirichlet = exact }
local methods = { "fem", "legendre", "sine", "collocation", "elm", "pinn", "deep_ritz", "vpinn" }
for _, row in ipairs(ritz.compare(p, methods, { exact = exact, plot = "every_method.png" })) do
  assert(row.l2 < 1e-3)
end
