-- A center node has no effect (vrm-c/UniVRM PR #1546; vrm-c/vrm-specification #470).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

lab.scenario("F06 motion of the center adds no inertia", function()
  local centered = field.chain { name = "centered", center = "root" }
  local run = lab.simulate {
    avatar = lab.rig { chains = { centered, field.chain { name = "free", at = { 0, 1.5, 0.2 } } } },
    seconds = 3,
    root = function(t)
      return { position = { 0.5 * t, 0, 0 } }
    end,
  }

  check.stays_at_rest(run, { chains = "centered", max = 0.00005 })
  -- The motion is strong enough to matter.
  check.peak(run, { name = "the free chain swings", y = "lag_distance", bones = "free_4", min = 0.005 })
  field.figure.stays(run, { y = "lag_distance", bones = "free_4", seconds = { 2, 3 }, near = 0.181, tolerance = 0.001 })
  lab.plot(run, { y = "lag_distance", bones = "_4" })
end)
