-- An Adam step beside JAX and PyTorch, on one thread, and with narrower vectors.
local ritz = require "ritz"
local workloads = require "workloads"

workloads.compare(workloads)

local threads, widest = ritz.threads(), ritz.instruction_set()
for _, workload in ipairs(workloads) do
  local line = ("%-12s"):format(workload.name)
  for _, set in ipairs(ritz.instruction_sets()) do
    ritz.instruction_set(set)
    local all = workloads.step_time(workload)
    line = line .. ("  %s %.1f us"):format(set, 1e6 * all)
    if set == widest then
      ritz.threads(1)
      line = line .. (" (%.2fx one thread)"):format(workloads.step_time(workload) / all)
      ritz.threads(threads)
    end
  end
  print(line)
end
