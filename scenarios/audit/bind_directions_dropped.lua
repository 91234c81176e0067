-- VRMMetalKit's bug 5, `bind-directions-dropped`. A missing node made the list of bind directions one short, its upload was
-- refused in silence, and no chain of the avatar had any stiffness.
local lab = require("springlab")
local check = lab.check

lab.scenario("a missing node leaves other chains their stiffness", function()
  local rig = lab.rig {
    chains = {
      { name = "broken", direction = { 0, 1, 0 }, links = 1, length = 1, missing = { 1 } },
      { name = "arm", at = { 1, 0, 0 }, direction = { 1, 0, 0 }, links = 1, length = 0.1, gravity = 1 },
    },
  }
  local run = lab.simulate { avatar = rig, model = "particle", seconds = 2 }

  -- Sound: 2.21 degrees below the horizontal. Faulty: 90.
  check.stays(run, { y = "sag", bones = "arm_1", seconds = { 1.5, 2 }, max = 5 })
  check.sag(run, { bones = "arm_1", stiffness = 1, gravity = 1 })
end)
