-- -div((1 + x y) grad u) = 1 beside DOLFINx, whose environment DOLFINX_PREFIX names.
local ritz = require "ritz"
local peer = require "peer"
local DOLFINX = 'PATH="$DOLFINX_PREFIX/bin:$PATH" OMP_NUM_THREADS=1 mpirun -n 2 python'

local function unit_box(dim)
  return ritz.box { table.unpack({ { 0, 1 }, { 0, 1 }, { 0, 1 } }, 1, dim) }
end

local function time(make_mesh, dim, degree)
  local x, y = ritz.coords(dim)
  local function solve()
    local mesh = make_mesh()
    local V = ritz.lagrange(mesh, degree, { dirichlet = 0 })
    local u, v = V:field(), V:test()
    ritz.solve(ritz.integral((1 + x * y) * ritz.dot(ritz.grad(u), ritz.grad(v)) - v, mesh), u)
    return ritz.integral(u, mesh), #V
  end
  collectgarbage()
  peer.peak_megabytes()
  local total, unknowns = solve()
  local megabytes = peer.peak_megabytes()
  total = total:value()
  return peer.median(3, solve), total, unknowns, megabytes
end

local function row(name, make_mesh, dim, cells, degree, target)
  local own, total, unknowns, megabytes = time(make_mesh, dim, degree)
  local other = math.huge
  for _, method in ipairs { "hypre", "gamg" } do
    local found =
      peer.numbers(("fem_dolfinx.py %d %s %d %s"):format(dim, cells, degree, method), DOLFINX)
    assert(math.abs(found[3] / total - 1) < 1e-8, "the answers differ")
    other = math.min(other, found[1])
  end
  local line = "%-14s %8d unknowns  Ritz %.3f s, %.0f MB  DOLFINx %.3f s  %.1fx %s"
  print(
    line:format(
      name,
      unknowns,
      own,
      megabytes,
      other,
      other / own,
      peer.verdict(other / own, target)
    )
  )
end

for _, case in ipairs {
  { 2, 1000, 1 },
  { 2, 500, 2 },
  { 3, 100, 1 },
  { 2, 100, 1 },
  { 2, 217, 3 },
  { 3, 37, 2 },
} do
  local dim, cells, degree = table.unpack(case)
  row(
    ("P%d in %d-D"):format(degree, dim),
    function() return unit_box(dim):mesh(cells) end,
    dim,
    cells,
    degree,
    3
  )
end

local before
for _, cells in ipairs { 316, 1000, 3162 } do
  local own, _, unknowns, megabytes = time(function() return unit_box(2):mesh(cells) end, 2, 1)
  local growth = before and ("%.1f times the one before"):format(own / before) or ""
  print(
    ("P1 in 2-D      %8d unknowns  Ritz %.3f s, %.0f MB  %s"):format(
      unknowns,
      own,
      megabytes,
      growth
    )
  )
  before = own
end

local s, unit = ritz.coords(1), ritz.interval(0, 1)
for _, cells in ipairs { 1e5, 1e6, 1e7 } do
  local seconds = peer.median(3, function()
    local V = ritz.lagrange(unit:mesh(cells), 1, { dirichlet = 0 })
    local u, v = V:field(), V:test()
    ritz.solve(ritz.integral(ritz.d(u, s) * ritz.d(v, s) - ritz.exp(s) * v, unit), u)
  end)
  print(
    ("P1 in 1-D, %.0e cells: %.3f s, peak memory %.0f MB"):format(
      cells,
      seconds,
      peer.peak_megabytes()
    )
  )
end

local geometry, file, listing = os.tmpname(), os.tmpname(), os.tmpname()
assert(io.open(geometry, "w"))
  :write('SetFactory("OpenCASCADE"); Rectangle(1) = {0, 0, 0, 1, 1}; MeshSize{:} = 0.00107;\n')
  :close()
assert(os.execute(("gmsh %s -2 -v 1 -bin -format msh41 -o %s"):format(geometry, file)))
local mesh = ritz.read_mesh(file)
do
  local out <close> = assert(io.open(listing, "wb"))
  out:write(string.pack("d", #mesh:nodes()))
  for _, rows in ipairs { mesh:nodes(), mesh:cells() } do
    for i = 1, #rows do
      out:write(string.pack(("d"):rep(#rows[i]), table.unpack(rows[i]:table())))
    end
  end
end
row("Gmsh", function() return mesh end, 2, listing, 1, 2)
print(("reading it takes %.3f s"):format(peer.median(3, function() ritz.read_mesh(file) end)))
for _, path in ipairs { geometry, file, listing } do
  os.remove(path)
end
