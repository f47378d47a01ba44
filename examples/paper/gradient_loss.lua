-- Eq. 4.1: a loss on slopes weighs each frequency by its square, against the activation's bias to
-- low ones. From the usual initial scale 1 the bias still wins. From scale 30 the order is lost.
local ritz = require "ritz"
local sin, pi = ritz.sin, math.pi
local x, interval = ritz.coords(1), ritz.interval(-1, 1)
local target, samples = sin(pi * x) + sin(3 * pi * x) + sin(5 * pi * x), interval:grid(101)

local function track(kind, scale, seed) -- scale is the deviation of the initial w and b
  local net = ritz.network { 1, 200, 1, activation = "tanh", seed = seed,
    init = { weights = scale, biases = scale, output = 0.1 } }
  local misfit = kind == "values" and net - target or ritz.d(net - target, x)
  local tracker = ritz.tracker(net, target, interval, { samples = 100 })
  ritz.minimize(ritz.mean(misfit ^ 2, samples), net,
    { optimizer = ritz.adam { lr = 1e-3 }, steps = 6000, callback = tracker, every = 10 })
  return tracker
end

local panels = {}
print "                     steps until the error stays under 10% in"
print "scale  loss on  seed   sin(pi x)  sin(3 pi x)  sin(5 pi x)"
for _, scale in ipairs { 1, 30 } do
  for _, kind in ipairs { "values", "slopes" } do
    for seed = 1, 3 do
      local tracker = track(kind, scale, seed)
      local steps = tracker:converged()
      local low, middle, high = steps[1], steps[2], steps[3]
      local order = low < middle and middle < high and "low first"
        or low > middle and middle > high and "high first" or "no order"
      print(("%5d  %-7s %5d %11.0f %12.0f %12.0f   %s")
        :format(scale, kind, seed, low, middle, high, order))
      if scale == 30 and kind == "slopes" then
        assert(high < 1.25 * low and low < 1000)
      else
        assert(order == "low first" and high > 2 * low)
      end
      if seed == 1 then
        local title = ("Loss on %s, initial scale %d"):format(kind, scale)
        table.insert(panels, tracker:panel { title = title, log = "xz", zrange = { 0.01, 1 } })
      end
    end
  end
end
print "Only slopes at scale 30 reverse the order, and then slightly and not for every seed."

ritz.plot("gradient_loss.png", { title = "Eq. 4.1: the error of a tanh network by frequency",
  size = { 1200, 800 }, panels = panels })
