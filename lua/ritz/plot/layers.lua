-- The clause of gnuplot's `plot` command for each style, and the binary data that it reads.
local axes = require "ritz.plot.axes"
local core = require "ritz.core"
local gnuplot = require "ritz.plot.gnuplot"
local shapes = require "ritz.plot.shapes"

---@class ritz.plot.Data
---@field [integer] any packed records, or arrays
---@field bytes integer

local layers = {}

-- Okabe and Ito's colours, which stay distinct under colour blindness; their yellow is too faint.
local COLOURS = { "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000" }
local MARKERS = { 7, 5, 9, 13, 11, 6, 4 }
local CURVE_STYLES = {
  dots = "points pointsize 0.3",
  line = "lines",
  mesh = "lines linewidth 0.5",
  points = "points",
  ["line+points"] = "linespoints",
}
local GAP = 0 / 0
local COLUMNS = 2000

layers.SHADES = ".:-=+*#%@"

---@param axis ritz.plot.Axis
---@param value number
---@return number
local function shown(axis, value) return axes.can_show(axis, value) and value or GAP end

---Appends records of doubles to the data, and returns the words that read them back.
---@param data ritz.plot.Data
---@param records string[]
---@param shape? string by default, one sequence
---@return string
local function source(data, records, shape)
  local skip, packed = data.bytes, table.concat(records)
  data[#data + 1], data.bytes = packed, skip + #packed
  local format = ("%float64"):rep(#records[1] // 8)
  return ("data binary %s skip=%d format='%s'"):format(
    shape or ("record=(%d)"):format(#records),
    skip,
    format
  )
end

---A long solid line looks the same through the first, least, greatest and last of its points in
---each of many narrow columns.
---@param layer ritz.plot.Layer
---@param frame ritz.plot.Axes
---@return integer[] indices
local function needed_points(layer, frame)
  local xs, ys, kept, first = layer.x, layer.y, {}, 1
  local is_dense = #xs > 4 * COLUMNS and layer.style == "line" and not layer.dashed
  local width = is_dense and not frame.x.log and (frame.x.high - frame.x.low) / COLUMNS or 0
  local floor, ceiling = frame.y.log and 0 or -math.huge, math.huge
  while first <= #xs do
    local start, last, least, most = xs[first], first, first, first
    local low, high, x, y = ys[first], ys[first], xs[first + 1], ys[first + 1]
    local stop = low > floor and low < ceiling and start + width or start -- a gap stands alone
    while x and x >= start and x < stop and y > floor and y < ceiling do
      last = last + 1
      if y < low then
        least, low = last, y
      elseif y > high then
        most, high = last, y
      end
      x, y = xs[last + 1], ys[last + 1]
    end
    for _, i in ipairs { first, math.min(least, most), math.max(least, most), last } do
      kept[#kept + 1] = i ~= kept[#kept] and i or nil
    end
    first = last + 1
  end
  return kept
end

---A line would not show a point between two gaps.
---@param records string[] of a curve
---@return string[] lone
local function lone_points(records)
  local lone, is_shown = {}, {}
  for k, record in ipairs(records) do
    local x, y = string.unpack("dd", record)
    is_shown[k] = x == x and y == y
  end
  for k, record in ipairs(records) do
    lone[#lone + 1] = is_shown[k] and not is_shown[k - 1] and not is_shown[k + 1] and record or nil
  end
  return lone
end

---@param layer ritz.plot.Layer
---@param frame ritz.plot.Axes
---@param data ritz.plot.Data
---@param index integer picks the colour
---@return string
function layers.curve(layer, frame, data, index)
  local records = {}
  for k, i in ipairs(needed_points(layer, frame)) do
    records[k] = string.pack("dd", shown(frame.x, layer.x[i]), shown(frame.y, layer.y[i]))
  end
  local round, turn = (index - 1) // #COLOURS, (index - 1) % #COLOURS + 1
  local colour = layer.style == "mesh" and "#404040" or COLOURS[turn]
  local clause = ("%s using 1:2 title %s with %s linecolor '%s'"):format(
    source(data, records),
    gnuplot.quote(layer.label or ""),
    CURVE_STYLES[layer.style],
    colour
  )
  if layer.style:find "line" then
    local dashes = layer.dashed and 2 or round > 0 and 3 + (round - 1) % 3 or 1
    clause = ("%s linewidth 2 dashtype %d"):format(clause, dashes)
  end
  local lone = layer.style == "line" and lone_points(records) or {}
  if #lone > 0 then
    local marks = "%s, %s using 1:2 notitle with points pointtype 7 pointsize 0.6 linecolor '%s'"
    clause = marks:format(clause, source(data, lone), colour)
  end
  if layer.low then
    for i, x in ipairs(layer.x) do
      local low, high = shown(frame.y, layer.low[i]), shown(frame.y, layer.high[i])
      records[i] = string.pack("ddd", shown(frame.x, x), low, high)
    end
    local band = "%s using 1:2:3 notitle with filledcurves fillcolor '%s' "
      .. "fillstyle transparent solid 0.25 noborder, %s"
    clause = band:format(source(data, records), colour, clause)
  end
  local is_marked = layer.style ~= "line" and layer.style ~= "mesh"
  return is_marked and ("%s pointtype %d"):format(clause, MARKERS[turn]) or clause
end

---Scattered values or level lines, in the colours of the scale.
---@param map ritz.plot.Layer
---@param frame ritz.plot.Axes
---@param data ritz.plot.Data
---@param levels? number[]
---@return string
function layers.coloured(map, frame, data, levels)
  local points, axis, even = {}, frame.z, {}
  for k = 1, 12 do
    local share = (k - 0.5) / 12
    even[k] = axis.log and axis.low ^ (1 - share) * axis.high ^ share
      or axis.low + share * (axis.high - axis.low)
  end
  for i, x in ipairs(map.scattered and map.x or {}) do
    points[i] = { x, map.y[i], map.z[i] }
  end
  local records = {}
  for i, at in ipairs(map.scattered and points or shapes.contours(map, levels or even)) do
    records[i] =
      string.pack("ddd", shown(frame.x, at[1]), shown(frame.y, at[2]), shown(axis, at[3]))
  end
  local marks = map.style == "dots" and "points pointsize 0.3 pointtype 7" or "points pointtype 7"
  local clause = "%s using 1:2:3 notitle with %s linecolor palette"
  return clause:format(source(data, records), map.scattered and marks or "lines linewidth 2")
end

---@param map ritz.plot.Layer
---@param frame ritz.plot.Axes
---@param pack fun(i: integer, j: integer, z: number): string
---@return string[]
local function grid_records(map, frame, pack)
  local records = {}
  for j = 1, #map.y do
    for i = 1, #map.x do
      records[#records + 1] = pack(i, j, shown(frame.z, map.z[(i - 1) * #map.y + j]))
    end
  end
  return records
end

---@param map ritz.plot.Layer
---@param frame ritz.plot.Axes
---@param data ritz.plot.Data
---@return string
function layers.surface(map, frame, data)
  local records = grid_records(
    map,
    frame,
    function(i, j, z)
      return string.pack("ddd", shown(frame.x, map.x[i]), shown(frame.y, map.y[j]), z)
    end
  )
  return source(data, records, ("record=(%d,%d)"):format(#map.x, #map.y))
    .. " using 1:2:3 notitle with pm3d"
end

---An image is far quicker and smaller than boxes. But its pixels are all of one size, and in an
---SVG they are blurred and spill over the frame.
---@param positions number[]
---@param axis ritz.plot.Axis
---@return boolean
local function suits_image(positions, axis)
  local first, last = positions[1], positions[#positions]
  if axis.log or #positions < 100 or first < axis.low or last > axis.high then
    return false
  end
  local step = (last - first) / (#positions - 1)
  for i = 2, #positions do
    if math.abs(positions[i] - positions[i - 1] - step) > 1e-6 * step then
      return false
    end
  end
  return true
end

---@param map ritz.plot.Layer
---@param frame ritz.plot.Axes
---@param data ritz.plot.Data
---@return string
local function image(map, frame, data)
  local xs, ys, skip = map.x, map.y, data.bytes
  local values = core._array_interleave(table.unpack(core._array_slice(map.z, 1, #xs, #ys)))
  local is_shown = core.gt(values, frame.z.log and 0 or -math.huge) * core.lt(values, math.huge)
  data[#data + 1], data.bytes = core.where(is_shown, values, GAP), skip + 8 * #map.z
  local clause = "data binary array=(%d,%d) skip=%d format='%%float64' "
    .. "origin=(%.17e,%.17e) dx=%.17e dy=%.17e notitle with image"
  local dx, dy = (xs[#xs] - xs[1]) / (#xs - 1), (ys[#ys] - ys[1]) / (#ys - 1)
  return clause:format(#xs, #ys, skip, xs[1], ys[1], dx, dy)
end

---Cell i reaches from edge i to edge i + 1: halfway to each neighbour, as the axis shows it.
---@param positions number[]
---@param axis ritz.plot.Axis
---@return number[]
local function cell_edges(positions, axis)
  local edges = { axis.low }
  for i = 2, #positions do
    local a, b = positions[i - 1], positions[i]
    edges[i] = not axis.log and (a + b) / 2 or a > 0 and math.sqrt(a) * math.sqrt(b) or axis.low
  end
  edges[#positions + 1] = axis.high
  if #positions > 1 then
    edges[1], edges[#edges] = shown(axis, positions[1]), positions[#positions]
  end
  if #positions > 1 and not axis.log then -- a wider range shows the outer cells whole
    edges[1] = math.max(axis.low, 2 * edges[1] - edges[2])
    edges[#edges] = math.min(axis.high, 2 * edges[#edges] - edges[#positions])
  end
  return edges
end

---@param map ritz.plot.Layer
---@param frame ritz.plot.Axes
---@param data ritz.plot.Data
---@return string
function layers.heatmap(map, frame, data)
  if suits_image(map.x, frame.x) and suits_image(map.y, frame.y) then
    return image(map, frame, data)
  end
  local xs, ys = cell_edges(map.x, frame.x), cell_edges(map.y, frame.y)
  local records = grid_records(map, frame, function(i, j, z)
    local x, y = z == z and shown(frame.x, map.x[i]) or GAP, shown(frame.y, map.y[j])
    return string.pack("ddddddd", x, y, xs[i], xs[i + 1], ys[j], ys[j + 1], z)
  end)
  return source(data, records)
    .. " using 1:2:3:4:5:6:7 notitle with boxxyerror linecolor palette fillstyle solid"
end

---@param axis ritz.plot.Axis
---@param value number
---@return number fraction 0 at the low end and 1 at the high end
local function fraction(axis, value)
  local scale = axis.log and math.log or tonumber
  return (scale(value) - scale(axis.low)) / (scale(axis.high) - scale(axis.low))
end

---Places across an axis, at least one for each character, with the cell that each lies in.
---@param positions number[]
---@param axis ritz.plot.Axis
---@param count integer
---@return { at: number, cell: integer }[]
local function raster(positions, axis, count)
  local edges, places, cell = cell_edges(positions, axis), {}, 1
  for k = 1, count do
    local share = (k - 0.5) / count
    local at = axis.log and axis.low ^ (1 - share) * axis.high ^ share
      or axis.low + share * (axis.high - axis.low)
    while cell < #positions and edges[cell + 1] < at do
      cell = cell + 1
    end
    if edges[cell] <= at and at <= edges[cell + 1] then
      places[#places + 1] = { at = at, cell = cell }
    end
  end
  return places
end

---A heat map made of characters, for the terminal.
---@param map ritz.plot.Layer
---@param frame ritz.plot.Axes
---@param data ritz.plot.Data
---@return string
function layers.shades(map, frame, data)
  local records, most = { string.pack("ddd", GAP, GAP, 1) }, #layers.SHADES
  local rows = raster(map.y, frame.y, 50)
  for _, column in ipairs(raster(map.x, frame.x, 160)) do
    for _, row in ipairs(rows) do
      local z = map.z[(column.cell - 1) * #map.y + row.cell]
      if axes.can_show(frame.z, z) then
        local shade = math.max(1, math.min(most, math.ceil(most * fraction(frame.z, z))))
        records[#records + 1] = string.pack("ddd", column.at, row.at, shade)
      end
    end
  end
  return ("%s using 1:2:(substr(%s, int($3), int($3))) notitle with labels"):format(
    source(data, records),
    gnuplot.quote(layers.SHADES)
  )
end

return layers
