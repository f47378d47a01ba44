-- A heated wire in its insulation, cooled by air: a Gmsh mesh with named regions and sides.
local ritz = require "ritz"
local integral, grad, dot = ritz.integral, ritz.grad, ritz.dot

assert(io.open("wire.geo", "w"))
  :write([[
SetFactory("OpenCASCADE");
Circle(1) = {0, 0, 0, 0.5}; Curve Loop(1) = {1}; Plane Surface(1) = {1};
Circle(2) = {0, 0, 0, 1}; Curve Loop(2) = {2}; Plane Surface(2) = {2, 1};
Physical Surface("wire") = {1}; Physical Surface("insulation") = {2}; Physical Curve("skin") = {2};
]])
  :close()
assert(os.execute "gmsh wire.geo -2 -order 2 -clmax 0.08 -v 1", "this example needs gmsh")

local mesh = ritz.read_mesh "wire.msh"
local V = ritz.lagrange(mesh, 2)
local u, v = V:field(), V:test()
local heat, metal, plastic, air = 8, 5, 0.5, 2
local form = integral(metal * dot(grad(u), grad(v)) - heat * v, mesh:region "wire")
  + integral(plastic * dot(grad(u), grad(v)), mesh:region "insulation")
  + integral(air * u * v, mesh:boundary "skin")
ritz.solve(form, u)

local exact = heat / 8 * (1 / air + math.log(2) / plastic + 1 / (2 * metal))
print(("at the centre %.6f, exactly %.6f"):format(u(0, 0), exact))
assert(math.abs(u(0, 0) - exact) < 1e-4)
ritz.plot("two_materials.png", { panels = { { u, mesh }, { u, along = { { -1, 0 }, { 1, 0 } } } } })
