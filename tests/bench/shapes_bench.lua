-- An Adam step for shapes of network and loss other than the six of train_bench.lua.
local workloads = require "workloads"

workloads.compare(workloads.others)
