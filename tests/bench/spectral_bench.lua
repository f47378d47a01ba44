-- Poisson's equation in a Legendre space, beside fast diagonalisation written by hand in NumPy.
local ritz = require "ritz"
local peer = require "peer"
local x, y = ritz.coords(2)
local square = ritz.box { { 0, 1 }, { 0, 1 } }
local exact = ritz.sin(math.pi * x) * ritz.sin(math.pi * y)

for _, m in ipairs { 77, 200, 1000, 1777 } do
  local u
  local own = peer.median(m > 500 and 5 or 51, function()
    local V = ritz.legendre(square, m, { dirichlet = 0 })
    local v = V:test()
    u = V:field()
    local integrand = ritz.dot(ritz.grad(u), ritz.grad(v)) - 2 * math.pi ^ 2 * exact * v
    ritz.solve(ritz.integral(integrand, square), u)
  end)
  local other, largest =
    peer.seconds("spectral_numpy.py " .. m), ritz.abs((u - exact)(square:grid(m))):max()
  local line = "%4d x %-4d error %.1e  Ritz %.4f s  NumPy %.4f s  %.1fx %s"
  print(line:format(m, m, largest, own, other, other / own, peer.verdict(other / own, 2)))
end
