-- A giant avatar's hair moves in slow motion (vrm-c/UniVRM #2403, #2242).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

local function nudged(scale, scale_forces)
  local function root(t)
    return { position = lab.vector(field.nudge(t).position) * scale, scale = scale }
  end
  return lab.simulate { avatar = field.strand(), root = root, seconds = 8, scale_forces = scale_forces }
end

lab.scenario("F04 with forces scaled, a giant moves as a person does", function()
  local run = nudged(1, true)
  check.same_at_scale(run, { factor = 10, tolerance = 0.0001 })
  field.figure.peak(run, { y = "lag_distance", bones = "hair_4", near = 0.113, tolerance = 0.001 })
  local settled = field.figure.settles(run, { bones = "hair_4", within = 1 })
  field.figure.that("settle time", settled.measured or math.huge, { near = 0.85, tolerance = 0.005, unit = "s" })
end)

lab.scenario("F04 with forces left alone, a giant moves in slow motion", function()
  field.limit.same_at_scale(
    nudged(1, false),
    { factor = 10, tolerance = 0.0001, known_failure = "forces are in metres" }
  )
  local giant = nudged(10, false)
  field.figure.peak(giant, { y = "lag_distance", bones = "hair_4", near = 1.94, tolerance = 0.01 })
  local settled =
    field.limit.settles(giant, { bones = "hair_4", tolerance = 0.01, within = 1, known_failure = "slow motion" })
  field.figure.that("settle time", settled.measured or math.huge, { near = 5.07, tolerance = 0.005, unit = "s" })
end)
