-- Section 4.1: the smoother the activation, the faster a network's spectrum falls. A ReLU's kink
-- gives the power -2. tanh is analytic in a strip, and gives an exponential. Sines hold nothing
-- above their largest weight. The tangent kernel, and so the pace of learning, falls in that order.
local ritz = require "ritz"
local x, wide, interval = ritz.coords(1), ritz.interval(-8, 8), ritz.interval(-1, 1)
local window = ritz.exp(-x ^ 2 / 2) -- a Gaussian adds no slow tail of its own, as Hann's would

local function slope(xs, ys, first, last) -- of the line fitted on logarithmic axes
  local rows, values = {}, {}
  for i = first, last do
    table.insert(rows, { math.log(xs[i]), 1 })
    table.insert(values, math.log(ys[i]))
  end
  return ritz.least_squares(rows, values)[1]
end

local spectra = { title = "Spectrum of the output", xlabel = "frequency", ylabel = "amplitude",
  xrange = { 0.1, 30 }, yrange = { 1e-14, 10 } }
local kernels = { title = "Tangent kernel on (-1, 1)", xlabel = "index", ylabel = "eigenvalue",
  xrange = { 1, 100 }, yrange = { 1e-12, 1e4 } }
local index = ritz.linspace(1, 200, 200)
print "             amplitude at the frequency     eigenvalue       slope of the"
print "      seed         1         2         4     number 10   spectrum  eigenvalues"
for i, activation in ipairs { "relu", "tanh", "sin" } do
  for seed = 1, 3 do
    local net = ritz.network { 1, 2000, 1, activation = activation, seed = seed }
    local spectrum = ritz.spectrum(window * net, wide, 8192)
    local function at(frequency) return spectrum.amplitude[16 * frequency + 1] end
    local values = ritz.eigen(ritz.ntk(net, interval:grid(#index))).values / #index
    io.write(("%-5s %4d %9.1e %9.1e %9.1e %13.1e"):format(activation, seed, at(1), at(2), at(4),
      values[10]))

    if activation == "relu" then
      local fall = slope(spectrum.frequency, spectrum.amplitude, 17, 481) -- frequencies 1 to 30
      local kernel_fall = slope(index, values, 5, 20) -- Eq. 2.22 has the power -4, and later -2
      print((" %10.2f %12.2f"):format(fall, kernel_fall))
      assert(math.abs(fall + 2) < 0.3 and math.abs(kernel_fall + 4) < 0.7)
    else
      print "   faster than any power"
      assert(activation == "tanh" and at(8) < at(4) / 2 ^ 10 or at(2) < 1e-13)
    end
    local bounds = ({ relu = { 1e-3, 1 }, tanh = { 1e-6, 1e-3 }, sin = { 0, 1e-8 } })[activation]
    assert(bounds[1] < values[10] and values[10] < bounds[2])
    if seed == 1 then
      spectra[i] = { spectrum.frequency, spectrum.amplitude, label = activation }
      kernels[i] = { index, values, label = activation }
    end
  end
end

ritz.plot("activations.png", { title = "Networks of 2,000 neurons at the start", log = "xy",
  size = { 1300, 520 }, panels = { spectra, kernels } })
