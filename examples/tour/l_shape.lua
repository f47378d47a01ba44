-- A re-entrant corner spoils uniform meshes; refining where the residual is large does not mind it.
local ritz = require "ritz"
local integral, grad, dot = ritz.integral, ritz.grad, ritz.dot
local x, y = ritz.coords(2)
local angle = 3 * math.pi / 4 + ritz.atan2(x + y, y - x)
local exact = ritz.cellwise((x ^ 2 + y ^ 2) ^ (1 / 3) * ritz.sin(2 / 3 * angle))
local coarse = ritz.mesh {
  nodes = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 }, { -1, 1 }, { -1, 0 }, { -1, -1 }, { 0, -1 } },
  cells = { { 1, 2, 3 }, { 1, 3, 4 }, { 1, 4, 5 }, { 1, 5, 6 }, { 1, 6, 7 }, { 1, 7, 8 } },
}

local curves, mesh, u = { log = "xy", xlabel = "unknowns", ylabel = "H1 error" }, nil, nil
for i, label in ipairs { "uniform", "adaptive" } do
  local sizes, errors, form = {}, {}, nil
  mesh = coarse
  repeat
    mesh = mesh:refine(form and label == "adaptive" and { errors = ritz.estimate(form, u) } or 1)
    local V = ritz.lagrange(mesh, 2, { dirichlet = exact })
    u = V:field()
    form = integral(dot(grad(u), grad(V:test())), mesh)
    ritz.solve(form, u)
    sizes[#sizes + 1] = #V
    errors[#sizes] = ritz.relative_error(u, exact, mesh:gauss(6), { norm = "h1" })
  until #V > 2500
  print(("%s: error %.1e with %d unknowns"):format(label, errors[#sizes], sizes[#sizes]))
  assert(errors[#sizes] < (label == "adaptive" and 1e-3 or 3e-2))
  curves[i] = { sizes, errors, label = label, style = "line+points" }
end
ritz.plot("l_shape.png", { panels = { { u }, { mesh }, curves } })
