-- The modes of a round drum. Their frequencies are the zeros of Bessel's functions.
local ritz = require "ritz"
local integral, grad, dot = ritz.integral, ritz.grad, ritz.dot
local disc = ritz.ball({ 0, 0 }, 1)
local V = ritz.lagrange(disc:mesh(24), 3, { dirichlet = 0 })
local u, v = V:field(), V:test()
local modes = ritz.modes(integral(dot(grad(u), grad(v)), disc), integral(u * v, disc), u, 6)

local zeros, panels = { 2.4048256, 3.8317060, 3.8317060, 5.1356223, 5.1356223, 5.5200781 }, {}
for i, frequency in ipairs(ritz.sqrt(modes.values):table()) do
  print(("%.6f, exactly %.6f"):format(frequency, zeros[i]))
  assert(math.abs(frequency - zeros[i]) < 1e-5)
  panels[i] = { modes.fields[i], title = ("%.4f"):format(frequency) }
end
ritz.plot("drum.png", { panels = panels })
