-- The training workloads of peers/workloads.py.
local ritz = require "ritz"
local peer = require "peer"
local mean, grad, dot, lap, d = ritz.mean, ritz.grad, ritz.dot, ritz.lap, ritz.d

local workloads = {
  { name = "shallow-1d", pde = "poisson", { 1, 500, 1, activation = "sin" }, 5, 2, target = 15 },
  { name = "shallow-2d", pde = "poisson", { 2, 200, 1, activation = "sin" }, 25, 400, target = 12 },
  { name = "deep-2d", pde = "poisson", { 2, 64, 64, 64, 64, 1 }, 4096, 512, target = 6 },
  {
    name = "burgers",
    pde = "burgers",
    { 2, 20, 20, 20, 20, 20, 20, 20, 20, 1 },
    10000,
    200,
    target = 8,
  },
  { name = "ritz-10d", pde = "ritz", { 10, 32, 32, 32, 1 }, 1024, 1024, target = 3 },
  { name = "poisson-10d", pde = "poisson", { 10, 64, 64, 64, 1 }, 1024, 512, target = 10 },
}

-- Other shapes, named as for the peers.
workloads.others = {}
for _, name in ipairs {
  "poisson:2-7-7-7-1:3:2",
  "poisson:2-7-7-7-1:50000:500",
  "poisson:3-50-50-50-1:300:60",
  "poisson:2-100-100-100-1:3:2",
  "poisson:2-100-100-100-1:50000:500",
  "poisson:2-256-256-256-1:2000:200",
  "poisson:2-1000-1:5000:500",
  "poisson:2-1000-1000-1:3:2",
  "poisson:2-1000-1000-1:1000:100",
  "ritz:20-100-100-100-1:5000:500",
  "kdv:2-50-50-50-1:5000:200",
  "beam:2-50-50-50-1:5000:200",
  "beam:2-100-100-1:100:20",
  "pair:2-50-50-50-2:5000:200",
} do
  local pde, layers, inside, faces = name:match "(%a+):(.*):(%d+):(%d+)"
  local widths = {}
  for width in layers:gmatch "%d+" do
    widths[#widths + 1] = tonumber(width)
  end
  local workload = { name = name, pde = pde, widths, tonumber(inside), tonumber(faces), target = 3 }
  table.insert(workloads.others, workload)
end

-- The operations in the products of a step: forward, back and for the weights.
function workloads.flops(workload)
  local widths, weights = workload[1], 0
  for l = 3, #widths - 1 do
    weights = weights + widths[l - 1] * widths[l]
  end
  local rows = ({ ritz = 2, burgers = 4, kdv = 5, beam = 6 })[workload.pde] or widths[1] + 2
  return 6 * weights * (rows * workload[2] + workload[3])
end

function workloads.unit_cube(dim)
  local sides = {}
  for a = 1, dim do
    sides[a] = { 0, 1 }
  end
  return ritz.box(sides)
end

-- Returns the loss and its network.
function workloads.build(workload)
  local net, dim = ritz.network(workload[1]), workload[1][1]
  local cube, xs = workloads.unit_cube(dim), { ritz.coords(dim) }
  local inside, faces = cube:random(workload[2]), cube:boundary():random(workload[3])
  local source = dim * math.pi ^ 2
  for _, x in ipairs(xs) do
    source = source * ritz.sin(math.pi * x)
  end
  local f = source(inside)
  local density
  if workload.pde == "poisson" then
    density = (lap(net) + f) ^ 2
  elseif workload.pde == "ritz" then
    density = dot(grad(net), grad(net)) / 2 - f * net
  elseif workload.pde == "pair" then
    density = (lap(net[1]) + net[2] + f) ^ 2 + (lap(net[2]) - net[1]) ^ 2
    return mean(density, inside) + 5 * mean(net[1] ^ 2 + net[2] ^ 2, faces), net
  else
    local x, t = xs[1], xs[2]
    local highest = workload.pde == "burgers" and -0.01 / math.pi * d(net, x, x)
      or workload.pde == "kdv" and d(net, x, x, x)
      or d(net, x, x, x, x)
    density = (d(net, t) + net * d(net, x) + highest) ^ 2
  end
  return mean(density, inside) + 10 * mean(net ^ 2, faces), net
end

-- Seconds for an Adam step, timed as the peers time it: the median of three runs of 0.7 s.
function workloads.step_time(workload)
  local loss, net = workloads.build(workload)
  local start = net:parameters()
  local function seconds(steps)
    net:set_parameters(start)
    local stamps = {}
    local report = ritz.minimize(loss, net, {
      optimizer = ritz.adam { lr = 1e-5 },
      steps = steps,
      every = steps,
      callback = function() stamps[#stamps + 1] = ritz.clock() end,
    })
    local elapsed = stamps[2] - stamps[1]
    assert(report.steps == steps and report.loss < report.history[1], "the loss did not fall")
    return elapsed / steps
  end
  local steps = math.max(3, math.floor(0.7 / seconds(math.ceil(0.05 / seconds(5)))))
  local times = { seconds(steps), seconds(steps), seconds(steps) }
  table.sort(times)
  return times[2]
end

function workloads.compare(list)
  print(("Adam step, %s, %d threads"):format(ritz.instruction_set(), ritz.threads()))
  for _, workload in ipairs(list) do
    local best, fastest = math.huge, nil
    for _, case in ipairs {
      { "train_jax.py %s forward" },
      { "train_jax.py %s nested" },
      { "train_torch.py %s", '"${TORCH_PYTHON:-$PEER_PYTHON}"' },
    } do
      local variant, python = table.unpack(case)
      local seconds = peer.seconds(variant:format(workload.name), python)
      if seconds < best then
        best, fastest = seconds, variant:gsub(" %%s", "")
      end
    end
    local own = workloads.step_time(workload)
    local line = "%-33s Ritz %9.1f us %3.0f GFlop/s  %-21s %9.1f us %5.1fx %s"
    print(
      line:format(
        workload.name,
        1e6 * own,
        workloads.flops(workload) / own / 1e9,
        fastest,
        1e6 * best,
        best / own,
        peer.verdict(best / own, workload.target)
      )
    )
  end
end

return workloads
