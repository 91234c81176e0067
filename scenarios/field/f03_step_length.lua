-- Changing the substep rate leaves the old step length in the forces (arkavo-org/VRMMetalKit #316).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

local limp = { stiffness = 0, gravity = 0.5 }

lab.scenario("F03 the first step falls by its own length", function()
  local rates, drops = { 120, 90, 60, 30 }, {}
  for i, fps in ipairs(rates) do
    local run = lab.simulate { avatar = field.arm(limp), fps = fps, frames = 1 }
    check.substeps_add_up(run)
    -- Ref at 30 Hz: 16.4 mm; 4.2 mm with a stale step of 1/120 s.
    local drop = 0.1 * math.sin(math.atan(0.5 / fps / 0.1))
    field.figure.stays(run, { y = "lag_y", bones = "arm_1", frames = { 1, 2 }, near = -drop, tolerance = 1e-5 })
    drops[i] = run:rigid("arm_1").y - run:position("arm_1").y
  end
  check.that(
    "a step of 1/30 s falls further than one of 1/120 s",
    drops[#rates] - drops[1],
    { min = 0.0001, unit = "m" }
  )
end)

lab.scenario("F03 steps add up when the frame rate changes in mid-run", function()
  check.substeps_add_up(lab.simulate { avatar = field.arm(limp), dt = { 1 / 120, 1 / 90, 1 / 60, 1 / 30 }, frames = 8 })
end)

lab.scenario("F03 substeps add up when their rate changes in mid-run", function()
  local events = { { at = 0.25, rate = 90 }, { at = 0.5, rate = 60 }, { at = 0.75, rate = 30 } }
  local run = lab.simulate { avatar = field.arm(limp), model = "particle", seconds = 1, events = events }
  check.substeps_add_up(run)
  check.that("last substep", run:stepping(60).substep, { near = 1 / 30, tolerance = 1e-7, unit = "s" })
end)
