-- In 2-D the first layer also turns each neuron. For two crossing fronts, the neurons that matter
-- line up with one or the other.
local ritz = require "ritz"
local mean, lap = ritz.mean, ritz.lap
local x, y = ritz.coords(2)
local square, H = ritz.box { { -1, 1 }, { -1, 1 } }, 12
local angles = { 30, 110 } -- of the fronts' normals, in degrees

local function across(angle)
  return math.cos(math.rad(angle)) * x + math.sin(math.rad(angle)) * y
end
local exact = ritz.atan(5 * across(angles[1])) + ritz.atan(3 * across(angles[2]) - 1)

-- Draws the line on which each neuron is steepest. Also returns the share of the neurons' weight
-- that lies within two degrees of a front.
local function neurons(net, title)
  local p, xs, ys, aligned, total = net:parameters(), {}, {}, 0, 0
  for j = 1, H do
    local wx, wy, b, c = p[j], p[H + j], p[2 * H + j], p[3 * H + j]
    local length = math.sqrt(wx ^ 2 + wy ^ 2)
    for _, along in ipairs { -3, 3, 0 / 0 } do -- a NaN ends the line
      xs[#xs + 1] = (-b * wx / length - along * wy) / length
      ys[#ys + 1] = (-b * wy / length + along * wx) / length
    end
    local angle, weight = math.deg(math.atan(wy, wx)) % 180, math.abs(c) * length
    local off = math.min(math.abs(angle - angles[1]), math.abs(angle - angles[2]))
    aligned, total = aligned + (off < 2 and weight or 0), total + weight
  end
  return { net:copy(), { xs, ys }, domain = square, title = title, zlabel = "u" }, aligned / total
end

local net = ritz.network { 2, H, 1, seed = 1 }
local start, before = neurons(net, "At the start")
local loss = mean(lap(net - exact) ^ 2, square:grid(40))
  + 100 * mean((net - exact) ^ 2, square:boundary():grid(40))
ritz.minimize(loss, net, { steps = 300 })
local finish, after = neurons(net, "Trained")

print(("weight along the fronts: %.0f%% at the start, %.0f%% trained; error %.1e"):format(
  100 * before, 100 * after, ritz.relative_error(net, exact, square)))
assert(before < 0.3 and after > 0.9 and ritz.relative_error(net, exact, square) < 1e-3)

ritz.plot("orientation.png", { panels = { start, finish } })
