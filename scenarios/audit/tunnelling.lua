-- A solver sees a collider only where a step ends, so a fault that makes steps longer lets joints pass through.
local lab = require("springlab")

lab.scenario("a falling arm lands on a thin rail", function()
  local arm = { name = "arm", direction = { 1, 0, 0 }, links = 1, length = 0.1, gravity = 0.5 }
  local rail = lab.capsule { from = { 0.094, -0.028, -0.1 }, to = { 0.094, -0.028, 0.1 }, radius = 0.01 }
  local run = lab.simulate { avatar = lab.rig { chains = { arm } }, colliders = { rail }, seconds = 0.5 }

  -- The first step drops the tip 7 mm. Under `gravity-times-g` it drops 57 mm, to below the rail.
  lab.check.no_tunnelling(run)
end)
