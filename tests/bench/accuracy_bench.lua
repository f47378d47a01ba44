-- Time to an error of 1e-5 beside Levenberg-Marquardt in JAX, and the error of a default run.
-- All figures are medians over five seeds.
package.path = "../lua/?.lua;" .. package.path
local ritz = require "ritz"
local peer = require "peer"
local problems = require "poisson_problems"

-- The median and the worst, of each result of `run` over the seeds.
local function over_seeds(run)
  local columns = {}
  for seed = 1, 5 do
    for c, value in ipairs { run(seed) } do
      columns[c] = columns[c] or {}
      columns[c][seed] = value
    end
  end
  for c, values in ipairs(columns) do
    table.sort(values)
    columns[c] = { median = values[3], worst = values[5] }
  end
  return table.unpack(columns)
end

-- As for the peer, measuring the error does not count; unlike there, compiling does.
local function run(problem, seed, width, goal, stop_there)
  local loss, net, measure = problems.build(problem, seed, width)
  local reached, paused, start = math.huge, 0, ritz.clock()
  local function watch()
    local now = ritz.clock()
    if reached == math.huge and measure() <= goal then
      reached = now - start - paused
    end
    paused = paused + ritz.clock() - now
    return stop_there and reached < math.huge
  end
  local report = ritz.minimize(loss, net, { callback = watch })
  return reached, report.seconds - paused, measure()
end

print "Time to 1e-5, width 64"
for i = 1, 2 do
  local name = problems[i].name
  local own = over_seeds(function(seed) return run(problems[i], seed, 64, 1e-5, true) end).median
  local other = peer.seconds(("accuracy_jax.py %s 5 geodesic 2>/dev/null"):format(name))
  local format = "%-11s Ritz %6.3f s   JAX %5.2f s   %5.1fx %s"
  print(format:format(name, own, other, other / own, peer.verdict(other / own, 3)))
end

print "Default options, width 96"
for _, problem in ipairs(problems) do
  local reached, total, final = over_seeds(function(seed) return run(problem, seed, 96, 1e-8) end)
  local format = "%-11s 1e-8 after %.2f s; ends after %.1f s at %.1e (worst seed %.1e)"
  print(format:format(problem.name, reached.median, total.median, final.median, final.worst))
end
