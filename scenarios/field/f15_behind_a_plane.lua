-- A joint that starts behind a plane stays there (pafuhana1213/KawaiiPhysics #29).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

lab.scenario("F15 joints that start behind a plane come out within ten frames", function()
  local run = lab.simulate {
    avatar = field.strand { direction = { 1, -1, 0 } },
    colliders = { lab.plane { point = { 0, 1.3, 0 }, normal = { 0, 1, 0 } } },
    seconds = 2,
  }

  check.recovers(run, { within = 10, min = -0.002 })
  check.clearance(run, { frames = { 10, 121 }, min = -0.002 })

  -- Restoring the link's length pulls the joint back in, for good; a limit of zero would be wrong.
  local left = check.clearance(run, { frames = { 120, 121 } })
  field.figure.that(
    "clearance at the end",
    left.measured or math.huge,
    { near = -0.00096, tolerance = 0.00001, unit = "m" }
  )
end)
