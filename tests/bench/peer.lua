-- Runs the scripts in peers/ with the Python that PEER_PYTHON names.
local peer = {}

-- These keep JAX and PyTorch from returning their buffers to the system at each step.
local environment = "MALLOC_MMAP_THRESHOLD_=4000000000 MALLOC_TRIM_THRESHOLD_=4000000000 "
  .. "MALLOC_TOP_PAD_=268435456 PYTHONDONTWRITEBYTECODE=1"

-- The numbers that the script prints, the seconds first.
function peer.numbers(command, python)
  local line = ("%s %s peers/%s"):format(environment, python or '"$PEER_PYTHON"', command)
  local pipe, numbers = assert(io.popen(line)), {}
  for word in pipe:read("a"):gmatch "%S+" do
    numbers[#numbers + 1] = tonumber(word) or math.huge
  end
  assert(pipe:close(), command .. " failed")
  return numbers
end

function peer.seconds(command, python) return peer.numbers(command, python)[1] or math.huge end

-- The median time of a job of our own.
function peer.median(runs, job)
  local clock, times = require("ritz").clock, {}
  for i = 1, runs do
    collectgarbage()
    local started = clock()
    job()
    times[i] = clock() - started
  end
  table.sort(times)
  return times[(runs + 1) // 2]
end

-- Of this process since the last call, on Linux.
function peer.peak_megabytes()
  local status <close> = assert(io.open "/proc/self/status")
  local peak = tonumber(status:read("a"):match "VmHWM:%s*(%d+)") / 1024
  local reset <close> = io.open("/proc/self/clear_refs", "w")
  if reset then
    reset:write "5"
  end
  return peak
end

function peer.verdict(ratio, target)
  return not target and ""
    or ("(target %gx: %s)"):format(target, ratio >= target and "met" or "MISSED")
end

return peer
