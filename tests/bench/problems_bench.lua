-- The table of docs/problems.md: each method's error and time with its defaults.
package.path = "../lua/?.lua;" .. package.path
local cases = require "problem_cases"

print(
  ("| Problem | %s |\n%s|"):format(
    table.concat(cases.methods, " | "),
    ("|---"):rep(#cases.methods + 1)
  )
)
local slowest = 0
for _, case in ipairs(cases) do
  local cells = { case.name }
  for i, method in ipairs(cases.methods) do
    local error, report = cases.run(case, method)
    cells[i + 1] = error and ("%.0e"):format(error)
      or case.refuses[method] and "refused"
      or "FAILED"
    if error and report.seconds >= 0.5 then
      cells[i + 1], slowest =
        ("%s, %.1f s"):format(cells[i + 1], report.seconds), math.max(slowest, report.seconds)
    end
  end
  print(("| %s |"):format(table.concat(cells, " | ")))
end
print(("the slowest took %.1f s (target: under 10 s)"):format(slowest))
