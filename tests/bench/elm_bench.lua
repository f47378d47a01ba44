-- A random feature solve of Poisson's equation beside SciPy.
local ritz = require "ritz"
local peer = require "peer"
local cos, pi = ritz.cos, math.pi
local x, y = ritz.coords(2)
local square = ritz.box { { 0, 1 }, { 0, 1 } }

local function g(s) return 1.5 * cos(pi * s + 2 * pi / 5) + 2 * cos(2 * pi * s - pi / 5) end
local exact = -g(x) * g(y)

for _, count in ipairs { 400, 1600, 3000 } do
  local u
  local own = peer.median(3, function()
    u = ritz.random_features(square, count):field()
    ritz.collocate({ { ritz.lap(u - exact), square }, { u - exact, square:boundary() } }, u)
  end)
  local other = math.min(
    peer.seconds(("elm_scipy.py %d gelsy"):format(count)),
    peer.seconds(("elm_scipy.py %d gelsd"):format(count))
  )
  local largest = ritz.abs((u - exact)(square:grid(101))):max()
  local line = "%4d features: error %.1e  Ritz %.3f s  SciPy %.3f s  %.1fx %s"
  print(line:format(count, largest, own, other, other / own, peer.verdict(other / own, 2)))
end
