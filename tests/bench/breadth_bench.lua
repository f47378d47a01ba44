-- The smaller features, each at a small and a large size, beside peers/breadth_numpy.py.
-- Arguments pick jobs by name.
local peer = require "peer"
local ritz = require "ritz"
local x, y = ritz.coords(2)
local square = ritz.box { { 0, 1 }, { 0, 1 } }
local wave = ritz.sin(3 * x) * ritz.exp(y)
local path = os.tmpname()
local jobs = {}

-- `prepare(n)` returns a function to time, and its arguments.
local function job(name, small, large, prepare)
  jobs[#jobs + 1] = { name = name, small, large, prepare = prepare }
end

local function numbers(n) return x(square:random(n)) end
local function side(n) return math.floor(math.sqrt(n) + 0.5) end
local function matrix(n) return ritz.jacobian(ritz.network { 2, n // 4, 1 }, square:random(n)) end

local function unstructured(n)
  local grid = square:mesh(side(n))
  return ritz.mesh { nodes = grid:nodes() ^ 1.3, cells = grid:cells() }
end

local function long_sum(n)
  local sum = 0
  for k = 1, n do
    sum = sum + ritz.sin(k * x) * ritz.exp(-y / k)
  end
  return sum
end

job("arithmetic", 300, 3e6, function(n)
  local a, b = numbers(n), numbers(n)
  return function() return a * b + 2 * a - b / 3 end
end)
job("functions", 300, 3e6, function(n)
  local a = numbers(n)
  return function() return ritz.exp(ritz.sin(a)) + ritz.tanh(a) end
end)
job("reductions", 300, 3e6, function(n)
  local a = numbers(n)
  return function() return a:sum(), a:max(), a:norm() end
end)
job("from_list", 300, 1e6, function(n) return ritz.array, numbers(n):table() end)
job("matmul", 40, 1200, function(n)
  local a = ritz.matmul(matrix(n), ritz.zeros(n + 1, n) + 1)
  return ritz.matmul, a, a
end)
job("eigen", 40, 800, function(n)
  local a = ritz.zeros(n, n)
  for i = 1, n do
    for j = 1, n do
      a[i][j] = 1 / (1 + math.abs(i - j))
    end
  end
  return ritz.eigen, a
end)
job("derivatives", 10, 1000, function(n)
  return function() return ritz.lap(long_sum(n))(0.3, 0.4) end
end)
job("formula", 300, 3e6, function(n) return ritz.lap(wave / (1 + x ^ 2)), square:random(n) end)

local function evaluation(name, large, make)
  job(name, 300, large, function(n) return make(), square:random(n) end)
end
evaluation("network", 1e6, function() return ritz.network { 2, 50, 50, 1 } end)
evaluation("features", 1e5, function()
  local u = ritz.random_features(square, 500):field()
  u:set_parameters(numbers(500))
  return u
end)
evaluation(
  "lagrange",
  1e5,
  function() return ritz.lagrange(unstructured(1e4), 2):interpolate(wave) end
)
evaluation(
  "grid",
  1e6,
  function() return ritz.lagrange(square:mesh(300, { cell = "quad" }), 1):interpolate(wave) end
)
evaluation("legendre", 3e5, function() return ritz.legendre(square, 48):interpolate(wave) end)
evaluation("sine", 3e5, function() return ritz.sine(square, 48):interpolate(wave) end)

job("random", 300, 3e6, function(n) return square.random, square, n end)
job("sobol", 256, 2 ^ 21, function(n) return square.sobol, square, n end)
job("shape", 300, 1e6, function(n) return square.random, square - ritz.ball({ 0, 0 }, 0.5), n end)
job("gauss", 30, 3000, function(n) return square.gauss, ritz.interval(0, 1), n end)
job("mesh", 100, 1e6, function(n)
  local grid = square:mesh(side(n))
  return ritz.mesh, { nodes = grid:nodes(), cells = grid:cells() }
end)
job("refine", 100, 3e5, function(n) return unstructured(n).refine, unstructured(n) end)
job("error_norm", 100, 1e5, function(n)
  local mesh = unstructured(n)
  return ritz.relative_error, ritz.lagrange(mesh, 2):interpolate(wave), wave, mesh
end)
job("spectrum", 256, 3e6, function(n) return ritz.spectrum, numbers(n), ritz.interval(0, 1), n end)
job(
  "scattered_spectrum",
  300,
  1e5,
  function(n)
    return ritz.directional_spectrum, numbers(n), square:random(n), ritz.linspace(0, 20, 100)
  end
)
job("low_high", 100, 5000, function(n) return ritz.low_high, numbers(n), square:random(n), 0.1 end)
job("ntk", 30, 2000, function(n) return ritz.ntk, ritz.network { 2, 300, 1 }, square:random(n) end)

local function file(name, large, make, write, read, ending)
  local own = path .. (ending or "")
  job("write_" .. name, 300, large, function(n) return write, own, make(n) end)
  if read then
    job("read_" .. name, 300, large, function(n)
      write(own, make(n))
      return read, own
    end)
  end
end
local function columns(n) return { f = numbers(n), x = numbers(n) } end
local function write_gmsh(own, mesh)
  local out <close> = assert(io.open(own, "w"))
  local nodes, cells = mesh:nodes():table(), mesh:cells():table()
  out:write("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n", #nodes, "\n")
  for i, node in ipairs(nodes) do
    out:write(("%d %.16g %.16g 0\n"):format(i, table.unpack(node)))
  end
  out:write("$EndNodes\n$Elements\n", #cells, "\n")
  for i, cell in ipairs(cells) do
    out:write(("%d 2 2 1 1 %d %d %d\n"):format(i, table.unpack(cell)))
  end
  out:write "$EndElements\n"
end
file("csv", 3e5, columns, ritz.write_csv, ritz.read_csv)
file("npy", 3e6, numbers, ritz.write_npy, ritz.read_npy)
file("vtu", 3e5, function(n) return unstructured(n), { u = wave } end, ritz.write_vtu)
job("read_mesh", 300, 1e5, function(n)
  write_gmsh(path, unstructured(n))
  return ritz.read_mesh, path
end)
job("curve", 300, 1e5, function(n)
  local places = ritz.linspace(0, 1, n)
  return ritz.plot, path .. ".png", { { places, ritz.sin(30 * places) } }
end)
job(
  "heat_map",
  50,
  600,
  function(n) return ritz.plot, path .. ".png", { domain = square, samples = n, { wave } } end
)

-- The best of three means, so that collecting garbage counts.
local function seconds(call, ...)
  local best = math.huge
  collectgarbage()
  for _ = 1, 3 do
    local started, runs = ritz.clock(), 0
    repeat
      call(...)
      runs = runs + 1
    until ritz.clock() - started > 0.05
    best = math.min(best, (ritz.clock() - started) / runs)
  end
  return best
end

local function round(time) return tonumber(("%.2g"):format(1e3 * time)) end

local wanted, sizes, own = " " .. table.concat(arg, " ") .. " ", {}, {}
for _, entry in ipairs(jobs) do
  for _, n in ipairs((#arg == 0 or wanted:find(" " .. entry.name .. " ")) and entry or {}) do
    sizes[#sizes + 1] = ("%s %d"):format(entry.name, n)
    own[#own + 1] = seconds(entry.prepare(math.tointeger(n)))
  end
end
for i, other in ipairs(peer.numbers("breadth_numpy.py " .. table.concat(sizes, " "))) do
  local line, ratio = "%-26s Ritz %8g ms  peer %8g ms  %6.1fx %s", other / own[i]
  print(line:format(sizes[i], round(own[i]), round(other), ratio, peer.verdict(ratio, 1)))
end
os.remove(path)
os.remove(path .. ".png")
