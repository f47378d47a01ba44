-- A sweep of uneven cases on one thread, and under mpirun.
local ritz = require "ritz"

if arg[1] then
  local x, y = ritz.coords(2)
  local square = ritz.box { { 0, 1 }, { 0, 1 } }
  ritz.sweep({ seed = ritz.linspace(1, 12, 12), width = { 40, 10, 20 } }, function(case)
    local net = ritz.network { 2, case.width, case.width, 1 }
    local loss = ritz.mean((ritz.lap(net) + x * y) ^ 2, square:random(1000))
    return { loss = ritz.minimize(loss, net, { optimizer = ritz.adam {}, steps = 1500 }).loss }
  end, { file = arg[1] })
  return
end

local seconds, texts = {}, {}
for i, launcher in ipairs { "OMP_NUM_THREADS=1", "mpirun -n 2" } do
  local file, started = os.tmpname(), ritz.clock()
  assert(os.execute(("%s '%s' sweep_bench.lua %s"):format(launcher, arg[-1], file)))
  seconds[i], texts[i] = ritz.clock() - started, assert(io.open(file)):read "a"
  os.remove(file)
end
assert(texts[1] == texts[2], "the rows differ")
local ratio = seconds[1] / seconds[2]
print(
  ("one thread %.1f s, two ranks %.1f s: %.2fx %s"):format(
    seconds[1],
    seconds[2],
    ratio,
    require("peer").verdict(ratio, 1.8)
  )
)
