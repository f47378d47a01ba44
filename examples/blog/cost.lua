-- Finite elements cost O(H), an extreme learning machine O(H^3), and patches bring back O(H).
local ritz = require "ritz"
local d, x, interval = ritz.d, ritz.coords(1), ritz.interval(-1, 1)

-- The solution grows harder with H, so that each method needs all of its functions.
local function wave(H) return ritz.sin(math.pi * H / 20 * x) end

local function elements(H)
  local V = ritz.lagrange(interval:mesh(H), 1, { dirichlet = 0 })
  local u, v = V:field(), V:test()
  ritz.solve(ritz.integral(d(u, x) * d(v, x) + d(wave(H), x, x) * v, interval), u)
  return u
end

local function machine(H, options)
  local u = ritz.random_features(interval, H, options):field()
  ritz.collocate({ { d(u - wave(H), x, x), interval }, { u, interval:boundary() } }, u)
  return u
end

local methods = {
  { "P1 elements", elements, { 2000, 8000, 32000, 128000 }, 2e-2 },
  { "global features", machine, { 300, 600, 1200, 2400 }, 1e-8 },
  { "features on patches", function(H) return machine(H, { patches = H // 40 }) end,
    { 1000, 4000, 16000 }, 1e-6 },
}
local figure = { log = "xy", style = "line+points", xlabel = "H", ylabel = "seconds" }
for m, method in ipairs(methods) do
  local name, solve, sizes, goal = table.unpack(method)
  local seconds = {}
  for i, H in ipairs(sizes) do
    local started = ritz.clock()
    local u = solve(H)
    seconds[i] = ritz.clock() - started
    assert(ritz.relative_error(u, wave(H), interval:sobol(1000)) < goal)
  end
  local n = #sizes
  local power = math.log(seconds[n] / seconds[n - 1]) / math.log(sizes[n] / sizes[n - 1])
  print(
    ("%-20s H = %6d takes %.3f s, and grows as H^%.1f"):format(name, sizes[n], seconds[n], power)
  )
  figure[m] = { sizes, seconds, label = name }
end

ritz.plot("cost.png", figure)
