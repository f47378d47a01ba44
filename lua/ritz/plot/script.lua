-- Writes the gnuplot script of a figure: the terminal, the layout and the axes.
local axes = require "ritz.plot.axes"
local layers = require "ritz.plot.layers"
local quote = require("ritz.plot.gnuplot").quote

---@alias ritz.plot.Format "png"|"svg"|"pdf"|"text"

---@class ritz.plot.Script
---@field [integer] string commands
---@field data ritz.plot.Data
---@field format ritz.plot.Format

local script = {}

local LONE_SIZE, PANEL_SIZE = { 800, 560 }, { 480, 400 }
local PIXELS_PER_INCH, PIXELS_PER_TITLE_LINE = 96, 24

-- Viridis, which is perceptually uniform.
local PALETTE = "0 '#440154', 1 '#472d7b', 2 '#3b528b', 3 '#2c728e', 4 '#21918c', "
  .. "5 '#28ae80', 6 '#5ec962', 7 '#addc30', 8 '#fde725'"

---@param out ritz.plot.Script
---@param format string
---@param ... any
local function add(out, format, ...) out[#out + 1] = format:format(...) end

---A round step that gives about this many ticks.
---@param axis ritz.plot.Axis
---@param ticks integer
---@return number
local function tick_step(axis, ticks)
  local least = (axis.high - axis.low) / ticks
  local power = 10 ^ math.floor(math.log(least, 10))
  for _, factor in ipairs { 1, 2, 2.5, 5 } do
    if factor * power >= least then
      return factor * power
    end
  end
  return 10 * power
end

---@param out ritz.plot.Script
---@param name string gnuplot's name for the axis
---@param axis ritz.plot.Axis
---@param ticks integer at most about so many
local function set_axis(out, name, axis, ticks)
  local from, to = axis.low, axis.high
  if axis.flipped then
    from, to = to, from
  end
  add(out, "set %srange [%.17e:%.17e]", name, from, to)
  add(out, "set %slabel %s", name, quote(axis.label))
  -- Enough digits to tell the ticks of a narrow range apart.
  local narrowness = math.max(-axis.low, axis.high) / (axis.high - axis.low)
  local digits = math.max(6, math.ceil(math.log(narrowness, 10)) + 3)
  add(out, "set format %s '%%.%dg'", name, digits)
  ticks = name == "x" and digits > 7 and math.min(ticks, 2) or ticks -- such labels are wide
  if axis.log then
    add(out, "set logscale %s", name)
  end
  -- gnuplot labels only powers of ten on a log axis, and a short one holds too few of them.
  if not axis.log or axis.high < 4 * axis.low then
    add(out, "set %stics %s %.17e", name, axis.log and "nolog" or "", tick_step(axis, ticks))
  elseif axis.high < 100 * axis.low then
    local decade = math.floor(math.log(axis.low, 10))
    for power = decade, decade + 2 do
      add(out, "set %stics add (2e%d, 5e%d)", name, power, power)
    end
  end
end

---@param out ritz.plot.Script
---@param map ritz.plot.Layer
---@param frame ritz.plot.Axes
local function draw_surface(out, map, frame)
  for _, name in ipairs { "x", "y", "z" } do
    set_axis(out, name, frame[name], name == "z" and 5 or 3)
  end
  set_axis(out, "cb", frame.z, 1)
  add(out, "unset colorbox; set view 62, 325, 0.95, 1.2; set xyplane 0; set grid x y z vertical")
  add(out, "set xtics offset 0, -0.4; set ytics offset 0, -0.4; set ztics offset 0.5, 0")
  add(out, "set zlabel rotate by 90 offset 0.5, 0")
  add(out, "set pm3d depthorder lighting primary 0.3 specular 0")
  add(out, "splot %s", layers.surface(map, frame, out.data))
end

---@param out ritz.plot.Script
---@param map ritz.plot.Layer
---@param frame ritz.plot.Axes
---@param levels? number[]
---@return string clause
local function prepare_map(out, map, frame, levels)
  if out.format == "text" and not map.scattered then
    local scale = ("%s\n%s: %.4g %s %.4g"):format(
      frame.x.label,
      frame.z.label,
      frame.z.low,
      layers.SHADES,
      frame.z.high
    )
    add(out, "set xlabel %s", quote(scale))
    return layers.shades(map, frame, out.data)
  end
  set_axis(out, "cb", frame.z, 7)
  if map.style ~= "heatmap" and map.style ~= "surface" then
    return layers.coloured(map, frame, out.data, levels)
  end
  return layers.heatmap(map, frame, out.data)
end

---@param out ritz.plot.Script
---@param panel ritz.plot.Panel
local function draw_panel(out, panel)
  local frame, is_text = axes.of(panel), out.format == "text"
  add(out, "set title %s; set tics out nomirror scale 0.6, 0.3", quote(panel.title or ""))
  add(out, "set palette defined (%s); set grid linetype 1 linecolor '#e4e4e4'", PALETTE)
  if panel[1].style == "surface" and not is_text then
    return draw_surface(out, panel[1], frame)
  elseif is_text or frame.z then
    add(out, "unset grid")
  end
  set_axis(out, "x", frame.x, 6)
  set_axis(out, "y", frame.y, is_text and 5 or 7)
  add(out, "set key below samplen 2 width 1; set clip two") -- below, it hides no curve
  if not is_text then
    add(out, "set key Left reverse; set xtics offset 0, 0.3; set xlabel offset 0, 0.5")
  end
  -- Domains keep their shape, unless that would leave a sliver.
  local aspect = (frame.y.high - frame.y.low) / (frame.x.high - frame.x.low)
  local is_linear = not frame.x.log and not frame.y.log and not is_text
  if axes.is_plane(panel[1]) and is_linear and aspect >= 1 / 3 and aspect <= 3 then
    add(out, "unset grid; set size ratio %.17g", aspect)
  end
  local clauses = {}
  for i, layer in ipairs(panel) do
    if layer.label and not layer.z and not is_text then -- an empty line sets the legend apart
      add(out, "set xlabel %s", quote(frame.x.label .. "\n "))
    end
    clauses[i] = layer.z and prepare_map(out, layer, frame, panel.levels)
      or layers.curve(layer, frame, out.data, i)
  end
  add(out, "plot %s", table.concat(clauses, ", "))
end

---A terminal is too narrow for a grid, so panels follow one another.
---@param out ritz.plot.Script
---@param figure ritz.plot.Figure
local function draw_as_text(out, figure)
  add(out, "set terminal dumb size 79, 26 noenhanced")
  for _, panel in ipairs(figure) do
    if figure.title then
      panel.title = panel.title and figure.title .. "\n" .. panel.title or figure.title
    end
    add(out, "reset")
    draw_panel(out, panel)
  end
end

---@param out ritz.plot.Script
---@param width number
---@param height number
local function set_terminal(out, width, height)
  local terminals = {
    png = ("pngcairo size %d, %d font 'sans,11'"):format(width, height),
    svg = ("svg size %d, %d font 'sans-serif,14' background 'white'"):format(width, height),
    pdf = ("pdfcairo size %g, %g font 'sans,11' fontscale 0.75"):format(
      width / PIXELS_PER_INCH,
      height / PIXELS_PER_INCH
    ),
  }
  add(out, "set terminal %s noenhanced", terminals[out.format])
end

---@param out ritz.plot.Script
---@param figure ritz.plot.Figure
local function draw_as_grid(out, figure)
  local columns = figure.columns or (#figure <= 3 and #figure or math.ceil(math.sqrt(#figure)))
  local rows = math.ceil(#figure / columns)
  local cell = #figure == 1 and LONE_SIZE or PANEL_SIZE
  local _, breaks = tostring(figure.title):gsub("\n", "")
  local heading = figure.title and (breaks + 1.25) * PIXELS_PER_TITLE_LINE or 0
  local width, height = table.unpack(figure.size or { columns * cell[1], rows * cell[2] + heading })
  local share = math.max(0.5, 1 - heading / height) / rows
  set_terminal(out, width, height)
  add(out, "set multiplot")
  for i, panel in ipairs(figure) do
    local row, column = (i - 1) // columns, (i - 1) % columns
    local used = columns > 1 and panel[1].z and 0.94 or 1 -- a colour bar's label sticks out
    add(out, "reset; set size %.17g, %.17g", used / columns, share)
    add(out, "set origin %.17g, %.17g", column / columns, (rows - 1 - row) * share)
    if i == 1 and figure.title then
      add(
        out,
        "set label %s at screen 0.5, %.17g center font ',%d'",
        quote(figure.title),
        1 - 0.8 * PIXELS_PER_TITLE_LINE / height,
        out.format == "svg" and 17 or 13
      )
    end
    draw_panel(out, panel)
  end
  add(out, "unset multiplot")
end

---@param figure ritz.plot.Figure
---@param format ritz.plot.Format
---@return string commands, ritz.plot.Data data
function script.write(figure, format)
  local out = { "set encoding utf8", data = { bytes = 0 }, format = format }
  local draw = format == "text" and draw_as_text or draw_as_grid
  draw(out, figure)
  return table.concat(out, "\n") .. "\n", out.data
end

return script
